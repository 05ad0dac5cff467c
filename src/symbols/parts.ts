/** A run of lines with one purpose. */
export interface Part {
  /** `code` is whatever declares nothing; `frame` holds declarations without being one. */
  role: "symbol" | "import" | "frame" | "code";
  /** The full dotted name. A part without one of its own has that of the part around it, or "" at the top level. */
  name: string;
  kind: string;
  /** From 1 and inclusive, with doc comments, decorators and attributes. */
  startLine: number;
  endLine: number;
  /** Every full name that it binds. */
  binds: string[];
  /** Two parts that bind one name in one slot are duplicates. `null` when it may repeat. */
  slot: string | null;
  /** Even a new one must be claimed. */
  effectful: boolean;
  exported: boolean;
  parent: Part | undefined;
  members: Part[];
}

export interface Line {
  /** With its line break. */
  text: string;
  /** The innermost parts with anything on this line. Changing the line takes leave to change them all. */
  parts: Part[];
  /** It holds a comment and nothing else. */
  comment: boolean;
}

/** Equal for two lines only if they read the same and belong to the same names, so no diff pairs unrelated braces. */
export function lineKey({ text, parts }: Line): string {
  if (text.trim() === "") return text;
  return `${parts.map((part) => (part.role === "import" ? `${part.name}<` : part.name)).join(" ")}\0${text}`;
}

export function isImportLine(line: Line): boolean {
  return line.parts.every((part) => part.role === "import");
}
