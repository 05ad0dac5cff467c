import { diffArrays } from "diff";

/** A hunk between the lines around it, with the answers that are expected for it. */
export interface Gap {
  /** What stood there, to line the result up by. */
  content: string[];
  expected: string[][];
}

export interface Region {
  start: number;
  end: number;
}

/** A diff takes time by the square of this. Beyond it the file was written anew, and no hunk can be found in it. */
const mostEdits = 1500;
const contextLines = 3;

/**
 * Where each hunk's answer stands in `result`. Expected answers are tried first, since a diff is free to pair a
 * closing brace after the hunk with one inside it. Undefined where it cannot be told.
 */
export function regionsIn(result: string[], around: string[][], gaps: Gap[]): (Region | undefined)[] {
  const standsAt = (at: number, run: string[]) => run.every((line, i) => result[at + i] === line);
  let diffed: Region[] | undefined;
  const byDiff = (index: number) => {
    diffed ??= alignByDiff(result, around, gaps);
    return diffed[index];
  };

  let done = 0;
  return gaps.map(({ expected }, index) => {
    const [before = [], after = []] = around.slice(index, index + 2);
    const start = standsAt(done, before) ? done + before.length : byDiff(index)?.start;
    if (start === undefined || start < done) return undefined;
    const ends = expected
      .filter((answer) => standsAt(start, answer))
      .map((answer) => start + answer.length)
      .sort((a, b) => b - a);
    const isLast = index === gaps.length - 1;
    const end =
      ends.find((at) => standsAt(at, after) && (!isLast || at + after.length === result.length)) ??
      ends.find((at) => after.length > contextLines && standsAt(at, after.slice(0, contextLines))) ??
      byDiff(index)?.end;
    if (end === undefined) return undefined;
    done = Math.max(start, end);
    return { start, end: done };
  });
}

/** Each region runs from the last line before its hunk that is still there to the first such line after it. */
function alignByDiff(result: string[], around: string[][], gaps: Gap[]): Region[] {
  const old = around.flatMap((lines, index) => [
    ...lines.map((line) => ({ line, stretch: index })),
    ...(gaps[index]?.content ?? []).map((line) => ({ line, stretch: undefined })),
  ]);
  const changes = diffArrays(
    old.map(({ line }) => line),
    result,
    { maxEditLength: mostEdits },
  );
  if (!changes) return [];
  const kept: { stretch: number; at: number }[] = [];
  let [from, to] = [0, 0];
  for (const { added, removed, count } of changes) {
    for (let i = 0; i < count && !added && !removed; i++) {
      const stretch = old[from + i]?.stretch;
      if (stretch !== undefined) kept.push({ stretch, at: to + i });
    }
    if (!added) from += count;
    if (!removed) to += count;
  }
  return gaps.map((_, index) => ({
    start: (kept.findLast(({ stretch }) => stretch <= index)?.at ?? -1) + 1,
    end: kept.find(({ stretch }) => stretch > index)?.at ?? result.length,
  }));
}
