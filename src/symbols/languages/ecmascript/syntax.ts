import type { Node } from "web-tree-sitter";
import type { Syntax } from "../../language.js";
import {
  asName,
  type Body,
  binding,
  bodyOf,
  compact,
  type Declaration,
  type Found,
  field,
  literal,
  named,
} from "../../reader.js";
import { hasOwnLines, innerBody, MAX_MEMBERS, switchCase } from "../inner.js";
import { DOTTED, FUNCTIONS, readModuleWrapper, readRegistration } from "./calls.js";
import { isRequire, readImport, readReexport } from "./imports.js";
import { readTest } from "./tests.js";

const WRAPPERS = new Set(["as_expression", "satisfies_expression", "parenthesized_expression"]);
const EXPORTS = /^(module\.)?exports\./;

export const syntax: Syntax = {
  read: readEcmascript,
  prefixNodes: ["decorator"],
  orderedImport: /(^|;)\s*(import\s*(\{\s*\}\s*from\s*)?["']|require\s*\()/,
};

function readEcmascript(node: Node): Found[] {
  switch (node.type) {
    case "import_statement":
      return [readImport(node)];
    case "export_statement":
      return readExport(node);
    case "ambient_declaration":
      return node.firstNamedChild ? readEcmascript(node.firstNamedChild) : [];
    case "function_declaration":
    case "generator_function_declaration":
      return named(node, "function", { body: functionBody(node) });
    case "function_signature":
      return named(node, "function", { slot: null });
    case "class_declaration":
    case "abstract_class_declaration":
      return named(node, "class", { body: bodyOf(field(node, "body"), readMember) });
    case "interface_declaration":
      return named(node, "interface", { slot: null, body: bodyOf(field(node, "body"), readMember) });
    case "type_alias_declaration":
      return named(node, "type", { slot: "type" });
    case "enum_declaration":
      return named(node, "enum");
    case "module":
    case "internal_module":
      return binding([keyName(field(node, "name")) ?? compact(field(node, "name"))], "module", {
        slot: null,
        body: bodyOf(field(node, "body"), readEcmascript),
      });
    case "lexical_declaration":
    case "variable_declaration":
      return readVariables(node);
    case "expression_statement":
      return readExpression(node);
    default:
      return [];
  }
}

function readExport(node: Node): Found[] {
  const declaration = field(node, "declaration");
  if (declaration) return readEcmascript(declaration);
  if (field(node, "source")) return [readReexport(node)];
  const value = field(node, "value");
  if (value) return [declare(["default"], value)];
  // `export { a }` counts as part of the symbol `a`. A longer list does not belong to any one symbol.
  const names = node.descendantsOfType("export_specifier").map((part) => (field(part, "alias") ?? part).text);
  return binding(names.length === 1 ? names : [], "export", { slot: "export" });
}

function readVariables(statement: Node): Found[] {
  const declarators = statement.namedChildren.filter((child) => child.type === "variable_declarator");
  const found = declarators.flatMap((span): Found[] => {
    const names = patternNames(field(span, "name"));
    const { targets, value } = splitAssignments(field(span, "value"));
    if (names.length === 0 || !targets.every((target) => DOTTED.test(target))) return [];
    if (targets.length === 0 && isRequire(value)) return [{ role: "import", binds: names, span }];
    return [{ ...declare([...names, ...targets.map(targetName)], value), span }];
  });
  return found.length === declarators.length ? found : [];
}

function readExpression(statement: Node): Found[] {
  const expression = statement.firstNamedChild ?? undefined;
  if (expression?.type === "internal_module") return readEcmascript(expression);
  if (isRequire(expression)) return [{ role: "import", binds: [compact(expression)] }];
  const { targets, value } = splitAssignments(expression);
  const [first] = targets;
  if (!first) {
    const test = readTest(statement);
    return test.length > 0 ? test : (readModuleWrapper(value, readEcmascript) ?? readRegistration(value));
  }
  if (!targets.every((target) => DOTTED.test(target))) return [];
  const declaration = declare(targets.map(targetName), value);
  const isExport = EXPORTS.test(first) && !declaration.name.includes(".");
  const isMethod = declaration.name.includes(".") && declaration.kind !== "variable" && first !== "module.exports";
  const slot = EXPORTS.test(first) ? "export" : first.includes(".prototype.") ? "" : "static";
  return [{ ...declaration, slot, effectful: !isExport && !isMethod }];
}

function declare([name = "", ...others]: string[], wrapped: Node | undefined): Declaration {
  let value = wrapped;
  while (value && WRAPPERS.has(value.type)) value = value.firstNamedChild ?? undefined;
  const common = { role: "symbol", name, aliases: others.filter((other) => other !== name) } as const;
  const type = value?.type ?? "";
  if (FUNCTIONS.has(type)) return { ...common, kind: "function", body: functionBody(value) };
  if (type === "class") return { ...common, kind: "class", body: bodyOf(field(value, "body"), readMember) };
  if (!value || type !== "object") return { ...common, kind: "variable", body: argumentKeys(value) };
  // A key that shares its line cannot be claimed by itself. It is an alias, because a later assignment to it changes this object.
  const dataKeys = value.namedChildren.flatMap((entry) => {
    if (entry.type === "shorthand_property_identifier") return [`${name}.${entry.text}`];
    const key = entry.type === "pair" && readObjectMember(entry).length === 0 && keyName(field(entry, "key"));
    return key ? [`${name}.${key}`] : [];
  });
  const aliases = [...common.aliases, ...dataKeys];
  return { ...common, aliases, kind: "variable", body: bodyOf(value, readObjectMember) };
}

function readObjectMember(node: Node): Found[] {
  if (node.type === "method_definition") return readMember(node);
  const name = node.type === "pair" && keyName(field(node, "key"));
  if (!name) return [];
  const value = field(node, "value");
  if (FUNCTIONS.has(value?.type ?? "")) return binding([name], "method", { body: functionBody(value) });
  const isClaimable = (node.parent?.namedChildCount ?? 0) <= MAX_MEMBERS && hasOwnLines(node);
  return isClaimable ? binding([name], "key", { effectful: true }) : [];
}

/** The keys of the one object that a call gets, as in `Object.freeze({…})` or `defineConfig({…})`. */
function argumentKeys(call: Node | undefined): Body | undefined {
  const [only, ...others] = field(call, "arguments")?.namedChildren ?? [];
  if (only?.type !== "object" || others.length > 0) return undefined;
  return innerBody(only.namedChildren, (node) =>
    binding([keyName(field(node, "key") ?? field(node, "name")) ?? ""], "key"),
  );
}

function functionBody(node: Node | undefined): Body | undefined {
  const found = field(node, "body")?.descendantsOfType(["function_declaration", "switch_case", ...FUNCTIONS]);
  return innerBody(found?.flatMap(statementOf), readInner);
}

/** The statement that declares a function, or passes it to a call. */
function statementOf(node: Node): Node[] {
  if (!FUNCTIONS.has(node.type)) return [node];
  const { parent } = node;
  const statement = parent?.type === "arguments" ? parent.parent?.parent : parent?.parent;
  const isStatement = /^(expression_statement|(lexical|variable)_declaration)$/.test(statement?.type ?? "");
  return statement && isStatement ? [statement] : [];
}

function readInner(node: Node): Found[] {
  if (node.type === "switch_case") return switchCase(field(node, "value")?.text);
  const found = readEcmascript(node);
  const isNamedCode = (it: Found) => it.role === "symbol" && /^(function|handler|test)$/.test(it.kind);
  return found.length === 1 && found.every(isNamedCode) ? found : [];
}

function readMember(node: Node): Found[] {
  const key = field(node, "name") ?? field(node, "property");
  const name = keyName(key);
  if (!key || !name) return [];
  const type = node.type;
  if (type.endsWith("method_signature")) return binding([name], "method", { slot: null });
  const modifiers = key.startIndex === node.startIndex ? [] : node.children.map((child) => child.type);
  const slot = modifiers.filter((word) => /^(static|get|set|static get)$/.test(word)).join(" ");
  const constant = slot === "static" && /^[A-Z]/.test(name) ? literal(field(node, "value")) : undefined;
  return binding([name], type === "method_definition" ? "method" : "field", {
    slot,
    constant,
    body: type === "method_definition" ? functionBody(node) : undefined,
  });
}

/** The name of a key. Undefined for a computed key, whose name is known only at run time. */
function keyName(key: Node | undefined): string | undefined {
  if (!key || key.type === "computed_property_name") return undefined;
  return key.type === "string" || key.type === "number" ? asName(key.text) : key.text;
}

/** Splits `a = b = value` into its targets and its value. */
function splitAssignments(node: Node | undefined): { targets: string[]; value: Node | undefined } {
  const targets: string[] = [];
  let value = node;
  for (; value?.type === "assignment_expression"; value = field(value, "right")) {
    targets.push(compact(field(value, "left")));
  }
  return { targets, value };
}

function targetName(target: string): string {
  return target === "exports" ? "module.exports" : target.replace(EXPORTS, "").replace(/\.prototype(?=\.|$)/, "");
}

function patternNames(pattern: Node | undefined): string[] {
  if (!pattern) return [];
  if (pattern.type === "identifier" || pattern.type === "shorthand_property_identifier_pattern") return [pattern.text];
  const inner = field(pattern, "left") ?? field(pattern, "value");
  return inner ? patternNames(inner) : pattern.namedChildren.flatMap(patternNames);
}
