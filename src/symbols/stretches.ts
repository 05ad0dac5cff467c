import { diff } from "./diff.js";
import { lineKey } from "./parts.js";
import type { Rated, RatedLine } from "./rights.js";

/** The lines between two that had to stay and did. */
export interface Stretch extends Rated {
  /** The line that ends it, as it stands in the new file. Absent at the end of the file. */
  anchor: RatedLine | undefined;
}

/**
 * Cuts both files at the lines that must stay and are in both. Free lines take no part in the match,
 * so however they were rewritten or moved, they cannot make a fixed line look changed.
 */
export function stretches(file: Rated): Stretch[] {
  const isFixed = (line: RatedLine) => line.state === "fixed";
  // A comment joins a new declaration written under it, and a frame outlives a renamed member. Neither has changed.
  const isLoose = (line: RatedLine) =>
    line.parts.every((part) =>
      line.comment ? part.role !== "symbol" || part.members.length > 0 : part.role === "frame",
    );
  const mayHaveDrifted = (line: RatedLine) =>
    isFixed(line) ? isLoose(line) : line.state === "free" && (line.comment || isLoose(line));

  return cut({ ...file, anchor: undefined }, isFixed, lineKey).flatMap((stretch) =>
    stretch.before.some(isFixed) || stretch.after.some(isFixed)
      ? cut(stretch, mayHaveDrifted, (line) => line.text)
      : [stretch],
  );
}

/** The lines of a stretch that the claim does not let change. */
export function offences({ before, after }: Stretch): RatedLine[] {
  const lines = (state: RatedLine["state"], side: RatedLine[]) => side.filter((line) => line.state === state);
  const fixed = lines("fixed", [...before, ...after]);
  if (fixed.length > 0) return fixed;
  if (textOf(before) === textOf(after) || textOf(lines("free", before)) !== textOf(lines("free", after))) return [];
  return diff(before.map(lineKey), after.map(lineKey)).flatMap((hunk) => [
    ...lines("gap", before.slice(hunk.before.from, hunk.before.to)),
    ...lines("gap", after.slice(hunk.after.from, hunk.after.to)),
  ]);
}

function cut(whole: Stretch, takesPart: (line: RatedLine) => boolean, key: (line: RatedLine) => string): Stretch[] {
  const candidates = (side: RatedLine[]) => [...side.entries()].filter(([, line]) => takesPart(line));
  const [left, right] = [candidates(whole.before), candidates(whole.after)];
  const hunks = diff(
    left.map(([, line]) => key(line)),
    right.map(([, line]) => key(line)),
  );
  for (const hunk of hunks.reverse()) {
    left.splice(hunk.before.from, hunk.before.to - hunk.before.from);
    right.splice(hunk.after.from, hunk.after.to - hunk.after.from);
  }
  let [b, a] = [0, 0];
  const pieces = right.map(([nextA, anchor], index): Stretch => {
    const nextB = left[index]?.[0] ?? b;
    const piece = { before: whole.before.slice(b, nextB), after: whole.after.slice(a, nextA), anchor };
    [b, a] = [nextB + 1, nextA + 1];
    return piece;
  });
  return [...pieces, { before: whole.before.slice(b), after: whole.after.slice(a), anchor: whole.anchor }];
}

function textOf(lines: RatedLine[]): string {
  return lines.map((line) => line.text).join("");
}
