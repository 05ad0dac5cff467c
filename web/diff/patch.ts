// A file's patch as lines, and those as the rows of a unified or a side-by-side diff.

export type Side = "before" | "after";
export type Layout = "unified" | "split";

export interface Line {
  kind: "same" | "added" | "removed";
  text: string;
  before?: number;
  after?: number;
  /** The line that this one replaces, or is replaced by. */
  pair?: Line;
  lacksNewline?: boolean;
}

export interface Hunk {
  /** The numbers of its first line. */
  before: number;
  after: number;
  /** Git's line that begins with @@. */
  heading: string;
  lines: Line[];
}

/** One line, or a left and a right one. */
export type Row = (Line | undefined)[];

function pairUp(lines: Line[]): void {
  let removed: Line[] = [];
  let next = 0;
  for (const line of lines) {
    if (line.kind === "same" || (line.kind === "removed" && next > 0)) [removed, next] = [[], 0];
    if (line.kind === "removed") removed.push(line);
    const pair = line.kind === "added" && removed[next++];
    if (pair) [line.pair, pair.pair] = [pair, line];
  }
}

export function parsePatch(patch: string): Hunk[] {
  const hunks: Hunk[] = [];
  let [before, after] = [0, 0];
  for (const raw of patch.split("\n")) {
    const range = raw[0] === "@" && /^@@ -(\d+)(,0)?\S* \+(\d+)(,0)?/.exec(raw);
    if (range) {
      // For an empty range, git gives the line in front of it.
      [before, after] = [Number(range[1]) + (range[2] ? 1 : 0), Number(range[3]) + (range[4] ? 1 : 0)];
      hunks.push({ before, after, heading: raw, lines: [] });
    }
    const lines = hunks.at(-1)?.lines ?? [];
    const text = raw.slice(1);
    if (raw[0] === " ") lines.push({ kind: "same", text, before: before++, after: after++ });
    if (raw[0] === "+") lines.push({ kind: "added", text, after: after++ });
    if (raw[0] === "-") lines.push({ kind: "removed", text, before: before++ });
    const last = lines.at(-1);
    if (raw[0] === "\\" && last) last.lacksNewline = true;
  }
  for (const { lines } of hunks) pairUp(lines);
  return hunks;
}

export function rowsOf(lines: Line[], layout: Layout): Row[] {
  if (layout === "unified") return lines.map((line) => [line]);
  return lines.flatMap((line): Row[] => {
    if (line.kind === "same") return [[line, line]];
    if (line.kind === "removed") return [[line, line.pair]];
    return line.pair ? [] : [[undefined, line]];
  });
}

/** Where a comment on the line belongs. An unchanged line counts as a line of the new file. */
export function placeOf({ before, after }: Line): { side: Side; line: number } {
  return after === undefined ? { side: "before", line: before as number } : { side: "after", line: after };
}

/** The unchanged lines in front of a hunk, or behind the last one, by their numbers in the new file. */
export interface Gap {
  first: number;
  /** Absent behind the last hunk. */
  last?: number;
  /** What to add for a line's number in the old file. */
  shift: number;
}

const contextLines = 3;

/** One for each hunk, and one more for the end. Undefined where no line is hidden. */
export function gapsOf(hunks: Hunk[]): (Gap | undefined)[] {
  let next = { before: 1, after: 1 };
  const gaps = hunks.map(({ before, after, lines }) => {
    const gap = after > next.after ? { first: next.after, last: after - 1, shift: before - after } : undefined;
    const without = (kind: Line["kind"]) => lines.filter((line) => line.kind !== kind).length;
    next = { before: before + without("added"), after: after + without("removed") };
    return gap;
  });
  const tail = hunks.at(-1)?.lines.slice(-contextLines) ?? [];
  const mayGoOn = tail.filter(({ kind, lacksNewline }) => kind === "same" && !lacksNewline).length === contextLines;
  return [...gaps, mayGoOn ? { first: next.after, shift: next.before - next.after } : undefined];
}

export function linesIn({ first, last, shift }: Gap, text: string): Line[] {
  return text
    .replace(/\n$/, "")
    .split("\n")
    .slice(first - 1, last)
    .map((text, index) => ({ kind: "same", text, before: first + index + shift, after: first + index }));
}
