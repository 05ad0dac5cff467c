import type { Node } from "web-tree-sitter";
import type { Syntax } from "../../language.js";
import { binding, compact, type Found, field, named } from "../../reader.js";

export const syntax: Syntax = { read: readGo, packageClause: /^package [\w.]+;?\s*$/ };

function readGo(node: Node): Found[] {
  switch (node.type) {
    case "import_declaration":
      return [{ role: "import", binds: node.descendantsOfType("import_spec").map(importName) }];
    case "function_declaration":
      return named(node, "function", field(node, "name")?.text === "init" ? { slot: null, effectful: true } : {});
    case "method_declaration": {
      const [receiver] = field(node, "receiver")?.descendantsOfType("type_identifier") ?? [];
      return receiver ? binding([`${receiver.text}.${compact(field(node, "name"))}`], "method") : [];
    }
    case "const_declaration":
    case "var_declaration":
    case "type_declaration":
      return readGroup(node);
    default:
      return [];
  }
}

function readGroup(node: Node): Found[] {
  const nodes = node.children.flatMap((child) => (child.type === "var_spec_list" ? child.children : [child]));
  const specs = nodes.filter((child) => child.isNamed && child.type !== "comment");
  if (!nodes.some((child) => child.type === "(")) return specs.flatMap(readSpec);
  // With `iota`, a new line renumbers the constants after it, so the whole group is one symbol.
  const dependsOnPosition = specs.some((spec) => !field(spec, "value") || spec.descendantsOfType("iota").length > 0);
  if (node.type === "const_declaration" && dependsOnPosition) {
    const names = specs.flatMap(specNames).filter((name) => name !== "_");
    return binding(names, "constant");
  }
  return [{ role: "frame", kind: "group", body: { nodes, read: readSpec } }];
}

function readSpec(spec: Node): Found[] {
  const kind = spec.type === "const_spec" ? "constant" : spec.type === "var_spec" ? "variable" : "type";
  return binding(specNames(spec), kind);
}

function specNames(spec: Node): string[] {
  return spec.childrenForFieldName("name").flatMap((name) => (name.isNamed ? [name.text] : []));
}

/** The alias of an import, or else its path. The package's real name cannot be known from its path. */
function importName(spec: Node): string {
  const name = field(spec, "name");
  return name?.type === "package_identifier" ? name.text : compact(spec);
}
