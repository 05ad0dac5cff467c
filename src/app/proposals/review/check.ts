// Checks a proposal while it waits for review. Only a person's `land` puts it in the queue, so nothing here gives a verdict.

import { messageOf } from "../../../base/errors.js";
import { isThisProcess } from "../../../base/processes.js";
import { redact } from "../../../base/redact.js";
import { plannedChecks, requirePermitted } from "../../../checks/plan.js";
import type { Context } from "../../../context/context.js";
import type { Repo } from "../../../context/repo.js";
import { changesBetween } from "../../../git/objects.js";
import { mergeWork } from "../../../landing/candidate.js";
import { withCheckLease } from "../../../landing/check-lease.js";
import { withHookVerdict } from "../../../landing/commit.js";
import { fetchProposal } from "../../../landing/proposals.js";
import { onTarget } from "../../../landing/target-settings.js";
import { nextStep } from "../../../model/phases.js";
import { parentIds } from "../../../model/stack/facts.js";
import type { Task, TaskIn } from "../../../model/task.js";
import { awaitsReview, type ReviewCheck, reviewCheckOf } from "../../../model/task-parts/review-check.js";
import { currentBase } from "../../tasks/stack/base.js";
import { isDueInBackground, isSupervised, withLeaseRenewal } from "../../tasks/supervision/supervise.js";
import { judgeWork } from "../judge-work.js";

type Finding = Omit<ReviewCheck, "proposal" | "target">;

async function judgeProposal(given: Context, task: TaskIn<"proposed">): Promise<Finding> {
  const { id, proposal, repairOf } = task;
  const notes = new Set<string>();
  const output = { progress: given.output.progress, note: (text: string) => void notes.add(redact(text)) };
  await fetchProposal(given, task);
  const { tip, base } = await currentBase({ ...given, output }, task);
  const ctx = await onTarget({ ...given, output }, task.target, tip.commit);
  const merged = base && (await mergeWork(ctx, proposal, { onto: base }));
  const { tree, changed } = merged?.checked ?? {
    tree: proposal.tree,
    changed: (await changesBetween(ctx.repo.git, proposal.base, proposal.tree)).map(({ path }) => path),
  };
  const planned = await plannedChecks(ctx, tip.commit);
  await requirePermitted(ctx, planned, tip.commit, changed);
  const parent = merged ? merged.checked.parent.commit : proposal.base;
  const subject = merged ? "the merged tree" : "its own tree";
  const judged = await judgeWork(
    ctx,
    planned,
    { task: id, subject, tree, changed, parent, baseline: parent, repairOf },
    2,
  );
  const { kind, checks } = await withHookVerdict(ctx, task, tip.commit, judged);
  return {
    tip: tip.commit,
    result: kind,
    tree,
    checks,
    ...(!merged && { conflicts: true }),
    ...(task.parents?.length && { parents: parentIds(task) }),
    ...(notes.size > 0 && { notes: [...notes] }),
  };
}

function isSameReview(now: Task, checked: Task): boolean {
  const isSame = now.proposal?.commit === checked.proposal?.commit && now.target === checked.target;
  return awaitsReview(now) && isSame && now.turns === checked.turns;
}

/** Records what was found for the proposal of `task`, unless that no longer waits for review. */
export function recordReviewCheck(repo: Repo, task: TaskIn<"proposed">, finding: Finding): Promise<void> {
  const { id, proposal, target } = task;
  return repo.transact(async (tx) => {
    if (isSameReview(await tx.task(id), task))
      await tx.append(id, "proposal.checked", { proposal: proposal.commit, target, ...finding });
  });
}

/** Ends early, with no result, once the task has another proposal or `isDue` is false. */
async function checkWhile(ctx: Context, task: TaskIn<"proposed">, isDue: (now: Task) => boolean): Promise<void> {
  const { id } = task;
  await withCheckLease(ctx, {
    async isWanted() {
      const now = await ctx.repo.store.task(id);
      return isSameReview(now, task) && isDue(now);
    },
    onWait: () => ctx.output.progress({ kind: "step", task: id, text: "Waiting for another check to end" }),
    async run(signal) {
      const finding = await judgeProposal({ ...ctx, signal }, task).catch((error): Finding => {
        if (signal.aborted) throw error;
        return { result: "not-run", checks: [], reason: redact(messageOf(error)) };
      });
      await recordReviewCheck(ctx.repo, task, finding);
    },
  });
}

/** The driver's step. It gives way to whatever a person does with the task meanwhile. */
export async function checkForReview(ctx: Context, task: Task): Promise<void> {
  if (awaitsReview(task)) await checkWhile(ctx, task, (now) => nextStep(now) === "check-review");
}

/**
 * For a command that leaves a task waiting for review, with no driver to check it. Returns the task as it is
 * afterwards. Only with `again` is a proposal that has a result checked once more.
 */
export async function checkUndriven(ctx: Context, task: Task, { again = false } = {}): Promise<Task> {
  const hasDriver = isDueInBackground(task) || (task.agent && isSupervised(task) && !isThisProcess(task.supervisor));
  const isIdle = (now: Task) => !now.turn && !now.due && now.stopped === task.stopped;
  const hasResult = reviewCheckOf(task) !== undefined;
  if (!awaitsReview(task) || !isIdle(task) || (hasResult ? !again : hasDriver)) return task;
  await withLeaseRenewal(ctx, [task], () => checkWhile(ctx, task, isIdle));
  const now = await ctx.repo.store.task(task.id);
  // Somebody else may have landed it meanwhile. That command reports the landing.
  return now.phase === "landing" ? task : now;
}
