import type { Repo } from "../../context/repo.js";
import type { Slot } from "../../context/slots.js";
import { type Change, changesBetween, editTree, entryAt, gitlinkMode } from "../../git/objects.js";
import type { ReflogEntry } from "../../git/reflog.js";
import { findConversions } from "./conversions.js";
import { appliedStashes } from "./from-stash.js";
import { type History, mergedBranches, otherTargetCommits, takenFromTarget } from "./from-target.js";
import { isSameEntry } from "./lines.js";
import { isUntouchedSubmodule } from "./not-work.js";
import { type Foreign, takeOut } from "./take-out.js";

/** What an agent took in, and what is therefore not its work. */
export interface TakenIn {
  source: "target" | "stash" | "submodule";
  paths: string[];
  /** Paths in which it cannot be told apart from the agent's own edits. */
  mixed: string[];
}

export interface OwnWork {
  /** The files as they would land. */
  tree: string;
  changes: Change[];
  takenIn: TakenIn[];
  /** The entries of the user's stash that the agent applied. */
  stashes: ReflogEntry[];
  /** The other branches that it merged. They are its work. */
  merged: string[];
}

/** After a merge or a rebase, `git commit -a` records each submodule where it still is, which undoes the newer base. */
async function staleGitlinks(repo: Repo, slot: Slot, recorded: string, changes: Change[]): Promise<Change[]> {
  const stale: Change[] = [];
  for (const change of changes) {
    const { path, after } = change;
    if (after?.mode !== gitlinkMode || !isUntouchedSubmodule(slot, path)) continue;
    if (isSameEntry(after, await entryAt(repo.git, recorded, path))) stale.push(change);
  }
  return stale;
}

/**
 * Takes out of a workspace's files what came from the target or from the user's stash. `history` is absent if the agent
 * cannot have taken in anything from the target.
 */
export async function ownWorkIn(
  repo: Repo,
  slot: Slot,
  found: { base: string; tree: string; changes: Change[] },
  history: History | undefined,
): Promise<OwnWork> {
  const { git } = repo;
  const { base } = found;
  const work: OwnWork = { tree: found.tree, changes: found.changes, takenIn: [], stashes: [], merged: [] };
  const moveTo = async (tree: string) => {
    if (tree !== work.tree) Object.assign(work, { tree, changes: await changesBetween(git, base, tree) });
  };
  const remove = async (source: TakenIn["source"], foreign: Foreign) => {
    const { tree, paths, mixed } = await takeOut(git, base, work.tree, foreign);
    work.takenIn.push({ source, paths, mixed });
    await moveTo(tree);
  };

  if (history && base !== history.recorded) {
    const stale = await staleGitlinks(repo, slot, history.recorded, work.changes);
    const undone = [...stale, ...(await findConversions(slot, work.changes)).untouched];
    const edits = undone.map(({ path, before }) => ({ path, entry: before }));
    if (edits.length > 0) await moveTo(await editTree(git, work.tree, edits));
    work.takenIn.push({ source: "submodule", paths: stale.map(({ path }) => path), mixed: [] });
  }
  if (history && work.changes.length > 0) {
    const others = await otherTargetCommits(repo, history);
    for (const foreign of await takenFromTarget(repo, history, others, work.tree, work.changes))
      await remove("target", foreign);
    if (history.head !== base) work.merged = await mergedBranches(repo, history, others);
  }
  for (const { entry, ...foreign } of await appliedStashes(repo, slot, work.tree, work.changes)) {
    work.stashes.push(entry);
    await remove("stash", foreign);
  }
  return work;
}
