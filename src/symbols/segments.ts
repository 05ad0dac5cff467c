import type { ClassifiedLine, ClassifiedLines } from "./classify.js";
import { diff } from "./diff.js";
import { lineKey } from "./parts.js";

/** The old and new lines between two fixed lines that did not change. */
export interface Segment extends ClassifiedLines {
  /** The unchanged line after the segment, from the new file. Undefined at the end of the file. */
  anchor: ClassifiedLine | undefined;
}

/**
 * Splits both versions at the fixed lines that they share. Free lines are not matched, so rewriting or moving them
 * cannot make a fixed line look changed.
 */
export function splitIntoSegments(file: ClassifiedLines): Segment[] {
  const isFixed = (line: ClassifiedLine) => line.state === "fixed";
  // An unchanged line can get a new owner: a comment when a declaration is added below it, or a frame when its member
  // is renamed. A second pass matches such lines by their text alone.
  const canChangeOwner = (line: ClassifiedLine) =>
    line.parts.every((part) =>
      line.comment ? part.role !== "symbol" || part.members.length > 0 : part.role === "frame",
    );
  const mayHaveChangedOwner = (line: ClassifiedLine) =>
    isFixed(line) ? canChangeOwner(line) : line.state === "free" && (line.comment || canChangeOwner(line));

  return splitAtMatches({ ...file, anchor: undefined }, isFixed, lineKey).flatMap((segment) =>
    segment.before.some(isFixed) || segment.after.some(isFixed)
      ? splitAtMatches(segment, mayHaveChangedOwner, (line) => line.text)
      : [segment],
  );
}

/** The lines of a segment that changed although the claim does not allow it. */
export function violations({ before, after }: Segment): ClassifiedLine[] {
  const lines = (state: ClassifiedLine["state"], side: ClassifiedLine[]) => side.filter((line) => line.state === state);
  const fixed = lines("fixed", [...before, ...after]);
  if (fixed.length > 0) return fixed;
  if (textOf(before) === textOf(after) || textOf(lines("free", before)) !== textOf(lines("free", after))) return [];
  return diff(before.map(lineKey), after.map(lineKey)).flatMap((hunk) => [
    ...lines("gap", before.slice(hunk.before.from, hunk.before.to)),
    ...lines("gap", after.slice(hunk.after.from, hunk.after.to)),
  ]);
}

function splitAtMatches(
  whole: Segment,
  isCandidate: (line: ClassifiedLine) => boolean,
  key: (line: ClassifiedLine) => string,
): Segment[] {
  const candidates = (side: ClassifiedLine[]) => [...side.entries()].filter(([, line]) => isCandidate(line));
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
  const pieces = right.map(([nextA, anchor], index): Segment => {
    const nextB = left[index]?.[0] ?? b;
    const piece = { before: whole.before.slice(b, nextB), after: whole.after.slice(a, nextA), anchor };
    [b, a] = [nextB + 1, nextA + 1];
    return piece;
  });
  return [...pieces, { before: whole.before.slice(b), after: whole.after.slice(a), anchor: whole.anchor }];
}

function textOf(lines: ClassifiedLine[]): string {
  return lines.map((line) => line.text).join("");
}
