import type { Node } from "web-tree-sitter";
import type { Syntax } from "./language.js";
import type { Line, Part } from "./parts.js";
import { type Body, compact, type Found } from "./reader.js";
import { isBlank } from "./text.js";

const SEPARATORS = new Set([",", ";", "\n"]);
/** Comments that describe the file or module, not the next line. */
export const HEADER =
  /^(#!|\/\/!|\/\*!|\/\/go:build|\/\/\/\s*<reference)|copyright|@license|SPDX-|coding[:=]|^# (frozen_string_literal|typed):/i;

/** Files beyond these limits are generated. Comparing their parts would overflow the stack, or take minutes. */
const MAX_DEPTH = 64;
const MAX_PARTS = 20_000;
const MAX_PARTS_PER_LINE = 500;

interface Layout {
  lines: Line[];
  parts: Part[];
  syntax: Syntax;
}

interface Walk extends Layout {
  conditions: string[];
}

/** Where a body is: how deeply it is nested, and the scopes of the bodies around it. */
interface Nesting {
  depth: number;
  scope: string;
}

/**
 * Finds the parts of a file, and assigns every line to the parts that are on it. Throws a RangeError if there
 * are too many parts, or they are nested too deeply.
 */
export function walk(root: Node, syntax: Syntax, texts: string[]): Layout {
  const layout: Layout = {
    lines: texts.map((text) => ({ text, parts: [], comment: false, prefix: false })),
    parts: [],
    syntax,
  };
  const top: Part = {
    role: "code",
    name: "",
    kind: "code",
    startLine: 1,
    endLine: texts.length,
    binds: [],
    slot: "",
    effectful: true,
    ordered: false,
    exported: false,
    parent: undefined,
    members: [],
  };
  const conditions = syntax.conditionsOf?.(texts.join("")) ?? [];
  walkBody({ ...layout, conditions }, { nodes: root.children, read: syntax.read }, top, { depth: 0, scope: "" });
  return layout;
}

function walkBody(layout: Walk, body: Body, parent: Part, { depth, scope }: Nesting): void {
  if (depth > MAX_DEPTH) throw new RangeError("The declarations are nested too deeply.");
  // A frame may be added or removed with its members, but other code inside it must be claimed.
  const code: Part = parent.role === "frame" ? { ...parent, role: "code", effectful: true } : parent;
  let leading: Node[] = [];
  let previousEnd = 0;
  let visibility = "";
  for (const node of body.nodes) {
    const type = node.type;
    if (SEPARATORS.has(type)) continue;
    if (type.endsWith("comment")) {
      if (firstLine(node) > previousEnd) leading.push(node);
      markLines(layout, node, "comment");
      continue;
    }
    const previous = parent.members.at(-1);
    const continuesPrevious = layout.syntax.suffixNodes?.includes(type) && previous?.endLine === previousEnd;
    previousEnd = lastLine(node);
    if (continuesPrevious) {
      previous.endLine = previousEnd;
      assignLines(layout, firstLine(node), previousEnd, previous);
      continue;
    }
    if (isPrefix(layout, node)) {
      leading.push(node);
      markLines(layout, node, "prefix");
      continue;
    }
    const found = node.isNamed ? body.read(node) : [];
    if (found.length === 0) {
      assignLines(layout, firstLine(node), previousEnd, node.isNamed ? code : parent);
      visibility = layout.syntax.visibilityFrom?.(node) ?? visibility;
    }
    for (const [index, item] of found.entries()) {
      const own = index === 0 ? node : (item.span ?? node);
      const startLine = index === 0 ? firstLineWithComments(layout, leading, node, item) : firstLine(own);
      const endLine = index === found.length - 1 ? previousEnd : lastLine(item.span ?? node);
      const attributes = leading.filter((lead) => isPrefix(layout, lead) && layout.syntax.isBuildCondition?.(lead));
      const condition = layout.conditions[endLine - 1] ?? "";
      const place = { startLine, endLine, section: visibility + condition };
      const part = makePart(item, parent, place, attributes.map(compact).join("") + condition + scope);
      if (layout.parts.push(part) > MAX_PARTS) throw new RangeError("The file has too many declarations.");
      parent.members.push(part);
      const inner = item.role === "import" ? undefined : item.body;
      assignLines(layout, startLine, inner ? firstLine(own) : endLine, part);
      if (inner) walkBody(layout, inner, part, { depth: depth + 1, scope: scope + (inner.scope ?? "") });
    }
    leading = [];
  }
  for (const line of layout.lines.slice(parent.startLine - 1, parent.endLine)) {
    if (line.parts.length === 0) line.parts.push(parent);
  }
}

function isPrefix({ syntax }: Layout, node: Node): boolean {
  return syntax.prefixNodes?.includes(node.type) || syntax.isPrefix?.(node) || false;
}

function makePart(
  item: Found,
  parent: Part,
  place: Pick<Part, "startLine" | "endLine" | "section">,
  context: string,
): Part {
  const qualify = (name: string) => (parent.name ? `${parent.name}.${name}` : name);
  const binds =
    item.role === "import" ? item.binds : item.role === "symbol" ? [item.name, ...(item.aliases ?? [])] : [];
  const around = parent.role === "frame" || parent.kind === "module" ? parent.slot : "";
  const repeats = item.slot === null || (around === null && parent.role === "frame");
  return {
    role: item.role,
    name: item.role !== "import" && item.name ? qualify(item.name) : parent.name,
    kind: item.role === "import" ? "import" : item.kind,
    ...place,
    binds: (item.role === "import" ? binds : [...new Set(binds)]).map(qualify),
    // Declarations with different build conditions are never in one build, so they are not duplicates.
    slot: repeats ? null : (around ?? "") + (item.slot ?? "") + context,
    effectful: item.role !== "import" && item.effectful === true,
    ordered: item.role === "symbol" && item.ordered === true,
    constant: item.role === "symbol" ? item.constant : undefined,
    exported: item.role === "import" && item.exported === true,
    parent,
    members: [],
  };
}

/** The first line of a declaration, counting the comments and attributes that lead up to it. */
function firstLineWithComments(layout: Layout, leading: Node[], node: Node, item: Found): number {
  let start = firstLine(node);
  const firstPrefix = leading.findIndex((lead) => isPrefix(layout, lead));
  for (const [index, lead] of [...leading.entries()].reverse()) {
    if (firstPrefix < 0 || index < firstPrefix) {
      const text = lead.text;
      const startsFile = lead.startPosition.row === 0;
      // Some styles leave one blank line under a doc comment.
      const allowsBlankLine =
        text.startsWith("/**") && item.role !== "import" && !startsFile && start === firstLine(node);
      // The line between may also be one that the parser did not get, such as an `#if`.
      const followsBlankLine = isBlank(layout.lines[start - 2]?.text ?? "");
      if (start - lastLine(lead) > (allowsBlankLine && followsBlankLine ? 2 : 1)) break;
      if (lead.startPosition.column === 0 && HEADER.test(text.slice(0, 200)) && lead.startPosition.row < 5) break;
      if (startsFile && item.role === "import") return firstPrefix < 0 ? firstLine(node) : start;
    }
    start = firstLine(lead);
  }
  return start;
}

function markLines({ lines }: Layout, node: Node, as: "comment" | "prefix"): void {
  const pieces = node.text.split("\n");
  for (const [index, piece] of pieces.entries()) {
    const line = lines[node.startPosition.row + index];
    if (line && !isBlank(piece) && line.text.trim() === piece.trim()) line[as] = true;
  }
}

function assignLines({ lines }: Layout, from: number, to: number, part: Part): void {
  for (let index = from - 1; index < to; index++) {
    const parts = lines[index]?.parts;
    if (parts && !parts.includes(part) && parts.push(part) > MAX_PARTS_PER_LINE)
      throw new RangeError("A line has too many declarations.");
  }
}

function firstLine(node: Node): number {
  return node.startPosition.row + 1;
}

/** A node's last line. Some nodes include their line break, and so end at the start of the next line. */
function lastLine(node: Node): number {
  const { row, column } = node.endPosition;
  return column === 0 && row > node.startPosition.row ? row : row + 1;
}
