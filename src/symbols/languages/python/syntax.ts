import type { Node } from "web-tree-sitter";
import type { Syntax } from "../../language.js";
import {
  asName,
  type Body,
  binding,
  compact,
  type Found,
  field,
  inOrder,
  literal,
  named,
  type Reader,
} from "../../reader.js";
import { innerBody, switchCase } from "../inner.js";
import { hasPositionalFields, isEnum } from "./classes.js";

const REPEATABLE = /^@([\w.]+\.)?(overload|register)\b/;
const ACCESSOR = /^@[\w.]+\.(setter|getter|deleter)\b/;
const INNER = ["decorated_definition", "function_definition", "case_clause"];
const CLAUSES = new Set(["block", "elif_clause", "else_clause", "except_clause", "finally_clause"]);

export const syntax: Syntax = {
  read: readPython,
  importList: /^(\s*from \S+ import \(?)([^()#\\\r\n]*[^()#\\\s,])(,?\)?\s*)$/,
  orderedImport: /^\s*from (__future__ |\S+ import \*)|#.*\b(F401|E402|unused-import|isort: ?skip)\b|# noqa\s*$/,
};

function readPython(node: Node): Found[] {
  switch (node.type) {
    case "import_statement":
    case "import_from_statement":
    case "future_import_statement": {
      const binds = node.childrenForFieldName("name").map((name) => (field(name, "alias") ?? name).text);
      return [{ role: "import", binds: binds.length > 0 ? binds : [`${compact(field(node, "module_name"))}.*`] }];
    }
    case "if_statement":
    case "try_statement": {
      const forTypes = /^(\w+\.)?TYPE_CHECKING$/.test(compact(field(node, "condition"))) && !field(node, "alternative");
      const body = { nodes: flatten(node), read: forTypes ? readPython : conditionally(readPython) };
      return [{ role: "frame", kind: "block", effectful: !forTypes, slot: forTypes ? "" : null, body }];
    }
    default:
      return readDefinition(node);
  }
}

function readDefinition(node: Node): Found[] {
  switch (node.type) {
    case "decorated_definition": {
      const definition = field(node, "definition");
      const decorators = node.namedChildren.filter((child) => child.type === "decorator").map((child) => child.text);
      const repeats = decorators.some((text) => REPEATABLE.test(text));
      const slot = repeats ? null : decorators.map((text) => ACCESSOR.exec(text)?.[1] ?? "").join("");
      if (!definition) return [];
      const all =
        definition.type === "class_definition" ? readClass(definition, decorators) : readDefinition(definition);
      return all.map((found) => ({ ...found, slot }));
    }
    case "function_definition":
      return named(node, "function", { body: innerBody(field(node, "body")?.descendantsOfType(INNER), readInner) });
    case "class_definition":
      return readClass(node, []);
    case "type_alias_statement":
      return binding(field(node, "left")?.text.match(/^[^[\s]+/) ?? [], "type");
    case "expression_statement": {
      const names: string[] = [];
      for (let link = node.firstNamedChild ?? undefined; link?.type === "assignment"; link = field(link, "right")) {
        const left = field(link, "left");
        const targets = left?.type.endsWith("pattern") || left?.type === "pattern_list" ? left.namedChildren : [left];
        if (!targets.every((target) => target?.type === "identifier")) return [];
        names.push(...targets.map(compact));
      }
      const isConstant = /^[A-Z]/.test(names[0] ?? "") && node.startPosition.column > 0;
      const value = field(node.firstNamedChild, "right");
      const constant = isConstant ? literal(value) : undefined;
      // `__all__`, `__slots__` and similar names change how the code around them behaves.
      return binding(names, "variable", {
        constant,
        body: keysOf(value),
        effectful: names.some((name) => /^__\w+__$/.test(name)),
      });
    }
    default:
      return [];
  }
}

/** The keys of a dictionary, also if it is the only argument of a call. */
function keysOf(value: Node | undefined): Body | undefined {
  const [only, ...others] = field(value, "arguments")?.namedChildren ?? [value];
  if (only?.type !== "dictionary" || others.length > 0) return undefined;
  return innerBody(only.namedChildren, (pair) => {
    const key = field(pair, "key");
    return binding([(key?.type === "string" && asName(key.text)) || ""], "key");
  });
}

function readInner(node: Node): Found[] {
  if (node.type === "case_clause") return switchCase(node.firstNamedChild?.text.split("(")[0]);
  return node.parent?.type === "decorated_definition" ? [] : readDefinition(node);
}

function readClass(node: Node, decorators: string[]): Found[] {
  // A member with another member's value becomes its alias, and `auto()` numbers by position.
  if (isEnum(node, decorators)) return named(node, "enum");
  const read = hasPositionalFields(node, decorators) ? inOrder(readDefinition, "variable") : readDefinition;
  return named(node, "class", { body: { nodes: flatten(node), read } });
}

/** Marks declarations inside `if` or `try` as having side effects, because they may be steps of a script. */
function conditionally(read: Reader): Reader {
  return (node) => read(node).map((found) => (found.role === "import" ? found : { ...found, effectful: true }));
}

/**
 * The colons, comments and statements of a compound statement. A comment before a block is a child of the statement.
 */
function flatten(node: Node): Node[] {
  return node.children.flatMap((child) => {
    if (child.type === "block") return child.children;
    if (CLAUSES.has(child.type)) return flatten(child);
    return child.type === ":" || child.type === "comment" ? [child] : [];
  });
}
