import type { Node } from "web-tree-sitter";

/** What a language makes of one statement or member. Nothing, for code that declares nothing. */
export type Reader = (node: Node) => Found[];

export type Found = Declaration | Import | Frame;

interface Common {
  /** Its own part of a statement that declares several things. */
  span?: Node;
  /** Two of one name and one slot are duplicates. `null` when it may repeat, as an overload may. */
  slot?: string | null;
}

export interface Declaration extends Common {
  role: "symbol";
  /** Relative to the declaration around it. */
  name: string;
  kind: string;
  /** Other names that the same lines bind. */
  aliases?: string[];
  /** It does more than declare, so even a new one must be claimed. */
  effectful?: boolean;
  body?: Body;
}

export interface Import extends Common {
  role: "import";
  /** The local names, or the source where it binds none. */
  binds: string[];
  exported?: boolean;
}

/** Lines that hold declarations without being one: `impl T {`, `const (`, `if TYPE_CHECKING:`. */
export interface Frame extends Common {
  role: "frame";
  name?: string;
  kind: string;
  effectful?: boolean;
  body: Body;
}

export interface Body {
  /** With the brackets, so that a member on a bracket's line is seen to share it. */
  nodes: Node[];
  read: Reader;
}

export function field(node: Node | null | undefined, name: string): Node | undefined {
  return node?.childForFieldName(name) ?? undefined;
}

export function bodyOf(node: Node | undefined, read: Reader): Body | undefined {
  return node && { nodes: node.children, read };
}

/** A declaration that is called what its `name` field says. */
export function named(node: Node, kind: string, rest: Partial<Declaration> = {}): Declaration[] {
  const name = field(node, "name")?.text.replace(/^r#/, "");
  return name ? [{ role: "symbol", name, kind, ...rest }] : [];
}

/** A declaration of several names, which goes by the first. */
export function binding([name, ...aliases]: string[], kind: string, rest: Partial<Declaration> = {}): Declaration[] {
  return name ? [{ role: "symbol", name, kind, aliases, ...rest }] : [];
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
