// Compares what a task changed with the files of the target, for when the commit messages do not tell.

import type { Git } from "../../../git/git.js";
import { mergeTrees } from "../../../git/merge-tree.js";
import { type Change, type Commit, changesBetween, lookUp } from "../../../git/objects.js";
import { readTextBlob } from "../../../git/text.js";
import { landedCommits, type Task } from "../../../model/task.js";
import { mayWrite } from "../../../scope/judge.js";
import type { PathRules } from "../../../scope/region.js";
import { readLog } from "./log.js";

/** A sample of this many files stands for a larger change. */
const maxFilesRead = 20;

/**
 * Returns commits that hold a task's change and nothing else, oldest first: those that it landed as, else its proposal,
 * else the `rewritten` commits that replaced them. Empty if there are none.
 */
export async function ownCommits(git: Git, rules: PathRules, task: Task, rewritten: string[]): Promise<string[]> {
  const landed = landedCommits(task);
  const proposed = landed.length === 1 && task.land !== "pr" && task.proposal ? [task.proposal.commit] : [];
  for (const commits of [landed, proposed]) {
    const parents = await lookUp(
      git,
      commits.map((commit) => `${commit}^^{tree}`),
    );
    if (commits.length > 0 && parents.every(Boolean)) return commits;
  }
  // Other work may have been squashed into a rewritten commit.
  for (const commit of rewritten) {
    const [[entry], [parent]] = await Promise.all([readLog(git, ["-1", commit]), lookUp(git, [`${commit}^`])]);
    if (!parent || entry?.tasks.some((id) => id !== task.id)) return [];
    const changes = await changesBetween(git, parent.id, commit);
    if (!changes.every(({ path }) => mayWrite(task.scope, path, rules))) return [];
  }
  return rewritten;
}

/** Returns each path that the commits change, from before the first of them to after the last. */
export async function netChanges(git: Git, commits: string[]): Promise<Change[]> {
  const byPath = new Map<string, Change>();
  for (const commit of commits) {
    for (const change of await changesBetween(git, `${commit}^`, commit))
      byPath.set(change.path, { ...change, before: (byPath.get(change.path) ?? change).before });
  }
  return [...byPath.values()].filter(({ before, after }) => before?.id !== after?.id);
}

/** Whether the target has all the files as they were `before` the changes, or `after` them. */
export async function sideOf(git: Git, tip: Commit, changes: Change[]): Promise<"before" | "after" | undefined> {
  const now = await lookUp(
    git,
    changes.map(({ path }) => `${tip.tree}:${path}`),
  );
  return (["after", "before"] as const).find((side) => changes.every((it, index) => it[side]?.id === now[index]?.id));
}

/** Whether reverting each of the commits would leave the target as it is. */
export async function hasNothingToRevert(git: Git, tip: Commit, commits: string[]): Promise<boolean> {
  for (const commit of commits) {
    const merge = await mergeTrees(git, commit, `${commit}^^{tree}`, tip.tree);
    if (!merge.clean || merge.tree !== tip.tree) return false;
  }
  return true;
}

/** Whether the target has most of the lines that were added or, if none were, lacks most of those that were removed. */
export async function hasMostLines(git: Git, tip: Commit, changes: Change[]): Promise<boolean> {
  const [added, removed]: [boolean[][], boolean[][]] = [[], []];
  for (const { path, before, after } of changes.slice(0, maxFilesRead)) {
    const linesOf = async (name?: string) => new Set(((name && (await readTextBlob(git, name))) || "").split("\n"));
    const [old, changed, now] = await Promise.all([
      linesOf(before?.id),
      linesOf(after?.id),
      linesOf(`${tip.tree}:${path}`),
    ]);
    added.push([...changed].filter((line) => line.trim() && !old.has(line)).map((line) => now.has(line)));
    removed.push([...old].filter((line) => line.trim() && !changed.has(line)).map((line) => !now.has(line)));
  }
  const signs = added.flat().length > 0 ? added.flat() : removed.flat();
  return signs.filter(Boolean).length * 2 > signs.length;
}
