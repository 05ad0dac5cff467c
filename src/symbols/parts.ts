/** A range of lines that is one declaration, import, frame or piece of other code. */
export interface Part {
  /** `code` declares nothing. A `frame` contains declarations but is not one itself, like Rust's `impl T {`. */
  role: "symbol" | "import" | "frame" | "code";
  /** The full dotted name. An unnamed part has its parent's name, or "" at the top level. */
  name: string;
  kind: string;
  /** Line numbers start at 1 and are inclusive. They cover doc comments, decorators and attributes. */
  startLine: number;
  endLine: number;
  /** The full form of every name that the part declares or imports. */
  binds: string[];
  /** A namespace: two parts with the same name and slot are duplicates. `null` if the name may be repeated. */
  slot: string | null;
  /** True if the part has side effects. It must then be claimed even if it is new. */
  effectful: boolean;
  /** True if its position among its siblings has a meaning, like a field that is also a constructor's parameter. */
  ordered: boolean;
  /** The literal value of a constant that may be one of a hand-made enum, with its type if it has one. */
  constant?: string;
  /** The visibility label and the `#if` conditions that the part stands under. */
  section?: string;
  exported: boolean;
  parent: Part | undefined;
  members: Part[];
}

export interface Line {
  /** The text, including the line break. */
  text: string;
  /** The innermost parts on this line. To change the line, a task must be allowed to change all of them. */
  parts: Part[];
  /** True if the line contains only a comment. */
  comment: boolean;
  /** True if the line contains only attributes or decorators of what follows it. */
  prefix: boolean;
}

/** A line's text together with its symbols. Comparing these keys keeps a diff from matching unrelated braces. */
export function lineKey({ text, parts }: Line): string {
  if (text.trim() === "") return text;
  return `${parts.map((part) => (part.role === "import" ? `${part.name}<` : part.name)).join(" ")}\0${text}`;
}

/** The function or object that a part is inside of, such as a case of a switch. Other code cannot use such a part's name. */
export function localTo({ kind, parent }: Part): Part | undefined {
  if (!parent) return undefined;
  return kind === "key" || parent.kind === "function" || parent.kind === "method" ? parent : localTo(parent);
}

export function isImportLine(line: Line): boolean {
  return line.parts.every((part) => part.role === "import");
}
