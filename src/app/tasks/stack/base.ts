// What a task's work goes on top of: its target, with the proposals of its parents merged in.

import { hasCode } from "../../../base/errors.js";
import { mergeProposal } from "../../../conflicts/worktree/merge.js";
import type { Context } from "../../../context/context.js";
import type { Git } from "../../../git/git.js";
import { mergeCommits } from "../../../git/merge-tree.js";
import { type Commit, changesBetween, isAncestor, privateCommit, resolveCommit } from "../../../git/objects.js";
import { fetchPublished, notPublished } from "../../../landing/proposals.js";
import { quoted } from "../../../model/describe/task.js";
import { isFrozen, type Parent } from "../../../model/stack/facts.js";
import { parentsIn, withAncestors } from "../../../model/stack/family.js";
import { offeredBy, topOf } from "../../../model/stack/pulls.js";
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
  const lent = isFrozen(task) ? offeredBy(task) : task.lent;
  if (!lent) throw new Error(`${task.id} has no proposal to build on.`);
  return lent;
}

export async function fetchLent(ctx: Context<"repo" | "settings" | "caller">, task: Task): Promise<void> {
  if (task.review) {
    if (!(await resolveCommit(ctx.repo.git, task.review.head))) await tipFor(ctx, task);
  } else if (!(await fetchPublished(ctx, task.id, lentProposal(task).commit))) throw notPublished(task);
}

/** In a team, a proposal leaves the remote when its task ends. If `work` misses one for that reason, it runs again. */
export async function withOpenTasks<T>({ repo }: Context<"repo">, work: (open: Task[]) => Promise<T>): Promise<T> {
  for (let open = await repo.store.openTasks(); ; ) {
    try {
      return await work(open);
    } catch (error) {
      if (!hasCode(error, "no-proposal")) throw error;
      const now = await repo.store.openTasks();
      if (open.every(({ id }) => now.some((task) => task.id === id))) throw error;
      open = now;
    }
  }
}

/** A branch as it would reach the target, or undefined if the two conflict. */
export async function mergedWithTarget(git: Git, head: Commit, tip: Commit): Promise<Commit | undefined> {
  if (await isAncestor(git, tip.commit, head.commit)) return head;
  const { clean, tree } = await mergeCommits(git, head.commit, tip.commit);
  const message = "The target, with work that has not landed";
  return clean
    ? { commit: await privateCommit(git, tree, [head.commit, tip.commit], message, { isTimeless: true }), tree }
    : undefined;
}

/** The branch on the forge counts, since people may have added to it. */
async function withPullRequests(ctx: Context, tip: Commit, parents: Task[], open: Task[]): Promise<Commit | undefined> {
  const top = topOf(parents, open);
  if (!top) return tip;
  return top.review && !top.isBranchVoid ? mergedWithTarget(ctx.repo.git, await tipFor(ctx, top), tip) : undefined;
}

async function withProposals(ctx: Context, tip: Commit, parents: Task[], open: Task[]): Promise<Commit | undefined> {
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
  return onto;
}

/** Returns undefined if the proposals do not merge. `open` must have been read before `tip`, or landed work may be missed. */
export async function stackOn(ctx: Context, tip: Commit, parents: Task[], open: Task[]): Promise<Base | undefined> {
  const onto = await (parents[0]?.land === "pr" ? withPullRequests : withProposals)(ctx, tip, parents, open);
  if (!onto) return undefined;
  const changes = onto === tip ? [] : await changesBetween(ctx.repo.git, tip.commit, onto.commit);
  return {
    ...onto,
    tip,
    changed: changes.map(({ path }) => path),
    parents: parents.map((parent) => ({ task: parent.id, commit: lentProposal(parent).commit })),
  };
}

/** The base that a task would get now. It is undefined if the work of its parents no longer merges with the target. */
export async function currentBase(ctx: Context, task: Task): Promise<{ tip: Commit; base?: Base }> {
  if (task.review && task.parents) {
    // Its own branch has the work of its parents. Like its first base, this has the newer work of the target too.
    const tip = await tipFor(ctx, task);
    const onto = await mergedWithTarget(ctx.repo.git, tip, await tipFor(ctx, { ...task, review: undefined }));
    return { tip, base: { ...(onto ?? tip), tip, changed: [], parents: task.parents } };
  }
  const among = async (open: Task[]) => {
    const tip = await tipFor(ctx, task);
    return { tip, base: await stackOn(ctx, tip, parentsIn(task, open), open) };
  };
  return task.parents?.length ? withOpenTasks(ctx, among) : among([]);
}
