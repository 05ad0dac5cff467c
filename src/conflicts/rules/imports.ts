import { within } from "../../symbols/diff.js";
import type { Syntax } from "../../symbols/language.js";
import type { Outline } from "../../symbols/outline.js";
import { isImportLine, type Line } from "../../symbols/parts.js";
import { isBlank } from "../../symbols/text.js";
import { joinLists, widens } from "./import-list.js";
import { commonOrder } from "./order.js";
import type { Sides } from "./sides.js";
import type { Conflict } from "./three-way.js";

/** What one side did to some import lines: what each became, and the statements added before each and after the last. */
interface Growth {
  kept: string[];
  added: string[][];
}

/** Both sides only added imports, or names to an import. */
export function mergeImports(conflict: Conflict, outlines: Sides<Outline>): string[] | undefined {
  const linesOf = (side: keyof Conflict) => within(outlines[side].lines, conflict[side]);
  const all = [...linesOf("base"), ...linesOf("current"), ...linesOf("incoming")];
  if (!all.every((line) => isBlank(line.text) || isImportLine(line))) return undefined;
  const base = linesOf("base").map((line) => line.text);
  const { syntax } = outlines.base;
  const [current, incoming] = [growth(base, linesOf("current"), syntax), growth(base, linesOf("incoming"), syntax)];
  if (!current || !incoming) return undefined;

  const neighbours = importsAround(outlines.base.lines, conflict.base.from);
  const pieces: string[] = [];
  for (const [index, first] of incoming.added.entries()) {
    pieces.push(...interleave(first, current.added[index] ?? [], neighbours));
    const original = base[index];
    if (original === undefined) break;
    const line = joinLists(
      { base: original, current: current.kept[index] ?? "", incoming: incoming.kept[index] ?? "" },
      syntax,
    );
    if (line === undefined) return undefined;
    pieces.push(line);
  }
  return pieces.flatMap((piece) => piece.split(/(?<=\n)/));
}

function growth(base: string[], lines: Line[], syntax: Syntax): Growth | undefined {
  const kept: string[] = [];
  const added: Line[][] = [[]];
  for (const line of lines) {
    const original = base[kept.length];
    if (original !== undefined && widens(original, line.text, syntax)) {
      kept.push(line.text);
      added.push([]);
    } else added.at(-1)?.push(line);
  }
  return kept.length === base.length ? { kept, added: added.map(statements) } : undefined;
}

/** A statement that is wholly new is one piece. Within an old one, each line is, with the comments above it. */
function statements(lines: Line[]): string[] {
  const pieces: string[] = [];
  for (const [index, line] of lines.entries()) {
    const [part] = line.parts;
    const previous = lines[index - 1];
    const size = lines.filter((other) => other.parts[0] === part).length;
    const isWhole = part?.role === "import" && size === part.endLine - part.startLine + 1;
    const continues = previous?.comment || (isWhole && previous?.parts[0] === part);
    pieces.push((continues ? (pieces.pop() ?? "") : "") + line.text);
  }
  return pieces;
}

function interleave(first: string[], second: string[], neighbours: string[]): string[] {
  const fresh = second.filter((piece) => isBlank(piece) || !first.includes(piece));
  if (fresh.every(isBlank) && first.length > 0) return first;
  // Where each side opened a group of imports, the two share it, and so its blank line.
  const opens = isBlank(first[0] ?? "x") && isBlank(fresh[0] ?? "x");
  const closes = isBlank(first.at(-1) ?? "x") && isBlank(fresh.at(-1) ?? "x");
  const firstEnd = closes ? first.findLastIndex((piece) => !isBlank(piece)) + 1 : first.length;
  const freshStart = opens ? fresh.findIndex((piece) => !isBlank(piece)) : 0;
  const pieces = [...first.slice(0, firstEnd), ...fresh.slice(freshStart)];
  if (pieces.some(isBlank)) return pieces;

  for (const key of [sourceOf, (piece: string) => piece]) {
    const order = commonOrder(neighbours.map(key), first.map(key), fresh.map(key));
    if (order && neighbours.length > 0) return pieces.sort((a, b) => order(key(a), key(b)));
  }
  return pieces;
}

/** The one-line imports that stand together at this place, whose order shows whether the project sorts them. */
function importsAround(lines: Line[], at: number): string[] {
  const ends = (line: Line) => !isImportLine(line) || isBlank(line.text) || /[({]\s*$|^\s*[)}]/.test(line.text);
  const from = lines.slice(0, at).findLastIndex(ends) + 1;
  const length = lines.slice(from).findIndex(ends);
  return lines.slice(from, length < 0 ? undefined : from + length).flatMap((line) => (line.comment ? [] : line.text));
}

function sourceOf(piece: string): string {
  return /["']([^"']+)["']/.exec(piece)?.[1] ?? piece;
}
