import type { Git } from "../../git/git.js";
import { type Merge, mergeTrees } from "../../git/merge-tree.js";
import { changesBetween, editTree, entryAt, privateCommit } from "../../git/objects.js";
import { presenceIn } from "./lines.js";

/** Someone else's change, from a commit to a tree or commit. */
export interface Foreign {
  from: string;
  to: string;
}

export interface TakenOut {
  tree: string;
  /** The paths from which something was taken out. */
  paths: string[];
  /** Paths in which the foreign lines are too close to the agent's own to be taken out. They are left as they were. */
  mixed: string[];
}

function conflictedIn({ stages, messages }: Merge): string[] {
  return [...new Set([...stages.map(({ path }) => path), ...messages.flatMap(({ paths }) => paths)])];
}

/** The merged tree, with `side`'s version of each path that has a conflict. */
export async function resolvedAs(git: Git, merge: Merge, side: string): Promise<string> {
  if (merge.clean) return merge.tree;
  const edits = [];
  for (const path of conflictedIn(merge)) edits.push({ path, entry: await entryAt(git, side, path) });
  return editTree(
    git,
    merge.tree,
    edits.filter(({ entry }) => entry?.mode !== "040000"),
  );
}

/** Removes a foreign change from `tree`, which is work on top of `base`. What `base` has of that change stays. */
export async function takeOut(git: Git, base: string, tree: string, { from, to }: Foreign): Promise<TakenOut> {
  const baseTree = `${base}^{tree}`;
  const applied = await mergeTrees(git, from, baseTree, `${to}^{tree}`);
  const withForeign = await privateCommit(git, await resolvedAs(git, applied, base), [], "foreign");
  const reverted = await mergeTrees(git, withForeign, tree, baseTree);
  const result = await resolvedAs(git, reverted, tree);

  const unsure = new Set([...conflictedIn(applied), ...conflictedIn(reverted)]);
  const mixed: string[] = [];
  for (const change of unsure.size > 0 ? await changesBetween(git, from, to) : []) {
    if (!unsure.has(change.path) || (await presenceIn(git, tree, change)) === "none") continue;
    // Lines that the base has as well are not foreign.
    const [inBase, inWork] = await Promise.all([presenceIn(git, base, change), presenceIn(git, tree, change)]);
    if (inBase === "none" || (inBase === "some" && inWork === "all")) mixed.push(change.path);
  }
  const paths = result === tree ? [] : (await changesBetween(git, result, tree)).map(({ path }) => path);
  return { tree: result, paths, mixed };
}
