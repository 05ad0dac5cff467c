// A child that no command is running still follows its parents, and its agent still repairs it.

import { messageOf, UserError } from "../../base/errors.js";
import type { Context } from "../../context/context.js";
import { onTargetIfValid } from "../../landing/target-settings.js";
import { nextStep } from "../../model/phases.js";
import { runsInBackground } from "../../model/stack/facts.js";
import type { Task } from "../../model/task.js";
import { failure } from "../proposals/report.js";
import { follow } from "../sync/follow.js";
import { ensureWorkspace } from "../tasks/inspect.js";
import { isHalfCarried, needsTending } from "../tasks/stack/left.js";
import { beginSupervising, withSupervision } from "../tasks/supervision/supervise.js";

async function carryHere(ctx: Context, { id }: Task): Promise<boolean> {
  const task = await ctx.repo.transact(async (tx) => {
    const now = await tx.task(id);
    if (!needsTending(ctx.repo, now) || !(isHalfCarried(now) || nextStep(now) === "follow")) return undefined;
    await beginSupervising(tx, id);
    return now;
  });
  if (!task) return false;
  await withSupervision(ctx, [task], undefined, async () => {
    const onTarget = await onTargetIfValid(ctx, task.target);
    await (isHalfCarried(task) ? ensureWorkspace(onTarget, task) : follow(onTarget, task));
  });
  return true;
}

function moveToBackground({ repo }: Context<"repo">, { id }: Task): Promise<void> {
  return repo.transact(async (tx) => {
    const task = await tx.task(id);
    if (needsTending(repo, task)) await tx.append(id, "task.detached", task.stack ?? { checkout: repo.checkout });
  });
}

/**
 * Carries the children that are behind, and gives those to the supervisor whose agents have more to do. Without
 * `carriesAll`, the supervisor also carries the latter, since that may run a set-up. It always moves their pull requests,
 * since that runs the checks. A task that cannot be carried is added to `failed`, and is not tried again.
 */
export async function tendStacks(
  ctx: Context,
  { carriesAll, failed = new Set() }: { carriesAll: boolean; failed?: Set<string> },
): Promise<void> {
  // A carry gives the task a new proposal, which its own children then follow.
  for (let hasCarried = true; hasCarried; ) {
    hasCarried = false;
    for (const task of (await ctx.repo.store.tendedTasks()).filter((it) => needsTending(ctx.repo, it))) {
      const follows = nextStep(task) === "follow" && ((carriesAll && !task.review) || !runsInBackground(task));
      const isCarriedHere = follows || isHalfCarried(task);
      if (isCarriedHere && !failed.has(task.id)) {
        const wasCarried = await carryHere(ctx, task).catch(async (error) => {
          ctx.signal.throwIfAborted();
          ctx.output.note(`${task.id} has not followed its parents yet: ${messageOf(error)}`);
          failed.add(task.id);
          // It is tried again when the forge next answers.
          if (task.review && error instanceof UserError)
            await ctx.repo.transact((tx) => tx.append(task.id, "task.halted", { outcome: failure(error), notes: [] }));
          return false;
        });
        hasCarried ||= wasCarried;
      } else if (runsInBackground(task)) await moveToBackground(ctx, task);
    }
  }
}
