import { type Range, within } from "../../symbols/diff.js";
import { canonicalNames } from "../../symbols/names.js";
import type { Outline } from "../../symbols/outline.js";
import type { Part } from "../../symbols/parts.js";
import { isBlank } from "../../symbols/text.js";
import type { Sides } from "./sides.js";
import type { Conflict } from "./three-way.js";

/**
 * Merges a conflict in which both sides added whole declarations or members, with different names, at the same place.
 */
export function mergeDeclarations(conflict: Conflict, outlines: Sides<Outline>): string[] | undefined {
  if (conflict.base.from !== conflict.base.to) return undefined;
  const header = sharedHeader(conflict, outlines);
  const [incoming, current] = (["incoming", "current"] as const).map((side) =>
    addition(outlines[side], { from: conflict[side].from + header.length, to: conflict[side].to }),
  );
  if (!incoming || !current || current.names.some((name) => incoming.names.includes(name))) return undefined;
  // If both sides declare an existing name again, these may be redefinitions, and then their order matters.
  const known = canonicalNames(outlines.base);
  if (current.names.some((name) => known.has(name)) && incoming.names.some((name) => known.has(name))) return undefined;

  // Put the more deeply nested addition first. In Python, a new class member must come before code that follows the
  // class.
  const [first, second] = current.depth > incoming.depth ? [current, incoming] : [incoming, current];
  return [...header, ...first.lines, ...separator(first.lines, second.lines, conflict, outlines), ...second.lines];
}

/** The header and imports that both sides start with, if both created the file. */
function sharedHeader(conflict: Conflict, { base, current, incoming }: Sides<Outline>): string[] {
  if (base.lines.length > 0) return [];
  const lines = within(incoming.lines, conflict.incoming);
  const end = lines.findIndex(
    (line, index) => line.text !== current.lines[index]?.text || line.parts.some((part) => part.role === "symbol"),
  );
  return lines.slice(0, Math.max(end, 0)).map((line) => line.text);
}

function addition(outline: Outline, range: Range): { lines: string[]; names: string[]; depth: number } | undefined {
  const isNew = (part: Part) => part.startLine > range.from && part.endLine <= range.to;
  const parts = outline.parts.filter(isNew);
  const outermost = parts.filter((part) => !part.parent || !parts.includes(part.parent));
  const lines = within(outline.lines, range);
  const declares = (number: number) => outermost.some((part) => part.startLine <= number && number <= part.endLine);
  const isOnlyDeclarations =
    outermost.length > 0 &&
    outermost.every((part) => part.role !== "import" && !part.effectful) &&
    lines.every((line, index) => isBlank(line.text) || line.comment || declares(range.from + index + 1));
  if (!isOnlyDeclarations) return undefined;
  return {
    lines: lines.map((line) => line.text),
    names: parts.flatMap((part) => (part.role === "symbol" ? part.binds : [])),
    depth: Math.max(...outermost.map(depthOf)),
  };
}

/** A blank line to put between two multi-line declarations that were added to an empty file or body. */
function separator(first: string[], second: string[], conflict: Conflict, { base }: Sides<Outline>): string[] {
  const last = first.at(-1) ?? "";
  if (isBlank(last) || isBlank(second[0] ?? "") || first.length < 2 || second.length < 2) return [];
  const hasSiblings = base.parts.some((part) => part.role === "symbol" && part.endLine === conflict.base.from);
  const precedesOne = base.parts.some((part) => part.startLine === conflict.base.from + 1);
  return hasSiblings || precedesOne ? [] : [last.endsWith("\r\n") ? "\r\n" : "\n"];
}

function depthOf(part: Part): number {
  return part.parent ? depthOf(part.parent) + 1 : 0;
}
