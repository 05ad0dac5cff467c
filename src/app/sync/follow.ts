// The carries that Ambit makes by itself.

import { UserError } from "../../base/errors.js";
import type { Context } from "../../context/context.js";
import { canBeTold, releaseConcerns } from "../../model/stack/facts.js";
import { pullBaseOf } from "../../model/stack/pulls.js";
import type { Task } from "../../model/task.js";
import { owesTurn } from "../../model/task-parts/conversation.js";
import { reviewCheckOf } from "../../model/task-parts/review-check.js";
import { holdForPerson } from "../../store/cards.js";
import { type CarryOptions, carry, stayBehind } from "./carry.js";

/** A workspace that cannot be carried stays as it is. Its own change still lands by merge. */
async function tryToCarry(ctx: Context, { id }: Task, options: CarryOptions): Promise<void> {
  try {
    await carry(ctx, id, options);
  } catch (error) {
    const task = await ctx.repo.store.task(id);
    if (!(error instanceof UserError) || ctx.signal.aborted || task.hasOldFiles) throw error;
    ctx.output.note(`${id} was not brought up to date. ${error.message}`);
    await stayBehind(ctx, task);
  }
}

/** Carries a task whose parent has a new proposal, or was released. */
export async function follow(ctx: Context, task: Task): Promise<void> {
  const { id } = task;
  ctx.output.progress({ kind: "step", task: id, text: "Following its parents" });
  if (task.review) return (await import("./follow-pull.js")).followPull(ctx, task);
  await tryToCarry(ctx, task, { withEdits: task.due === "turn" || owesTurn(task), reconciles: true });
  await ctx.repo.transact(async (tx) => {
    const now = await tx.task(id);
    if (now.phase !== "proposed" || now.isBehind || now.due) return;
    if (!canBeTold(now)) await holdForPerson(tx, id, releaseConcerns(now));
    else if (now.land === "pr" && pullBaseOf(now, await tx.openTasks()).kind === "none")
      await tx.append(id, "task.returned", { kind: "awaits-parent" });
  });
}

/** A failure may not happen on the task's old base, so its repair gets the merged tree. */
export async function carryForRepair(ctx: Context, task: Task): Promise<void> {
  const hasFailed = task.verdict?.kind === "check-failed" || reviewCheckOf(task)?.result === "fail";
  if (hasFailed && task.phase === "proposed" && !task.review)
    await tryToCarry(ctx, task, { withEdits: true, reconciles: false });
}

/** A child's branch follows its parents on the forge. Its workspace gets that work only when its agent needs it. */
export function carryOntoBranch(ctx: Context, task: Task): Promise<void> {
  return tryToCarry(ctx, task, { withEdits: true, reconciles: false });
}
