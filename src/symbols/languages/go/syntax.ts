import type { Node } from "web-tree-sitter";
import type { Syntax } from "../../language.js";
import { type Body, binding, compact, type Found, field, literal, named } from "../../reader.js";
import { innerBody, switchCase } from "../inner.js";

const BUILT_IN_NUMBER = /^(u?int(8|16|32|64|ptr)?|float(32|64)|byte|rune)$/;

export const syntax: Syntax = {
  read: readGo,
  packageClause: /^package [\w.]+;?\s*$/,
  orderedImport: /^\s*(import\s+)?(_\s*["`]|"C")/,
};

function readGo(node: Node): Found[] {
  switch (node.type) {
    case "import_declaration":
      return [{ role: "import", binds: node.descendantsOfType("import_spec").map(importName) }];
    case "function_declaration":
      return named(node, "function", {
        body: casesOf(node),
        ...(field(node, "name")?.text === "init" && { slot: null, effectful: true }),
      });
    case "method_declaration": {
      const [receiver] = field(node, "receiver")?.descendantsOfType("type_identifier") ?? [];
      return receiver
        ? binding([`${receiver.text}.${compact(field(node, "name"))}`], "method", { body: casesOf(node) })
        : [];
    }
    case "const_declaration":
    case "var_declaration":
    case "type_declaration":
      return readGroup(node);
    default:
      return [];
  }
}

function casesOf(node: Node): Body | undefined {
  const cases = field(node, "body")?.descendantsOfType(["expression_case", "type_case"]);
  return innerBody(cases, (it) => switchCase((field(it, "value") ?? field(it, "type"))?.text));
}

function readGroup(node: Node): Found[] {
  const nodes = node.children.flatMap((child) => (child.type === "var_spec_list" ? child.children : [child]));
  const specs = nodes.filter((child) => child.isNamed && child.type !== "comment");
  if (!nodes.some((child) => child.type === "(")) return specs.flatMap(readSpec);
  // With `iota`, a new line renumbers the constants after it, so the whole group is one symbol.
  const dependsOnPosition = specs.some((spec) => !field(spec, "value") || spec.descendantsOfType("iota").length > 0);
  if (node.type === "const_declaration" && (dependsOnPosition || isNumberedByHand(specs))) {
    const names = specs.flatMap(specNames).filter((name) => name !== "_");
    return binding(names, "constant");
  }
  return [{ role: "frame", kind: "group", body: { nodes, read: readSpec } }];
}

/** Whether a group gives numbers to constants of one type of its own, which is how Go writes an enum without `iota`. */
function isNumberedByHand(specs: Node[]): boolean {
  const type = compact(field(specs[0], "type"));
  const isMember = (spec: Node) =>
    compact(field(spec, "type")) === type && field(spec, "value")?.firstNamedChild?.type === "int_literal";
  return specs.length > 1 && /^\w+$/.test(type) && !BUILT_IN_NUMBER.test(type) && specs.every(isMember);
}

function readSpec(spec: Node): Found[] {
  const kind = spec.type === "const_spec" ? "constant" : spec.type === "var_spec" ? "variable" : "type";
  const value = kind === "constant" ? literal(field(spec, "value")?.firstNamedChild ?? undefined) : undefined;
  const type = compact(field(spec, "type"));
  const isOneOfSeveral = type !== "" || spec.parent?.child(1)?.type === "(";
  return binding(specNames(spec), kind, { constant: value && isOneOfSeveral ? `${type} ${value}` : undefined });
}

function specNames(spec: Node): string[] {
  return spec.childrenForFieldName("name").flatMap((name) => (name.isNamed ? [name.text] : []));
}

/** The alias of an import, or else its path. The package's real name cannot be known from its path. */
function importName(spec: Node): string {
  const name = field(spec, "name");
  return name?.type === "package_identifier" ? name.text : compact(spec);
}
