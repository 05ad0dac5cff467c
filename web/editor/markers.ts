// The server has the last word, with the same rule in `src/app/resolve/editor/leftovers.ts`.

import type { ConflictFile } from "../../src/api/page-types.js";

const middle = "=======";
export const markerLike = /^([<>|]{7,}( .*)?|={7})$/;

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
