import type { Git } from "../../git/git.js";
import type { Layout } from "./layout.js";
import { conflictPaths, linesOf, type Versions, versionsOf } from "./versions.js";

export interface Hunk {
  path: string;
  /** The hunk's number in its file, starting at 1. */
  number: number;
  /** The line of the hunk's first marker in the provisional file, starting at 1. */
  line: number;
  /** The lines of each version, without line breaks. */
  current: string[];
  base: string[];
  incoming: string[];
}

/** A provisional file: `around[0]`, `hunks[0]`, `around[1]` and so on, ending in the last of `around`. */
export interface MarkedFile {
  hunks: Hunk[];
  around: string[][];
}

// Only the label distinguishes this merge's markers from committed markers and those of a criss-cross merge base.
const opening = /^(<+) (ambit\/\S+\/)current(:.*)?$/s;

export async function hunksOf(git: Git, layout: Layout): Promise<Hunk[]> {
  const files = await versionsOf(git, layout, conflictPaths(layout), layout.provisional);
  return files.flatMap((file) => splitAtMarkers(file).hunks);
}

export function splitAtMarkers(file: Versions): MarkedFile {
  const lines = linesOf(file.provisional);
  const marked: MarkedFile = { hunks: [], around: [] };
  let done = 0;
  for (let start = 0; start < lines.length; start++) {
    const [, marker, owner] = opening.exec(lines[start] as string) ?? [];
    if (!marker) continue;
    const closing = `${">".repeat(marker.length)} ${owner}incoming`;
    let end = start;
    while (end < lines.length && !lines[end]?.startsWith(closing)) end++;
    const parts = end < lines.length ? splitHunk(file, lines, start, end, marker.length) : undefined;
    if (!parts) continue;
    marked.around.push(lines.slice(done, start));
    marked.hunks.push({ path: file.path, number: marked.hunks.length + 1, line: start + 1, ...parts });
    [start, done] = [end, end + 1];
  }
  marked.around.push(lines.slice(done));
  return marked;
}

/**
 * Splits a hunk into its three versions. A heading's underline can look like the middle marker, so this chooses the
 * split whose parts really occur in the three versions of the file.
 */
function splitHunk(file: Versions, lines: string[], start: number, end: number, size: number) {
  const inside = lines.slice(start + 1, end);
  const where = (matches: (line: string) => boolean) => inside.flatMap((line, at) => (matches(line) ? [at] : []));
  const bars = where((line) => line.startsWith(`${"|".repeat(size)} `));
  const splits = where((line) => line === "=".repeat(size)).flatMap((middle) =>
    // A merge driver may leave the base out.
    (bars.length > 0 ? bars.filter((bar) => bar < middle) : [middle]).map((bar) => ({
      current: inside.slice(0, bar),
      base: inside.slice(bar + 1, middle),
      incoming: inside.slice(middle + 1),
    })),
  );
  if (splits.length < 2) return splits[0];

  const [before, after] = [lines.slice(Math.max(start - 1, 0), start), lines.slice(end + 1, end + 2)];
  const framed = (run: string[]) => `\n${run.map((line) => `${line}\n`).join("")}`;
  const scores = splits.map(() => 0);
  for (const version of ["current", "base", "incoming"] as const) {
    const text = framed(linesOf(file[version]));
    splits.forEach((split, at) => {
      const runs = [split[version], [...before, ...split[version], ...after]];
      scores[at] = (scores[at] ?? 0) + runs.filter((run) => text.includes(framed(run))).length;
    });
  }
  return splits[scores.indexOf(Math.max(...scores))];
}
