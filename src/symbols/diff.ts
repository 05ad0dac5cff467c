import { diffArrays } from "diff";

/** A range of indexes that includes `from` and excludes `to`. */
export interface Range {
  from: number;
  to: number;
}

export interface Hunk {
  before: Range;
  after: Range;
}

/** The diff takes quadratic time in the number of edits. Above this limit, the change is treated as one hunk. */
const MAX_EDITS = 4000;

/** The hunks in which two lists differ. A hunk that could be in several positions gets the last one. */
export function diff(before: string[], after: string[]): Hunk[] {
  const [removed, added] = markChanges(before, after);
  slide(before, removed);
  slide(after, added);
  const hunks: Hunk[] = [];
  for (let b = 0, a = 0; b < before.length || a < after.length; b++, a++) {
    if (!removed[b] && !added[a]) continue;
    const [fromB, fromA] = [b, a];
    while (removed[b]) b++;
    while (added[a]) a++;
    hunks.push({ before: { from: fromB, to: b }, after: { from: fromA, to: a } });
  }
  return hunks;
}

export function within<T>(items: T[], range: Range): T[] {
  return items.slice(range.from, range.to);
}

function markChanges(before: string[], after: string[]): [boolean[], boolean[]] {
  const removed = before.map(() => true);
  const added = after.map(() => true);
  // An item that is in only one list cannot match, so leave it out to make the diff faster.
  const [left, right] = [sharedIndexes(before, after), sharedIndexes(after, before)];
  const changes = diffArrays(left, right, {
    comparator: (b, a) => before[b] === after[a],
    maxEditLength: MAX_EDITS,
  });
  let [b, a] = [0, 0];
  for (const change of changes ?? []) {
    if (!change.added && !change.removed) {
      for (const index of left.slice(b, b + change.count)) removed[index] = false;
      for (const index of right.slice(a, a + change.count)) added[index] = false;
    }
    if (!change.added) b += change.count;
    if (!change.removed) a += change.count;
  }
  return [removed, added];
}

function sharedIndexes(items: string[], other: string[]): number[] {
  const known = new Set(other);
  return items.flatMap((item, index) => (known.has(item) ? [index] : []));
}

/** Slides each run of changes up and then down over equal items, and joins the runs that touch. */
function slide(items: string[], changed: boolean[]): void {
  for (let from = 0; from < items.length; from++) {
    if (!changed[from]) continue;
    let to = from;
    while (changed[to]) to++;
    while (from > 0 && items[from - 1] === items[to - 1]) {
      changed[--from] = true;
      changed[--to] = false;
      while (changed[from - 1]) from--;
    }
    while (to < items.length && items[from] === items[to]) {
      changed[from++] = false;
      changed[to++] = true;
      while (changed[to]) to++;
    }
    from = to;
  }
}
