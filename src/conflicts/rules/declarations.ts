import { type Range, within } from "../../symbols/diff.js";
import { canonicalNames } from "../../symbols/names.js";
import type { Outline } from "../../symbols/outline.js";
import type { Part } from "../../symbols/parts.js";
import { isBlank } from "../../symbols/text.js";
import { type Addition, arrange } from "./placement.js";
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

  if (current.isOrdered && incoming.isOrdered) return undefined;
  // Each side may have given the next free value to a constant of its own.
  if (current.constants.some((value) => incoming.constants.includes(value))) return undefined;

  // Put the more deeply nested addition first. In Python, a new class member must come before code that follows the
  // class.
  const [first, second] =
    arrange(incoming, current, ({ depth }) => -depth)?.map(({ lines }) => lines.map((line) => line.text)) ?? [];
  return first && second && [...header, ...first, ...separator(first, second, conflict, outlines), ...second];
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

interface Declarations extends Addition {
  names: string[];
  constants: string[];
  isOrdered: boolean;
  depth: number;
}

function addition(outline: Outline, range: Range): Declarations | undefined {
  const isNew = (part: Part) => part.startLine > range.from && part.endLine <= range.to;
  const parts = outline.parts.filter(isNew);
  const outermost = parts.filter((part) => !part.parent || part.parent.role === "code" || !isNew(part.parent));
  const lines = within(outline.lines, range);
  const declares = (number: number) => outermost.some((part) => part.startLine <= number && number <= part.endLine);
  const isOnlyDeclarations =
    outermost.length > 0 &&
    outermost.every((part) => part.role !== "import" && !part.effectful) &&
    lines.every((line, index) => isBlank(line.text) || line.comment || declares(range.from + index + 1));
  if (!isOnlyDeclarations) return undefined;
  return {
    lines,
    above: outline.lines[range.from - 1],
    constants: outermost.flatMap((part) => part.constant ?? []),
    isOrdered: outermost.some((part) => part.ordered),
    names: parts.flatMap((part) => (part.role === "symbol" ? part.binds : [])),
    depth: outermost.reduce((depth, part) => Math.max(depth, depthOf(part)), 0),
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
