// What a task's work goes on top of: its target, with the proposals of its parents merged in.

import { mergeProposal } from "../../../conflicts/worktree/merge.js";
import type { Context } from "../../../context/context.js";
import { type Commit, changesBetween, privateCommit } from "../../../git/objects.js";
import { fetchPublished, notPublished } from "../../../landing/proposals.js";
import { quoted } from "../../../model/describe/task.js";
import { isFrozen, type Parent } from "../../../model/stack/facts.js";
import { parentsIn, withAncestors } from "../../../model/stack/family.js";
import type { Task } from "../../../model/task.js";
import { tipFor } from "../tip.js";

export interface Base extends Commit {
  /** The target's own commit. The gate is read from it, and never from a parent's work. */
  tip: Commit;
  /** The paths in which it differs from `tip`. */
  changed: string[];
  /** The proposals of the task's parents that it has. */
  parents: Parent[];
}

/** The proposal that others build on. */
export function lentProposal(task: Task): NonNullable<Task["lent"]> {
  const lent = isFrozen(task) ? task.proposal : task.lent;
  if (!lent) throw new Error(`${task.id} has no proposal to build on.`);
  return lent;
}

export async function fetchLent(ctx: Context<"repo" | "settings">, task: Task): Promise<void> {
  if (!(await fetchPublished(ctx, task.id, lentProposal(task).commit))) throw notPublished(task);
}

/** Returns undefined if the proposals do not merge. `open` must have been read before `tip`, or landed work may be missed. */
export async function stackOn(ctx: Context, tip: Commit, parents: Task[], open: Task[]): Promise<Base | undefined> {
  const { git } = ctx.repo;
  let onto = tip;
  for (const task of withAncestors(parents, open)) {
    await fetchLent(ctx, task);
    const lent = lentProposal(task);
    const { clean, tree } = await mergeProposal(ctx, lent, onto);
    if (!clean) return undefined;
    const message = `Work of ${task.id}, which has not landed: ${quoted(task.intent)}`;
    const commit = lent.base === onto.commit ? lent.commit : await privateCommit(git, tree, [onto.commit], message);
    onto = { commit, tree };
  }
  const changes = onto === tip ? [] : await changesBetween(git, tip.commit, onto.commit);
  return {
    ...onto,
    tip,
    changed: changes.map(({ path }) => path),
    parents: parents.map((parent) => ({ task: parent.id, commit: lentProposal(parent).commit })),
  };
}

/** The base that a task would get now. It is undefined if the work of its parents no longer merges with the target. */
export async function currentBase(ctx: Context, task: Task): Promise<{ tip: Commit; base?: Base }> {
  const open = task.parents?.length ? await ctx.repo.store.openTasks() : [];
  const tip = await tipFor(ctx, task);
  return { tip, base: await stackOn(ctx, tip, parentsIn(task, open), open) };
}
