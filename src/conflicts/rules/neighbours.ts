import { diff, within } from "../../symbols/diff.js";
import type { Outline } from "../../symbols/outline.js";
import { type Line, lineKey } from "../../symbols/parts.js";
import { isBlank } from "../../symbols/text.js";
import type { Sides } from "./sides.js";
import type { Conflict } from "./three-way.js";

/** One side's edits, by their place among the base's lines of the conflict. */
interface Change {
  edits: { from: number; to: number; lines: Line[] }[];
  /** The symbols and imported names whose lines it changed. */
  owners: string[];
  /** Whether it added a symbol, an import or other code, whose place the merge might have to choose. */
  adds: boolean;
  addsCase: boolean;
  /** Whether it added or removed a statement that decides if a case runs on into the next one. */
  changesExit: boolean;
}

const EXIT = /\b(break|continue|fallthrough|return|throw|yield)\b/;

/**
 * Merges a conflict that git reports only because the changed lines touch: the sides changed different symbols or
 * imports, which different tasks may hold.
 */
export function mergeNeighbours(conflict: Conflict, outlines: Sides<Outline>): string[] | undefined {
  const linesOf = (side: keyof Conflict) => within(outlines[side].lines, conflict[side]);
  const base = linesOf("base");
  const [current, incoming] = [changeOf(base, linesOf("current")), changeOf(base, linesOf("incoming"))];
  if (current.adds && incoming.adds) return undefined;
  if ((current.addsCase && incoming.changesExit) || (incoming.addsCase && current.changesExit)) return undefined;
  if (current.owners.length === 0 || incoming.owners.length === 0) return undefined;
  if (current.owners.some((owner) => incoming.owners.includes(owner))) return undefined;

  const merged: Line[] = [];
  let next = 0;
  for (const { from, to, lines } of [...current.edits, ...incoming.edits].sort(
    (a, b) => a.from - b.from || a.to - b.to,
  )) {
    if (from < next) return undefined;
    merged.push(...base.slice(next, from), ...lines);
    next = to;
  }
  return [...merged, ...base.slice(next)].map(({ text }) => text);
}

function changeOf(base: Line[], side: Line[]): Change {
  const hunks = diff(base.map(lineKey), side.map(lineKey));
  const removed = hunks.flatMap(({ before }) => within(base, before));
  const added = hunks.flatMap(({ after }) => within(side, after));
  const known = new Set(removed.flatMap(ownersOf));
  const isNew = (line: Line) => !isBlank(line.text) && !ownersOf(line).some((owner) => known.has(owner));
  const isCase = (line: Line) => line.parts.some(({ kind }) => kind === "case");
  const exitsIn = (lines: Line[]) => lines.filter((line) => isCase(line) && EXIT.test(line.text)).length;
  return {
    edits: hunks.map(({ before, after }) => ({ ...before, lines: within(side, after) })),
    owners: [...known, ...added.flatMap(ownersOf)],
    adds: added.some(isNew),
    addsCase: added.some((line) => isNew(line) && isCase(line)),
    changesExit: exitsIn(removed) !== exitsIn(added),
  };
}

function ownersOf({ text, parts }: Line): string[] {
  if (isBlank(text)) return [];
  return parts.flatMap((part) => (part.role === "import" ? part.binds.map((name) => `<${name}`) : part.name));
}
