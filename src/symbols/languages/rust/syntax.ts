import type { Node } from "web-tree-sitter";
import type { Syntax } from "../../language.js";
import { asName, bodyOf, compact, type Found, field, literal, named } from "../../reader.js";
import { innerBody, switchCase } from "../inner.js";

const KINDS: Record<string, string> = {
  function_signature_item: "function",
  struct_item: "struct",
  enum_item: "enum",
  union_item: "union",
  type_item: "type",
  associated_type: "type",
  const_item: "constant",
  static_item: "variable",
};

const INNER = ["function_item", "struct_item", "enum_item", "match_arm"];

/**
 * Renames the 2015 edition's `try!` macro, because the grammar treats `try` as a keyword. The length stays the same.
 */
function renameTryMacro(source: string): string {
  return source.replace(/\btry!(?=[([{])/g, "tRy!");
}

export const syntax: Syntax = {
  read: readRust,
  preprocess: renameTryMacro,
  prefixNodes: ["attribute_item"],
  isBuildCondition: (prefix) => /^#\[cfg\b/.test(prefix.text),
  orderedImport: /#\[macro_use\b/,
};

function readRust(node: Node): Found[] {
  switch (node.type) {
    case "use_declaration": {
      const exported = node.firstChild?.type === "visibility_modifier";
      const tree = field(node, "argument");
      // A derive macro has the same name as its trait. By convention, its crate's name ends in `derive` or `macros`.
      const slot = /^\w*(derive|macros?)::/.test(compact(tree)) ? "macro" : "";
      return [{ role: "import", binds: useNames(tree, ""), exported, slot }];
    }
    case "extern_crate_declaration":
      return [{ role: "import", binds: [compact(field(node, "alias") ?? field(node, "name"))], slot: "module" }];
    case "mod_item":
      return named(node, "module", { slot: "module", body: bodyOf(field(node, "body"), readRust) });
    case "trait_item":
      return named(node, "trait", { body: bodyOf(field(node, "body"), readRust) });
    case "function_item":
      return named(node, "function", { body: innerBody(field(node, "body")?.descendantsOfType(INNER), readInner) });
    case "macro_definition":
      return named(node, "macro", { slot: "macro" });
    case "expression_statement":
      return node.firstChild?.type === "macro_invocation" ? readRust(node.firstChild) : [];
    // A macro may declare anything, so a call is named by the macro and its first word.
    case "macro_invocation": {
      const name = asName(`${compact(field(node, "macro"))} ${/\w+/.exec(node.lastChild?.text ?? "")?.[0] ?? ""}`);
      return name ? [{ role: "symbol", name, kind: "macro", effectful: true, slot: null }] : [];
    }
    case "impl_item": {
      const type = field(node, "type");
      const name = typeName(type);
      const body = bodyOf(field(node, "body"), readRust);
      const slot = `${compact(field(node, "trait"))} for ${compact(type)}`;
      return name && body ? [{ role: "frame", name, kind: "impl", slot, body }] : [];
    }
    default: {
      const kind = KINDS[node.type];
      const isAssociated = kind === "constant" && node.parent?.type === "declaration_list";
      return kind ? named(node, kind, { constant: isAssociated ? literal(field(node, "value")) : undefined }) : [];
    }
  }
}

function readInner(node: Node): Found[] {
  // The names that a pattern binds may change, so an arm is named by what comes before them.
  return node.type === "match_arm" ? switchCase(field(node, "pattern")?.text.split(/[({]| if /)[0]) : readRust(node);
}

/** `Cart` for `&'a mut shop::Cart<T>`. A tuple, a slice or the like is named by the words in it. */
function typeName(type: Node | undefined): string | undefined {
  if (!type) return undefined;
  const inner = field(type, "type") ?? field(type, "name") ?? field(type, "trait");
  if (inner) return typeName(inner);
  return asName(type.text) ?? "unit";
}

function useNames(tree: Node | undefined, prefix: string): string[] {
  switch (tree?.type) {
    case undefined:
    case "line_comment":
    case "block_comment":
      return [];
    case "use_list":
      return tree.namedChildren.flatMap((child) => useNames(child, prefix));
    case "scoped_use_list":
      return useNames(field(tree, "list"), `${prefix}${compact(field(tree, "path"))}::`);
    case "use_as_clause": {
      const alias = compact(field(tree, "alias"));
      return [alias === "_" ? `${prefix}${compact(field(tree, "path"))} as _` : alias];
    }
    case "use_wildcard":
      return [prefix + compact(tree)];
    case "self":
      return prefix.split("::").slice(-2, -1);
    default:
      return [compact(field(tree, "name") ?? tree)];
  }
}
