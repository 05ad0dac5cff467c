import type { Node } from "web-tree-sitter";
import type { Syntax } from "./language.js";
import type { Line, Part } from "./parts.js";
import { type Body, compact, type Found } from "./reader.js";
import { isBlank } from "./text.js";

const SEPARATORS = new Set([",", ";", "\n"]);
/** Comments that speak of the file or module, not of the next line. */
const HEADER = /^(#!|\/\/!|\/\*!|\/\/go:build|\/\/\/\s*<reference)|copyright|@license|SPDX-|coding[:=]/i;

interface Sheet {
  lines: Line[];
  parts: Part[];
  syntax: Syntax;
}

/** Gives every line of a file to the parts that stand on it. */
export function walk(root: Node, syntax: Syntax, texts: string[]): Sheet {
  const sheet: Sheet = { lines: texts.map((text) => ({ text, parts: [], comment: false })), parts: [], syntax };
  const top: Part = {
    role: "code",
    name: "",
    kind: "code",
    startLine: 1,
    endLine: texts.length,
    binds: [],
    slot: "",
    effectful: true,
    exported: false,
    parent: undefined,
    members: [],
  };
  walkBody(sheet, { nodes: root.children, read: syntax.read }, top);
  return sheet;
}

function walkBody(sheet: Sheet, body: Body, parent: Part): void {
  // A frame may come and go with its members; other code in it may not.
  const code: Part = parent.role === "frame" ? { ...parent, role: "code", effectful: true } : parent;
  let leading: Node[] = [];
  let previousEnd = 0;
  for (const node of body.nodes) {
    const type = node.type;
    if (SEPARATORS.has(type)) continue;
    if (type.endsWith("comment")) {
      if (firstLine(node) > previousEnd) leading.push(node);
      markComment(sheet, node);
      continue;
    }
    previousEnd = lastLine(node);
    if (isPrefix(sheet, node)) {
      leading.push(node);
      continue;
    }
    const found = node.isNamed ? body.read(node) : [];
    if (found.length === 0) paint(sheet, firstLine(node), previousEnd, node.isNamed ? code : parent);
    for (const [index, item] of found.entries()) {
      const own = index === 0 ? node : (item.span ?? node);
      const startLine = index === 0 ? startWith(sheet, leading, node, item) : firstLine(own);
      const endLine = index === found.length - 1 ? previousEnd : lastLine(item.span ?? node);
      const conditions = leading.filter((lead) => isPrefix(sheet, lead) && sheet.syntax.isBuildCondition?.(lead));
      const part = makePart(item, parent, { startLine, endLine }, conditions);
      sheet.parts.push(part);
      parent.members.push(part);
      const inner = item.role === "import" ? undefined : item.body;
      paint(sheet, startLine, inner ? firstLine(own) : endLine, part);
      if (inner) walkBody(sheet, inner, part);
    }
    leading = [];
  }
  for (const line of sheet.lines.slice(parent.startLine - 1, parent.endLine)) {
    if (line.parts.length === 0) line.parts.push(parent);
  }
}

function isPrefix({ syntax }: Sheet, node: Node): boolean {
  return syntax.prefixNodes?.includes(node.type) ?? false;
}

function makePart(item: Found, parent: Part, lines: Pick<Part, "startLine" | "endLine">, conditions: Node[]): Part {
  const qualify = (name: string) => (parent.name ? `${parent.name}.${name}` : name);
  const binds =
    item.role === "import" ? item.binds : item.role === "symbol" ? [item.name, ...(item.aliases ?? [])] : [];
  const around = parent.role === "frame" || parent.kind === "module" ? parent.slot : "";
  const repeats = item.slot === null || (around === null && parent.role === "frame");
  return {
    role: item.role,
    name: item.role !== "import" && item.name ? qualify(item.name) : parent.name,
    kind: item.role === "import" ? "import" : item.kind,
    startLine: lines.startLine,
    endLine: lines.endLine,
    binds: (item.role === "import" ? binds : [...new Set(binds)]).map(qualify),
    // Declarations with different build conditions are never in one build, so they are not duplicates.
    slot: repeats ? null : (around ?? "") + (item.slot ?? "") + conditions.map(compact).join(""),
    effectful: item.role !== "import" && item.effectful === true,
    exported: item.role === "import" && item.exported === true,
    parent,
    members: [],
  };
}

/** The first line of a declaration, counting the comments and attributes that lead up to it. */
function startWith(sheet: Sheet, leading: Node[], node: Node, item: Found): number {
  let start = firstLine(node);
  const firstPrefix = leading.findIndex((lead) => isPrefix(sheet, lead));
  for (const [index, lead] of [...leading.entries()].reverse()) {
    if (firstPrefix < 0 || index < firstPrefix) {
      const text = lead.text;
      const opensFile = lead.startPosition.row === 0;
      // Some styles leave one blank line under a doc comment.
      const mayStandOff = text.startsWith("/**") && item.role !== "import" && !opensFile && start === firstLine(node);
      if (start - lastLine(lead) > (mayStandOff ? 2 : 1)) break;
      if (lead.startPosition.column === 0 && HEADER.test(text.slice(0, 200)) && lead.startPosition.row < 5) break;
      if (opensFile && item.role === "import") return firstPrefix < 0 ? firstLine(node) : start;
    }
    start = firstLine(lead);
  }
  return start;
}

function markComment({ lines }: Sheet, node: Node): void {
  const pieces = node.text.split("\n");
  for (const [index, piece] of pieces.entries()) {
    const line = lines[node.startPosition.row + index];
    if (line && !isBlank(piece) && line.text.trim() === piece.trim()) line.comment = true;
  }
}

function paint({ lines }: Sheet, from: number, to: number, part: Part): void {
  for (let index = from - 1; index < to; index++) {
    const parts = lines[index]?.parts;
    if (parts && !parts.includes(part)) parts.push(part);
  }
}

function firstLine(node: Node): number {
  return node.startPosition.row + 1;
}

/** Some nodes take in their line break, and so end at the start of the next line. */
function lastLine(node: Node): number {
  const { row, column } = node.endPosition;
  return column === 0 && row > node.startPosition.row ? row : row + 1;
}
