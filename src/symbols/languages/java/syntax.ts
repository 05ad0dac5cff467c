import type { Node } from "web-tree-sitter";
import type { Syntax } from "../../language.js";
import { type Body, binding, compact, type Found, field, inOrder, literal, named } from "../../reader.js";
import { innerBody, switchCase } from "../inner.js";

/** Lombok makes a constructor whose parameters are the fields, in their order. */
const FIELDS_ARE_PARAMETERS = /@(lombok\.)?(AllArgsConstructor|RequiredArgsConstructor|Value|Data)\b/;

export const syntax: Syntax = { read: readJava, packageClause: /^package [\w.]+;?\s*$/ };

function readJava(node: Node): Found[] {
  switch (node.type) {
    case "import_declaration": {
      const path = node.namedChildren.flatMap((part) => (part.isExtra ? [] : [part.text])).join(".");
      // Static imports of one name from two classes are overloads.
      const byPath = path.endsWith("*") || node.children.some((child) => child.type === "static");
      return [{ role: "import", binds: [byPath ? path : path.slice(path.lastIndexOf(".") + 1)] }];
    }
    case "class_declaration":
    case "interface_declaration":
    case "enum_declaration":
    case "record_declaration":
    case "annotation_type_declaration": {
      const nodes = (field(node, "body")?.children ?? []).flatMap((child) =>
        child.type === "enum_body_declarations" ? child.children : [child],
      );
      const read = FIELDS_ARE_PARAMETERS.test(modifiersOf(node)) ? inOrder(readJava, "field") : readJava;
      return named(node, node.type.replace(/_.*/, ""), { body: { nodes, read } });
    }
    case "method_declaration":
    case "constructor_declaration":
    case "compact_constructor_declaration":
    case "annotation_type_element_declaration":
      return named(node, "method", {
        slot: `(${field(node, "parameters")?.namedChildren.map(parameterType)})`,
        body: casesOf(node),
      });
    case "field_declaration":
    case "constant_declaration": {
      const names = node.childrenForFieldName("declarator").map((declarator) => compact(field(declarator, "name")));
      const value = field(field(node, "declarator"), "value");
      return binding(names, "field", { constant: /^[A-Z]/.test(names[0] ?? "") ? literal(value) : undefined });
    }
    default:
      return [];
  }
}

function casesOf(node: Node): Body | undefined {
  const cases = field(node, "body")?.descendantsOfType(["switch_block_statement_group", "switch_rule"]);
  return innerBody(cases, (it) => switchCase(it.firstChild?.firstNamedChild?.text));
}

function modifiersOf(node: Node): string {
  return node.firstChild?.type === "modifiers" ? node.firstChild.text : "";
}

function parameterType(parameter: Node): string {
  return compact(field(parameter, "type") ?? parameter) + compact(field(parameter, "dimensions"));
}
