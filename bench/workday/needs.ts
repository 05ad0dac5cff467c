// Finds the earlier changes to a file that a real change cannot do without.

/** The text before and after a change. It is undefined where the file does not exist, or is not text. */
export interface Edit {
  task: number;
  before: string | undefined;
  after: string | undefined;
}

export interface Need {
  task: number;
  /** False if the texts merge, but the change would then be outside its symbols. */
  collides: boolean;
}

/** A three-way merge. Returns undefined for a conflict. */
export type MergeText = (current: string, base: string, other: string) => string | undefined;

/**
 * Takes the earlier edits out from under `edit`, the newest first. Those that cannot be taken out are needed.
 * `needsOf` gives all that a task needs, directly or not.
 */
export async function neededEdits(
  edit: Edit,
  earlier: Edit[],
  tools: {
    merge: MergeText;
    needsOf: (task: number) => number[];
    staysInScope: (before: string, after: string) => Promise<boolean>;
  },
): Promise<Need[]> {
  const { merge } = tools;
  const needs: Need[] = [];
  const implied = new Set<number>();
  let { before, after } = edit;
  for (const other of earlier.toReversed()) {
    if (implied.has(other.task)) continue;
    const undo = (text?: string) =>
      text === undefined || other.before === undefined || other.after === undefined
        ? undefined
        : merge(text, other.after, other.before);
    const [olderBefore, olderAfter] = [undo(before), undo(after)];
    const commutes =
      olderBefore !== undefined &&
      olderAfter !== undefined &&
      olderBefore !== olderAfter &&
      merge(olderBefore, edit.before ?? "", edit.after ?? "") === olderAfter &&
      merge(before ?? "", olderBefore, olderAfter) === after;
    if (commutes && (await tools.staysInScope(olderBefore, olderAfter))) {
      [before, after] = [olderBefore, olderAfter];
      continue;
    }
    needs.push({ task: other.task, collides: !commutes });
    for (const task of tools.needsOf(other.task)) implied.add(task);
  }
  return needs;
}
