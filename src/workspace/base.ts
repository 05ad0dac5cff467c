import type { Git } from "../git/git.js";
import { mergeTrees } from "../git/merge-tree.js";
import { changesBetween, isAncestor, mergeBase } from "../git/objects.js";
import type { Snapshot } from "./snapshot.js";

/** Whether the snapshot contains the target's changes between two commits. */
async function containsTargetChanges(git: Git, snapshot: Snapshot, base: string, newer: string): Promise<boolean> {
  const merge = await mergeTrees(git, base, snapshot.tree, `${newer}^{tree}`);
  if (merge.clean) return merge.tree === snapshot.tree;
  // A conflict proves nothing: the agent may have edited either the new lines or the old ones.
  const conflicted = new Set(merge.stages.map(({ path }) => path));
  const [missing, landed, differing] = await Promise.all([
    changesBetween(git, snapshot.tree, merge.tree),
    changesBetween(git, base, newer),
    changesBetween(git, newer, snapshot.tree),
  ]);
  const differs = new Set(differing.map(({ path }) => path));
  return missing.every(({ path }) => conflicted.has(path)) && landed.some(({ path }) => !differs.has(path));
}

/**
 * The commit that the agent's files are based on now: a later commit of the target, if the agent merged or rebased.
 * Ancestry alone is not enough. After `git reset --soft main` the files are still the old ones, and moving the base
 * there would revert what landed. If unsure, the base stays. That can cause a conflict, but never a revert.
 *
 * `workspace` is git in the workspace, and `git` is git in the user's checkout.
 */
export async function effectiveBase(
  git: Git,
  workspace: Git,
  snapshot: Snapshot,
  base: string,
  tip: string,
): Promise<string> {
  if (tip === base) return base;
  const reflog = await workspace.line(["log", "--walk-reflogs", "--format=%H %gs", "HEAD", "--"], { exits: [0, 128] });
  const steps = reflog
    .split("\n")
    .filter(Boolean)
    .map((line) => ({ head: line.split(" ")[0] ?? "", action: line.slice(line.indexOf(" ") + 1) }));
  if (steps.length === 0 && snapshot.head === base) return base;

  const movesFiles = /^(commit|merge|pull|rebase|cherry-pick|revert|am)\b(?!.*'ours' strategy)/;
  const isPlain =
    steps.length > 0 &&
    steps.every(({ head, action }, i) => movesFiles.test(action) || head === (steps[i + 1]?.head ?? base));
  const heads = isPlain ? [snapshot.head] : [snapshot.head, ...steps.map(({ head }) => head).slice(0, 50)];
  const tried = new Set([base]);
  for (const head of new Set(heads)) {
    const shared = await mergeBase(git, head, tip);
    if (!shared || tried.has(shared)) continue;
    tried.add(shared);
    if (await isAncestor(git, shared, base)) continue;
    if (isPlain || (await containsTargetChanges(git, snapshot, base, shared))) return shared;
  }
  return base;
}
