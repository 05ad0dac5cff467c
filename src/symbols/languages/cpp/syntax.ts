import type { Node } from "web-tree-sitter";
import type { Syntax } from "../../language.js";
import { conditionsByLine } from "../../preprocessor.js";
import { binding, compact, type Declaration, type Found, field, literal, named, namespace } from "../../reader.js";
import { type Declared, declaredBy } from "./declarators.js";
import { MACRO } from "./macros.js";
import { LITERALS, simplify } from "./simplify.js";

const TYPES = /^(class|struct|union|enum)_specifier$/;
/** Such a file is pasted in for its code, and is not a header. */
const NOT_A_HEADER = /\.(c|cc|cpp|cxx|def|inc|inl|ipp|moc|tcc|tpp|x)[">]$/;

export const syntax: Syntax = {
  read: readCpp,
  preprocess: (source) => simplify(source, "cpp"),
  conditionsOf: (source) => conditionsByLine(source, LITERALS),
  visibilityFrom: (node) => (node.type === "access_specifier" ? node.text : undefined),
  packageClause: /^#\s*(pragma once|ifndef \w+|endif)\b/,
  importsRunInOrder: true,
  // Headers that are known to change the ones after them, and those with a comment about their place.
  orderedImport:
    /\b(\w*config|pch|stdafx|precomp\w*|windows|winsock2?|ws2tcpip|python|glew|glad)\.h|\/[/*].*\b(first|last|before|after|order)\b/i,
};

function readCpp(node: Node): Found[] {
  switch (node.type) {
    case "preproc_include": {
      const path = compact(field(node, "path"));
      // To include a header twice does no harm.
      return NOT_A_HEADER.test(path) ? [] : [{ role: "import", binds: [path], slot: null }];
    }
    case "preproc_def": {
      const value = compact(field(node, "value"));
      // A switch such as `NDEBUG` or `_GNU_SOURCE` changes the code after it.
      const effectful = value === "" || compact(field(node, "name")).startsWith("_");
      return named(node, "macro", { slot: "macro", effectful, constant: /^-?\d/.test(value) ? value : undefined });
    }
    case "namespace_definition":
      return namespace(field(node, "name"), field(node, "body"), readCpp);
    case "linkage_specification": {
      const body = field(node, "body");
      if (body?.type !== "declaration_list") return body ? readCpp(body) : [];
      return [{ role: "frame", kind: "linkage", body: { nodes: body.children, read: readCpp } }];
    }
    case "template_declaration":
      return readTemplate(node);
    case "using_declaration": {
      const isImport = node.child(1)?.type === "qualified_identifier" && node.parent?.type !== "field_declaration_list";
      return isImport ? [{ role: "import", binds: [compact(node.child(1) ?? undefined)], slot: null }] : [];
    }
    case "alias_declaration":
    case "concept_definition":
      return named(node, "type");
    case "function_definition":
    case "declaration":
    case "field_declaration":
    case "type_definition":
      return readDeclaration(node);
    default:
      return TYPES.test(node.type) ? readType(node) : [];
  }
}

/** Templates of one name may differ only in their parameters, their constraints or their return type. */
function readTemplate(node: Node): Found[] {
  const inner = node.namedChildren.findLast((child) => !child.isExtra);
  if (!inner) return [];
  const head = node.text.slice(0, inner.startIndex - node.startIndex).replace(/\s+/g, "");
  const returned = inner.type.endsWith("specifier") ? "" : compact(field(inner, "type"));
  return readCpp(inner).map((found) =>
    found.slot === null ? found : { ...found, slot: (found.slot ?? "") + head + returned },
  );
}

function readDeclaration(node: Node): Found[] {
  const type = field(node, "type");
  const declarators = node.childrenForFieldName("declarator");
  const declared = declarators.flatMap((declarator) => declaredBy(declarator) ?? []);
  if (declared.length < declarators.length) return [];
  const names = declared.map(({ name }) => name);
  const isMember = node.type === "field_declaration";
  if (type && TYPES.test(type.type) && (field(type, "body") || names.length === 0)) {
    return readType(type, names).map((found) => ({ ...found, ordered: isMember && names.length > 0 }));
  }
  const [first] = declared;
  if (!first) return [];
  if (node.type === "type_definition") return binding(names, "type", { slot: null });
  if (first.signature !== undefined) return readFunction(node, first, names);
  const words = node.children.map((child) => (/specifier$|qualifier$/.test(child.type) ? child.text : ""));
  const value = field(node, "default_value") ?? field(declarators[0], "value");
  return binding(names, isMember ? "field" : "variable", {
    // A variable may be declared many times, but gets a value only once.
    slot: isMember || value ? "" : null,
    // The order of fields is their layout in memory, and the order in which they get their values.
    ordered: isMember && !words.includes("static"),
    constant: words.some((word) => word.startsWith("const")) ? literal(value) : undefined,
  });
}

function readFunction(node: Node, { name, signature }: Declared, names: string[]): Found[] {
  const isDefinition = node.type === "function_definition";
  const returned = compact(field(node, "type"));
  // Nothing says what `REGISTER(a, b);` declares.
  if (MACRO.test(name) && (!returned || signature === `${name}()`)) return [];
  const { parent } = node;
  const isMember =
    (parent?.type === "template_declaration" ? parent.parent : parent)?.type === "field_declaration_list";
  return binding(names, isMember || name.includes(".") ? "method" : "function", {
    // Two macros may each define a function from the same word.
    slot: isDefinition || isMember ? (MACRO.test(returned) ? returned : "") + signature : null,
    // The order of virtual methods is that of the table through which compiled code calls them.
    ordered: isMember && node.children.some((child) => child.type === "virtual"),
  });
}

/** `others` are the names that the same statement gives to the type, or to variables of it. */
function readType(node: Node, others: string[] = []): Declaration[] {
  const kind = node.type.replace(/_.*/, "");
  const [tag, body] = [field(node, "name"), field(node, "body")];
  const own = (tag && declaredBy(tag)?.name) || [];
  if (!body) return binding([own].flat(), kind, { slot: null });
  const names = [own, others].flat();
  const scope = tag?.text.includes("<") ? compact(tag) : "";
  if (kind === "enum") {
    const isScoped = node.children.some(({ type }) => type === "class" || type === "struct");
    const values = isScoped ? [] : body.namedChildren.map((value) => compact(field(value, "name")));
    return binding([...names, ...values], kind, { slot: "type" });
  }
  const members = kind === "class" ? [] : body.namedChildren.flatMap(readCpp);
  const hasMethods = kind === "class" || members.some((member) => member.role === "symbol" && member.kind === "method");
  if (hasMethods)
    return binding(names, kind, { slot: `type${scope}`, body: { nodes: body.children, read: readCpp, scope } });
  // Plain data is one symbol. A claim on one of its fields covers it all.
  const fields = members.flatMap((member) =>
    member.role === "symbol" ? [member.name, ...(member.aliases ?? [])] : [],
  );
  const aliases = names.flatMap((name) => fields.map((member) => `${name}.${member}`));
  return binding([...names, ...aliases], kind, { slot: `type${scope}` });
}
