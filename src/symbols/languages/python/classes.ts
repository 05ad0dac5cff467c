import type { Node } from "web-tree-sitter";
import { field } from "../../reader.js";

/** The standard library's enums, Django's choices, and by convention the classes that projects derive from them. */
const ENUM_NAME = /(Enum|Flag|Choices)(Base|Meta|Type)?$/;
const ENUM_DECORATOR = /^@(enum\.)?(unique|verify|global_enum)\b/;
const POSITIONAL_BASE = /^(NamedTuple|Struct|Structure)$/;
const POSITIONAL_DECORATOR = /^@([\w.]+\.)?(dataclass|define|frozen|mutable|s|attrs)\b/;
const KEYWORD_ONLY = /\bkw_only\s*=\s*True/;

/** The last word of each base class, and of the metaclass. */
function basesOf(definition: Node): string[] {
  return (field(definition, "superclasses")?.namedChildren ?? []).flatMap((argument) => {
    const base = argument.type === "keyword_argument" ? field(argument, "value") : argument;
    return base?.text.replace(/\[.*/s, "").split(".").at(-1) ?? [];
  });
}

const enumNamesByTree = new WeakMap<object, Set<string>>();

/** The other names that enums have in this file: aliases in imports, and the file's own subclasses. */
function localEnumNames({ tree }: Node): Set<string> {
  const known = enumNamesByTree.get(tree);
  if (known) return known;
  const names = new Set<string>();
  for (const node of tree.rootNode.descendantsOfType(["aliased_import", "class_definition"])) {
    const isClass = node.type === "class_definition";
    const origins = isClass ? basesOf(node) : [field(node, "name")?.text ?? ""];
    if (origins.some((name) => ENUM_NAME.test(name) || names.has(name)))
      names.add(field(node, isClass ? "name" : "alias")?.text ?? "");
  }
  enumNamesByTree.set(tree, names);
  return names;
}

export function isEnum(definition: Node, decorators: string[]): boolean {
  if (decorators.some((text) => ENUM_DECORATOR.test(text))) return true;
  const bases = basesOf(definition);
  if (bases.length === 0) return false;
  return (
    bases.some((name) => ENUM_NAME.test(name) || localEnumNames(definition).has(name)) ||
    // The base class may come from another file.
    /^\s*\w+ = (enum\.)?auto\(\)/m.test(field(definition, "body")?.text ?? "")
  );
}

/** Whether the class's fields are also the positional parameters of its constructor. */
export function hasPositionalFields(definition: Node, decorators: string[]): boolean {
  if ([...decorators, field(definition, "superclasses")?.text ?? ""].some((text) => KEYWORD_ONLY.test(text)))
    return false;
  return (
    decorators.some((text) => POSITIONAL_DECORATOR.test(text)) ||
    basesOf(definition).some((name) => POSITIONAL_BASE.test(name))
  );
}
