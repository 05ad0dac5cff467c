// Tells a block's middle marker from the underline of a heading. `web/editor/markers.ts` has the same rule, for the page.

import { isProse } from "../../../conflicts/worktree/markers.js";
import type { ConflictFile, Underlines } from "../../../model/editor.js";

const middle = "=======";
export const markerLike = /^([<>|]{7,}( .*)?|={7})$/;

interface Hunk {
  current: string[];
  incoming: string[];
}

/** `around` has the lines before, between and after the hunks. */
export function underlinesOf(path: string, hunks: Hunk[], around: string[][]): Underlines {
  const [above, below] = [[] as string[], [] as string[]];
  const own = (lines: string[], before = "") =>
    lines.flatMap((line, index) => (line === middle ? [lines[index - 1] ?? before] : []));
  const titles = own(around[0] ?? []);
  for (const [index, { current, incoming }] of hunks.entries()) {
    const [before = "", after = []] = [around[index]?.at(-1), around[index + 1]];
    above.push(before, ...current.slice(-1));
    below.push(...[...incoming, ...after].slice(0, 1).filter((line) => line.trim()));
    // A heading's title may be in the block, and its underline behind it.
    const ends = after[0] === middle ? [current.at(-1) ?? before, incoming.at(-1) ?? before] : [];
    titles.push(
      ...own(current, before),
      ...own(incoming, before),
      ...ends,
      ...own(after).slice(ends.length > 0 ? 1 : 0),
    );
  }
  return { isProse: isProse(path), titles, above, below };
}

/** The numbers of the lines that are markers, and must go. */
export function leftoverMarkers(
  { ownMarkers, underlines }: Pick<ConflictFile, "ownMarkers" | "underlines">,
  lines: string[],
): number[] {
  const [own, titles] = [[...ownMarkers], [...underlines.titles]];
  const take = (from: string[], line: string) => from.includes(line) && from.splice(from.indexOf(line), 1).length > 0;
  const mayStay = (line: string, above = "", below = "") => {
    if (line !== middle) return take(own, line);
    if (take(titles, above)) return take(own, line) || underlines.isProse;
    const isAtSeam =
      underlines.above.includes(above) || (underlines.below.includes(below) && above.length !== line.length);
    if (isAtSeam || markerLike.test(above)) return false;
    return (underlines.isProse && above.trim() !== "") || take(own, line);
  };
  return lines.flatMap((line, at) =>
    markerLike.test(line) && !mayStay(line, lines[at - 1], lines[at + 1]) ? [at + 1] : [],
  );
}
