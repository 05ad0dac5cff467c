import type { Git } from "../git/git.js";
import { mergeCommits, mergeTrees } from "../git/merge-tree.js";
import { changesBetween, editTree, entryAt, isAncestor, mergeBase, privateCommit } from "../git/objects.js";
import { allPresent } from "./own/lines.js";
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

/** Of a task whose base may have the proposals of other tasks. */
export interface Stacked {
  hasOpenParents: boolean;
}

/**
 * A newer commit of the target, with what `base` has of its parents' work. Measured from the target alone, that work would
 * count as the child's. The same inputs give the same commit, so that the work keeps its version.
 */
async function withParentsWork(git: Git, base: string, newer: string, stacked: Stacked): Promise<string | undefined> {
  if (await isAncestor(git, base, newer)) return newer;
  const { clean, tree, stages } = await mergeCommits(git, base, newer);
  // The agent has resolved a conflict that is a parent's, and its own lines cannot be told from that.
  if (!clean && stacked.hasOpenParents) return undefined;
  const paths = [...new Set(stages.map(({ path }) => path))];
  const edits = await Promise.all(paths.map(async (path) => ({ path, entry: await entryAt(git, newer, path) })));
  const merged = clean ? tree : await editTree(git, tree, edits);
  if (merged === (await git.line(["rev-parse", `${newer}^{tree}`]))) return newer;
  return privateCommit(git, merged, [newer, base], "The target, with work that has not landed", { isTimeless: true });
}

/**
 * The commit of the target to which the agent took its files, as with `git reset --hard main`, if they then lost all of
 * the parents' work. Measured from `base`, the task would revert that work.
 */
async function baseWithoutParents(git: Git, snapshot: Snapshot, base: string, tip: string) {
  if (await isAncestor(git, base, snapshot.head)) return undefined;
  const [fork, shared] = await Promise.all([mergeBase(git, base, tip), mergeBase(git, snapshot.head, tip)]);
  if (!fork || !shared) return undefined;
  const unlanded = await changesBetween(git, fork, base);
  if (unlanded.length === 0 || !(await allPresent(git, snapshot.tree, unlanded, ["none"]))) return undefined;
  const isNewer = !(await isAncestor(git, shared, fork));
  return isNewer && (await containsTargetChanges(git, snapshot, fork, shared)) ? shared : fork;
}

/**
 * The older commit to which the agent took its files, as with `git checkout main` while that branch was behind the
 * remote's. Measured from `base`, the task would revert all that has landed since.
 */
async function olderBase(git: Git, snapshot: Snapshot, base: string, tip: string) {
  const shared = await mergeBase(git, snapshot.head, tip);
  if (!shared || shared === base || !(await isAncestor(git, shared, base))) return undefined;
  const landed = await changesBetween(git, shared, base);
  return (await allPresent(git, snapshot.tree, landed, ["none", "some"])) ? shared : undefined;
}

/**
 * The commit that the agent's files are based on now: a later commit of the target, if the agent merged or rebased.
 * Ancestry alone is not enough. After `git reset --soft main` the files are still the old ones, and moving the base
 * there would revert what landed. If unsure, the base stays. That can cause a conflict, but never a revert.
 *
 * `workspace` is git in the workspace, and `git` is git in the user's checkout. With `target`, the base also goes back if
 * the agent went to that branch by its name. A reset to an older commit by its id is a revert that the agent meant.
 */
export async function effectiveBase(
  git: Git,
  workspace: Git,
  snapshot: Snapshot,
  base: string,
  tip: string,
  { stacked, target }: { stacked?: Stacked; target?: string } = {},
): Promise<string> {
  if (tip === base && !target) return base;
  const reflog = await workspace.line(["log", "--walk-reflogs", "--format=%H %gs", "HEAD", "--"], { exits: [0, 128] });
  const steps = reflog
    .split("\n")
    .filter(Boolean)
    .map((line) => ({ head: line.split(" ")[0] ?? "", action: line.slice(line.indexOf(" ") + 1) }));
  if (steps.length === 0 && snapshot.head === base) return base;
  const wentToTarget = steps.some(
    ({ action }) => /^(checkout|reset|rebase)/.test(action) && [" ", "/"].some((it) => action.endsWith(it + target)),
  );
  const older = target && wentToTarget && (await olderBase(git, snapshot, base, tip));
  if (older || tip === base) return older || base;

  const movesFiles = /^(commit|merge|pull|rebase|cherry-pick|revert|am)\b(?!.*'ours' strategy)/;
  const isPlain =
    steps.length > 0 &&
    steps.every(({ head, action }, i) => movesFiles.test(action) || head === (steps[i + 1]?.head ?? base));
  const heads = isPlain ? [snapshot.head] : [snapshot.head, ...steps.map(({ head }) => head).slice(0, 50)];
  const bare = stacked && (await baseWithoutParents(git, snapshot, base, tip));
  if (bare) return bare;
  const tried = new Set([base]);
  for (const head of new Set(heads)) {
    const shared = await mergeBase(git, head, tip);
    if (!shared || tried.has(shared)) continue;
    tried.add(shared);
    if (await isAncestor(git, shared, base)) continue;
    const newer = stacked ? await withParentsWork(git, base, shared, stacked) : shared;
    if (newer && (isPlain || (await containsTargetChanges(git, snapshot, base, newer)))) return newer;
  }
  return base;
}
