import { within } from "../../symbols/diff.js";
import type { Syntax } from "../../symbols/language.js";
import type { Outline } from "../../symbols/outline.js";
import { isImportLine, type Line, type Part } from "../../symbols/parts.js";
import { isBlank } from "../../symbols/text.js";
import { joinLists, onlyAddsNames } from "./import-list.js";
import { commonOrder, union } from "./order.js";
import { type Addition, arrange, isLeading, mustBeLast } from "./placement.js";
import type { Sides } from "./sides.js";
import type { Conflict } from "./three-way.js";

/**
 * One side's change to some import lines: the new text of each line, and the statements added before each and at the
 * end.
 */
interface ImportAdditions {
  kept: string[];
  added: Line[][];
}

/** Merges a conflict in which both sides only added imports, or added names to an import. */
export function mergeImports(conflict: Conflict, outlines: Sides<Outline>): string[] | undefined {
  const linesOf = (side: keyof Conflict) => within(outlines[side].lines, conflict[side]);
  const all = [...linesOf("base"), ...linesOf("current"), ...linesOf("incoming")];
  if (!all.every((line) => isBlank(line.text) || isImportLine(line))) return undefined;
  const base = linesOf("base").map((line) => line.text);
  const { syntax } = outlines.base;
  const [current, incoming] = [
    additionsTo(base, linesOf("current"), syntax),
    additionsTo(base, linesOf("incoming"), syntax),
  ];
  if (!current || !incoming) return undefined;

  const neighbours = importsAround(outlines.base.lines, conflict.base.from);
  const pieces: string[] = [];
  for (const [index, first] of incoming.added.entries()) {
    const above = outlines.base.lines[conflict.base.from + index - 1];
    const added = combine({ lines: first, above }, { lines: current.added[index] ?? [], above }, syntax, neighbours);
    if (!added) return undefined;
    pieces.push(added.join(""));
    const original = base[index];
    if (original === undefined) break;
    const line = joinLists(
      { base: original, current: current.kept[index] ?? "", incoming: incoming.kept[index] ?? "" },
      syntax,
    );
    if (line === undefined) return undefined;
    pieces.push(line);
  }
  return pieces.flatMap((piece) => piece.match(/[^\n]*\n/g) ?? []);
}

function additionsTo(base: string[], lines: Line[], syntax: Syntax): ImportAdditions | undefined {
  const kept: string[] = [];
  const added: Line[][] = [[]];
  for (const line of lines) {
    const original = base[kept.length];
    if (original !== undefined && onlyAddsNames(original, line.text, syntax)) {
      kept.push(line.text);
      added.push([]);
    } else added.at(-1)?.push(line);
  }
  return kept.length === base.length ? { kept, added } : undefined;
}

/**
 * Splits added lines into pieces: each new statement, or each line added to an old statement, with the comments above
 * it.
 */
function statements(lines: Line[]): string[] {
  const pieces: string[] = [];
  const sizes = new Map<Part | undefined, number>();
  for (const { parts } of lines) sizes.set(parts[0], (sizes.get(parts[0]) ?? 0) + 1);
  for (const [index, line] of lines.entries()) {
    const [part] = line.parts;
    const previous = lines[index - 1];
    const isWhole = part?.role === "import" && sizes.get(part) === part.endLine - part.startLine + 1;
    const continues = (previous && isLeading(previous)) || (isWhole && previous?.parts[0] === part);
    pieces.push((continues ? (pieces.pop() ?? "") : "") + line.text);
  }
  return pieces;
}

/** Combines what the two sides added at one place. Undefined if any order would change the meaning of a line. */
function combine(incoming: Addition, current: Addition, syntax: Syntax, neighbours: string[]): string[] | undefined {
  const [a = [], b = []] = [incoming, current].map(({ lines }) => lines.map((line) => line.text));
  if (b.length === 0 || a.join("") === b.join("")) return a;
  if (a.length === 0) return b;
  const bothImport = [a, b].every((side) => !side.every(isBlank));
  if (bothImport && [...a, ...b].some((text) => syntax.orderedImport?.test(text))) return undefined;

  const imports = [...incoming.lines, ...current.lines].filter((line) => !isBlank(line.text) && !isLeading(line));
  if (new Set(imports.map((line) => syntax.leadingImport?.test(line.text))).size > 1) return undefined;

  const [first, second] = arrange(incoming, current, rank) ?? [];
  if (!first || !second) return undefined;
  const maySort = !mustBeLast(second) && indentOf(first) === indentOf(second);
  const [upper, lower] = [statements(first.lines), statements(second.lines)];
  const merged = interleave(upper, lower, maySort ? neighbours : []);
  if (!syntax.importsRunInOrder || keepsOrder(merged, [upper, lower])) return merged;
  // Both sides added one of the imports, and what stands before it on either side must stay before it.
  return maySort && ![...upper, ...lower].some(isBlank) ? union(upper, lower) : undefined;
}

function keepsOrder(merged: string[], sides: string[][]): boolean {
  return sides.every((side) => {
    const places = side.filter((piece) => !isBlank(piece)).map((piece) => merged.indexOf(piece));
    return places.every((place, index) => place > (places[index - 1] ?? -1));
  });
}

/** Imports that end a block or a group go first. Those that start a group, or have a comment over them, go last. */
function rank(addition: Addition): number {
  const { lines } = addition;
  const [opens, closes] = [lines[0], lines.at(-1)].map((line) => (line && isBlank(line.text) ? 2 : 0));
  return -10 * indentOf(addition) + (opens ?? 0) - (closes ?? 0) + (lines.some((line) => line.comment) ? 1 : 0);
}

function indentOf({ lines }: Addition): number {
  return lines.find((line) => !isBlank(line.text))?.text.search(/\S/) ?? 0;
}

function interleave(first: string[], second: string[], neighbours: string[]): string[] {
  const unique = second.filter((piece) => isBlank(piece) || !first.includes(piece));
  if (unique.every(isBlank) && first.length > 0) return first;
  // If both sides started a new group of imports, they share one group and one blank line.
  const opens = isBlank(first[0] ?? "x") && isBlank(unique[0] ?? "x");
  const closes = isBlank(first.at(-1) ?? "x") && isBlank(unique.at(-1) ?? "x");
  const firstEnd = closes ? first.findLastIndex((piece) => !isBlank(piece)) + 1 : first.length;
  const uniqueStart = opens ? unique.findIndex((piece) => !isBlank(piece)) : 0;
  const pieces = [...first.slice(0, firstEnd), ...unique.slice(uniqueStart)];
  if (pieces.some(isBlank)) return pieces;

  for (const key of [sourceOf, (piece: string) => piece]) {
    const order = commonOrder(neighbours.map(key), first.map(key), unique.map(key));
    if (order && neighbours.length > 0) return pieces.sort((a, b) => order(key(a), key(b)));
  }
  return pieces;
}

/** The group of one-line imports around this line. Their order shows whether the project sorts its imports. */
function importsAround(lines: Line[], at: number): string[] {
  const ends = (line: Line) => !isImportLine(line) || isBlank(line.text) || /[({]\s*$|^\s*[)}]/.test(line.text);
  const from = lines.slice(0, at).findLastIndex(ends) + 1;
  const length = lines.slice(from).findIndex(ends);
  return lines
    .slice(from, length < 0 ? undefined : from + length)
    .flatMap((line) => (isLeading(line) ? [] : line.text));
}

function sourceOf(piece: string): string {
  return /["']([^"']+)["']/.exec(piece)?.[1] ?? piece;
}
