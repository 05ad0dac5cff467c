import { diffArrays } from "diff";

/** A hunk between the lines around it, with the answers that are expected for it. */
export interface Gap {
  /** The hunk's original lines, used to align the result. */
  content: string[];
  expected: string[][];
}

export interface Region {
  start: number;
  end: number;
}

/** A diff's time grows with the square of this limit. Above it, the file counts as rewritten and no hunk is located. */
const maxEdits = 1500;
const contextLines = 3;

/**
 * Finds each hunk's answer in `result`. Expected answers are tried first, because a diff may pair a closing brace after
 * the hunk with one inside it. An entry is undefined if the position cannot be determined.
 */
export function regionsIn(result: string[], around: string[][], gaps: Gap[]): (Region | undefined)[] {
  const matchesAt = (at: number, run: string[]) => run.every((line, i) => result[at + i] === line);
  let diffed: Region[] | undefined;
  const byDiff = (index: number) => {
    diffed ??= alignByDiff(result, around, gaps);
    return diffed[index];
  };

  let done = 0;
  return gaps.map(({ expected }, index) => {
    const [before = [], after = []] = around.slice(index, index + 2);
    const start = matchesAt(done, before) ? done + before.length : byDiff(index)?.start;
    if (start === undefined || start < done) return undefined;
    const ends = expected
      .filter((answer) => matchesAt(start, answer))
      .map((answer) => start + answer.length)
      .sort((a, b) => b - a);
    const isLast = index === gaps.length - 1;
    const end =
      ends.find((at) => matchesAt(at, after) && (!isLast || at + after.length === result.length)) ??
      ends.find((at) => after.length > contextLines && matchesAt(at, after.slice(0, contextLines))) ??
      byDiff(index)?.end;
    if (end === undefined) return undefined;
    done = Math.max(start, end);
    return { start, end: done };
  });
}

/** Each region is between the last unchanged line before its hunk and the first unchanged line after it. */
function alignByDiff(result: string[], around: string[][], gaps: Gap[]): Region[] {
  const old = around.flatMap((lines, index) => [
    ...lines.map((line) => ({ line, section: index })),
    ...(gaps[index]?.content ?? []).map((line) => ({ line, section: undefined })),
  ]);
  const changes = diffArrays(
    old.map(({ line }) => line),
    result,
    { maxEditLength: maxEdits },
  );
  if (!changes) return [];
  const kept: { section: number; at: number }[] = [];
  let [from, to] = [0, 0];
  for (const { added, removed, count } of changes) {
    for (let i = 0; i < count && !added && !removed; i++) {
      const section = old[from + i]?.section;
      if (section !== undefined) kept.push({ section, at: to + i });
    }
    if (!added) from += count;
    if (!removed) to += count;
  }
  return gaps.map((_, index) => ({
    start: (kept.findLast(({ section }) => section <= index)?.at ?? -1) + 1,
    end: kept.find(({ section }) => section > index)?.at ?? result.length,
  }));
}
