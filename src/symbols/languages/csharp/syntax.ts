import type { Node } from "web-tree-sitter";
import type { Syntax } from "../../language.js";
import { conditionsByLine } from "../../preprocessor.js";
import { binding, compact, type Found, field, inOrder, literal, named, namespace, type Reader } from "../../reader.js";
import { LITERALS, simplify } from "./simplify.js";

export const syntax: Syntax = {
  read: readCsharp,
  preprocess: simplify,
  conditionsOf: (source) => conditionsByLine(source, LITERALS),
  packageClause: /^(namespace [\w.]+;|#nullable enable)\s*$/,
  leadingImport: /^\s*global\s/,
};

function readCsharp(node: Node): Found[] {
  switch (node.type) {
    case "using_directive": {
      const alias = field(node, "name");
      const target = node.namedChildren.findLast((child) => !child.isExtra);
      const binds = [alias ? alias.text : `${compact(target)}.*`];
      return [{ role: "import", binds, exported: node.firstChild?.type === "global" }];
    }
    case "namespace_declaration":
    case "file_scoped_namespace_declaration":
      return namespace(field(node, "name"), field(node, "body"), readCsharp);
    case "class_declaration":
    case "struct_declaration":
    case "interface_declaration":
    case "record_declaration":
      return readType(node);
    case "enum_declaration":
      return named(node, "enum");
    case "delegate_declaration":
      return named(node, "type", { slot: arityOf(node) });
    case "method_declaration":
    case "destructor_declaration":
      return named(node, "method", { slot: signatureOf(node) });
    case "constructor_declaration":
      // The grammar takes a block of extension members for a constructor.
      return field(node, "name")?.text === "extension" ? [] : named(node, "method", { slot: signatureOf(node) });
    case "operator_declaration":
    case "conversion_operator_declaration":
      return binding(["operator"], "method", { slot: signatureOf(node) });
    case "indexer_declaration":
      return binding(["this"], "property", { slot: signatureOf(node) });
    case "property_declaration":
    case "event_declaration":
      return named(node, "property", { slot: signatureOf(node) });
    case "field_declaration":
    case "event_field_declaration": {
      const variables = childOf(node, "variable_declaration")?.namedChildren ?? [];
      const declarators = variables.filter((child) => child.type === "variable_declarator");
      const value = hasModifier(node, "const") ? literal(declarators[0]?.lastNamedChild ?? undefined) : undefined;
      const names = declarators.map((declarator) => compact(field(declarator, "name")));
      return binding(names, "field", { constant: value });
    }
    default:
      return [];
  }
}

function readType(node: Node): Found[] {
  const scope = arityOf(node);
  const body = field(node, "body");
  return named(node, node.type.replace(/_.*/, ""), {
    slot: hasModifier(node, "partial") ? null : scope,
    body: body && { nodes: body.children, read: memberReader(node), scope },
  });
}

/** The order of a struct's fields is its layout in memory, and that of a COM interface's members is its table of calls. */
function memberReader(type: Node): Reader {
  const head = type.children.flatMap((child) => (/^(attribute_list|struct)$/.test(child.type) ? child.text : []));
  if (head.some((text) => /\b(ComImport|InterfaceType|GeneratedComInterface)/.test(text)))
    return inOrder(inOrder(readCsharp, "method"), "property");
  const hasLayout = head.some((text) => /^struct$|\bStructLayout/.test(text));
  return hasLayout ? inOrder(inOrder(readCsharp, "field"), "property") : readCsharp;
}

/** What tells a member from others of its name. A partial member is declared twice. */
function signatureOf(node: Node): string | null {
  let signature = "";
  const isConversion = node.type === "conversion_operator_declaration";
  for (const child of node.children) {
    const { type } = child;
    if (type === "modifier") {
      if (child.text === "partial") return null;
      if (child.text === "static" && node.type === "constructor_declaration") signature += "static";
    } else if (type.endsWith("parameter_list")) {
      if (type === "type_parameter_list") signature += arityOf(node);
      else
        return `${signature}${compact(isConversion ? field(node, "type") : field(node, "operator"))}(${typesIn(child)})`;
    } else if (/^(explicit_interface_specifier|~|checked)$/.test(type)) signature += compact(child);
  }
  return signature;
}

function typesIn(parameters: Node): string[] {
  return parameters.namedChildren.flatMap((parameter) => {
    if (parameter.type !== "parameter") return [];
    const isByReference = ["ref", "out", "in"].some((word) => hasModifier(parameter, word));
    return compact(field(parameter, "type")) + (isByReference ? "&" : "");
  });
}

function arityOf(node: Node): string {
  const count = childOf(node, "type_parameter_list")?.namedChildCount;
  return count ? `<${count}>` : "";
}

function hasModifier(node: Node, word: string): boolean {
  return node.children.some((child) => child.type === "modifier" && child.text === word);
}

function childOf(node: Node, type: string): Node | undefined {
  return node.children.find((child) => child.type === type);
}
