import type { Node } from "web-tree-sitter";

/** Returns what one statement or member declares or imports. The list is empty for other code. */
export type Reader = (node: Node) => Found[];

export type Found = Declaration | Import | Frame;

interface Common {
  /** The node of this item, in a statement that declares several. */
  span?: Node;
  /** A namespace: two items with the same name and slot are duplicates. `null` if it may repeat, like an overload. */
  slot?: string | null;
}

export interface Declaration extends Common {
  role: "symbol";
  /** The name, relative to the enclosing declaration. */
  name: string;
  kind: string;
  /** Other names that the same lines bind. */
  aliases?: string[];
  /** True if the declaration has side effects. It must then be claimed even if it is new. */
  effectful?: boolean;
  /** True if its position among its siblings has a meaning. */
  ordered?: boolean;
  /** The literal value of a constant that may be one of a hand-made enum, with its type if it has one. */
  constant?: string;
  body?: Body;
}

export interface Import extends Common {
  role: "import";
  /** The imported local names, or the module's name if there are none. */
  binds: string[];
  exported?: boolean;
}

/** Lines that contain declarations but are not one themselves: `impl T {`, `const (`, `if TYPE_CHECKING:`. */
export interface Frame extends Common {
  role: "frame";
  name?: string;
  kind: string;
  effectful?: boolean;
  body: Body;
}

export interface Body {
  /** The child nodes, including the brackets, so that a member on the same line as a bracket is noticed. */
  nodes: Node[];
  read: Reader;
  /** Tells apart the members of two bodies with one name, such as those of `List` and `List<T>`. */
  scope?: string;
}

export function field(node: Node | null | undefined, name: string): Node | undefined {
  return node?.childForFieldName(name) ?? undefined;
}

export function bodyOf(node: Node | undefined, read: Reader): Body | undefined {
  return node && { nodes: node.children, read };
}

/** A declaration whose name is in the node's `name` field. */
export function named(node: Node, kind: string, rest: Partial<Declaration> = {}): Declaration[] {
  const name = field(node, "name")?.text.replace(/^r#/, "");
  return name ? [{ role: "symbol", name, kind, ...rest }] : [];
}

/** A declaration of several names. The first is the symbol's name, and the others are aliases. */
export function binding([name, ...aliases]: string[], kind: string, rest: Partial<Declaration> = {}): Declaration[] {
  return name ? [{ role: "symbol", name, kind, aliases, ...rest }] : [];
}

/** The text of a number or a string. Undefined for any other value. */
export function literal(node: Node | undefined): string | undefined {
  return node && /^(string|integer|number)$|(int|integer|number|string)_literal$/.test(node.type)
    ? node.text
    : undefined;
}

/** Marks the declarations of one kind as ordered. */
export function inOrder(read: Reader, kind: string): Reader {
  return (node) => read(node).map((it) => (it.role === "symbol" && it.kind === kind ? { ...it, ordered: true } : it));
}

/** A namespace is no part of its members' names. Without a body, it is a line that applies to the rest of the file. */
export function namespace(name: Node | undefined, body: Node | undefined, read: Reader): Frame[] {
  const slot = `${compact(name)} `;
  const nodes = body?.children ?? [];
  return [{ role: "frame", kind: "namespace", slot, effectful: !body, body: { nodes, read, scope: slot } }];
}

export function compact(node: Node | undefined): string {
  return node?.text.replace(/\s+/g, "") ?? "";
}

/** Makes a title, a quoted key or a type into a name that can be typed in a claim: its words, joined by `_`. */
export function asName(text: string): string | undefined {
  return text
    .match(/[\p{L}\p{M}\p{N}_$]+/gu)
    ?.join("_")
    .replace(/^\p{N}/u, "_$&");
}
