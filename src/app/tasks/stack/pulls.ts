// What the state of a child's pull request means for its task. It only asks and records: `app/sync` moves the branches.

import type { Context } from "../../../context/context.js";
import type { Pull } from "../../../forge/forge.js";
import { inlineCode } from "../../../forge/markdown.js";
import type { Host } from "../../../forge/open.js";
import { branchRef, pullRef } from "../../../forge/remote.js";
import { mergeTrees } from "../../../git/merge-tree.js";
import { isAncestor, resolveCommit } from "../../../git/objects.js";
import { parentIds } from "../../../model/stack/facts.js";
import { ancestorsOf, ontoOf, pushedBy } from "../../../model/stack/pulls.js";
import { hasEnded, isTaskBranch, type Task } from "../../../model/task.js";
import type { OpenPull } from "../../../model/task-state.js";
import { childrenOf } from "../../../store/stacks.js";
import type { Transaction } from "../../../store/transaction.js";

export type PullFate =
  /** The task goes on. */
  | "kept"
  /** It was merged or closed like any other pull request. */
  | "ended"
  /** It was merged into the branch of a parent, which has brought it to the target. */
  | "landed-with-parent";

/** Runs `work` unless the task has ended, or has gone on to another pull request. */
function whileSame({ repo }: Context<"repo">, seen: Task, work: (tx: Transaction, task: Task) => Promise<void>) {
  return repo.transact(async (tx) => {
    const task = await tx.task(seen.id);
    const isSame = pushedBy(task)?.number === pushedBy(seen)?.number && !task.review === !seen.review;
    if (isSame && !hasEnded(task)) await work(tx, task);
  });
}

async function closeVoidPull(ctx: Context<"repo">, { forge }: Host, task: Task, pull: Pull): Promise<void> {
  const { id, review } = task;
  // This is recorded first, so that the closing is never taken for a person's.
  if (review && !review.isClosed) await whileSame(ctx, task, (tx) => tx.append(id, "review.closed", {}));
  await forge.closePull(pull.number);
  await forge.addComment(
    pull.number,
    `Ambit closed this, because its branch has commits of other work that will not land. The branch is kept. The change of task ${inlineCode(id)} goes on in a new pull request. To see what it waits for: ${inlineCode(`ambit show ${id}`)}`,
  );
}

/** A forge closes a pull request when its base branch is deleted. */
async function wasClosedWithBase({ forge, remote }: Host, { review }: Task, pull: Pull): Promise<boolean> {
  if (!isTaskBranch(pull.base)) return false;
  const tips = await remote.fetch([branchRef(pull.base), branchRef(pull.branch)]);
  if (tips.has(branchRef(pull.base)) || !tips.has(branchRef(pull.branch))) return false;
  const parent = review?.stackedOn && (await forge.pull(review.stackedOn.number));
  // A parent's branch is deleted after its merge, so what was closed before that was closed by a person.
  return !(parent?.state === "merged" && (pull.endedAt ?? Infinity) < (parent.endedAt ?? 0));
}

/** Whether the parent's pull request had this merge when it was merged, or the target has the change anyway. */
async function hasReachedTarget(ctx: Context<"repo">, host: Host, task: Task, review: OpenPull, pull: Pull) {
  const { git } = ctx.repo;
  const parentRef = review.stackedOn?.branch === pull.base ? pullRef(review.stackedOn.number) : undefined;
  const tips = await host.remote.fetch([branchRef(task.target), ...(parentRef ? [parentRef] : [])]);
  const parentHead = parentRef && tips.get(parentRef);
  const merge = pull.mergeCommit && (await resolveCommit(git, pull.mergeCommit));
  if (parentHead && merge && (await isAncestor(git, merge.commit, parentHead))) return true;
  const tip = await resolveCommit(git, tips.get(branchRef(task.target)) ?? "");
  const merged = tip && (await mergeTrees(git, ontoOf(review), `${review.head}^{tree}`, tip.tree));
  return Boolean(merged?.clean && merged.tree === tip?.tree);
}

/** The task lands with `parent` now, and its children are built on that. */
async function recordMergeInto(tx: Transaction, task: Task, parent: Task, branch: string): Promise<void> {
  const parents = [{ task: parent.id, commit: parent.lent?.commit ?? "" }];
  const number = pushedBy(parent)?.number;
  await tx.append(task.id, "review.folded", { task: parent.id, stackedOn: number ? { branch, number } : undefined });
  for (const { id } of [task, ...(await childrenOf(tx, task))]) {
    await tx.append(id, "stack.joined", { lenders: [], parents });
    await tx.append(parent.id, "child.adopted", { task: id });
    if (id !== task.id) await tx.append(id, "parent.changed", {});
  }
}

async function settleMergeIntoBranch(ctx: Context<"repo">, host: Host, task: Task, pull: Pull): Promise<PullFate> {
  const { id, review } = task;
  if (review?.mergedInto && parentIds(task).includes(review.mergedInto)) return "kept";
  const ancestors = ancestorsOf(task, await ctx.repo.store.openTasks());
  const parent = ancestors.find((it) => pushedBy(it)?.branch === pull.base && !it.review?.mergedInto);
  if (review && parent) await whileSame(ctx, task, (tx, now) => recordMergeInto(tx, now, parent, pull.base));
  else if (review && (await hasReachedTarget(ctx, host, task, review, pull))) return "landed-with-parent";
  else await whileSame(ctx, task, (tx) => tx.append(id, "branch.voided", {}));
  return "kept";
}

/** Decides what becomes of a task that was built on others, from its pull request. Its parents must be up to date. */
export async function settleChildPull(ctx: Context<"repo">, host: Host, task: Task, pull: Pull): Promise<PullFate> {
  const { id, review, isBranchVoid } = task;
  if (pull.state === "merged" && !isTaskBranch(pull.base)) return "ended";
  if (pull.state === "merged") return isBranchVoid ? "kept" : settleMergeIntoBranch(ctx, host, task, pull);
  if (pull.state === "open") {
    if (isBranchVoid) await closeVoidPull(ctx, host, task, pull);
    return "kept";
  }
  if (review?.isClosed || (isBranchVoid && !review)) return "kept";
  if (!(await wasClosedWithBase(host, task, pull))) return "ended";
  await whileSame(ctx, task, (tx) => tx.append(id, "review.closed", {}));
  return "kept";
}
