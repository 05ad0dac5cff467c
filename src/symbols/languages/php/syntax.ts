import type { Node } from "web-tree-sitter";
import type { Syntax } from "../../language.js";
import { asName, binding, bodyOf, compact, type Found, field, literal, named, namespace } from "../../reader.js";

export const syntax: Syntax = {
  read: readPhp,
  plainName: (typed) => typed.replace(/(^|\.)\$/, "$1"),
  packageClause: /^(?=\S)(<\?php\s*)?(declare\(strict_types ?= ?1\);\s*)?(namespace [\w\\]+;\s*)?$/,
};

/** HTML, `require` and a class's `use` of a trait are plain code: they act where they stand. */
function readPhp(node: Node): Found[] {
  switch (node.type) {
    case "namespace_use_declaration": {
      const clauses = node.descendantsOfType("namespace_use_clause");
      const slot = compact(field(node, "type") ?? field(clauses[0], "type"));
      const binds = clauses.map((clause) => /[^\s\\]*$/.exec((field(clause, "alias") ?? clause).text)?.[0] ?? "");
      return [{ role: "import", binds, slot }];
    }
    case "namespace_definition":
      return namespace(field(node, "name"), field(node, "body"), readPhp);
    case "class_declaration":
    case "interface_declaration":
    case "trait_declaration":
    case "enum_declaration":
      return named(node, node.type.replace(/_.*/, ""), { body: bodyOf(field(node, "body"), readPhp) });
    case "function_definition":
      return named(node, "function", { slot: "function" });
    case "method_declaration":
      return named(node, "method", { slot: "function" });
    case "const_declaration": {
      const elements = node.namedChildren.filter((child) => child.type === "const_element");
      const names = elements.map((element) => compact(element.firstNamedChild ?? undefined));
      return binding(names, "constant", { slot: "const", constant: literal(elements[0]?.lastNamedChild ?? undefined) });
    }
    case "property_declaration": {
      const elements = node.namedChildren.filter((child) => child.type === "property_element");
      const names = elements.map((element) => compact(field(element, "name")).slice(1));
      return binding(names, "field", { slot: "$" });
    }
    case "if_statement":
      return readUnlessDefined(node);
    default:
      return readTest(node);
  }
}

/** `if (!function_exists('f')) { function f() {} }` is one declaration. */
function readUnlessDefined(node: Node): Found[] {
  if (!/^\(!\\?function_exists\([^()]*\)\)$/.test(compact(field(node, "condition"))) || field(node, "alternative"))
    return [];
  const [only, ...others] = field(node, "body")?.namedChildren.filter((child) => child.type !== "comment") ?? [];
  return only?.type === "function_definition" && others.length === 0 ? readPhp(only) : [];
}

/** A test of Pest, named by the words of its title. One with `->only()` changes what the other tests do. */
function readTest(statement: Node): Found[] {
  let call = statement.type === "expression_statement" ? (statement.firstNamedChild ?? undefined) : undefined;
  while (call?.type === "member_call_expression" && field(call, "name")?.text !== "only") call = field(call, "object");
  const word = call?.type === "function_call_expression" ? compact(field(call, "function")) : "";
  if (!/^(it|test|describe)$/.test(word)) return [];
  const [title, closure] = field(call, "arguments")?.namedChildren.map((it) => it.firstNamedChild) ?? [];
  const name = title?.type.endsWith("string") ? asName(title.text) : undefined;
  const block = field(closure, "body");
  if (!name || !block) return [];
  const body = word === "describe" && block.type === "compound_statement" ? bodyOf(block, readTest) : undefined;
  return [{ role: "symbol", name, kind: "test", slot: null, body }];
}
