import { isDeepStrictEqual } from "node:util";
import { UserError } from "../../base/errors.js";
import type { Context } from "../../context/context.js";
import type { Collision } from "../../model/grants.js";
import type { TaskOutcome } from "../../model/outcome.js";
import { isFrozen } from "../../model/stack/facts.js";
import type { Task } from "../../model/task.js";
import { findCollisions, release } from "../../store/claims.js";
import type { Transaction } from "../../store/transaction.js";
import { decide } from "../claims/decide.js";
import { tryStack } from "../claims/stack/grant.js";
import { land } from "../proposals/land.js";
import { report } from "../proposals/report.js";
import { checkUndriven } from "../proposals/review/check.js";
import { drive } from "../run/driver.js";
import { resumeTask } from "../run/resume.js";
import { saveTaskWork } from "../tasks/save.js";
import type { Job } from "../tasks/supervision/jobs.js";
import { isDueInBackground, isRunning, isSupervised } from "../tasks/supervision/supervise.js";
import { earlierTask, type Item } from "./file.js";
import { obstacleToStack, offerFor } from "./stack.js";

export type Obstacle =
  | { kind: "blocked"; found: Collision[] }
  /** The stack would be too deep, or would not merge. `below` are the tasks that it would have, from the bottom. */
  | { kind: "cannot-stack"; below: string[]; text: string }
  /** The tasks to stack on changed while git was asked about them. */
  | { kind: "changed" };

export type Admission = Obstacle | { kind: "admitted"; id: string; run(job: Job): Promise<TaskOutcome> };

export function needsAgent({ phase, verdict }: Task): boolean {
  return phase === "waiting" || phase === "working" || phase === "reconciling" || verdict?.kind === "check-failed";
}

/** Releases the task of an earlier run if the plan now gives it another scope. Returns whether it did. */
export async function releaseIfOutdated(tx: Transaction, item: Item, earlier: Task): Promise<boolean> {
  const isBusy = ["landed", "landing"].includes(earlier.phase) || isSupervised(earlier) || isRunning(earlier);
  const isSame = isDeepStrictEqual(earlier.requestedScope, JSON.parse(JSON.stringify(item.request.scope)));
  if (item.isDrafted || isBusy || isSame) return false;
  await release(tx, earlier, "its scope was changed in the plan");
  return true;
}

/** Continues a task that an earlier run of the plan left unfinished. */
async function continueTask(ctx: Context, item: Item, task: Task, job: Job): Promise<TaskOutcome> {
  const { id, phase } = task;
  if (isSupervised(task) || isRunning(task) || isDueInBackground(task))
    throw new UserError("task-busy", `${id} is still running, from another run of this plan.`, [
      `See it with: ambit show ${id}`,
    ]);
  if (needsAgent(task)) return resumeTask(ctx, task, { intent: item.intent, agent: item.agent, job });
  job.release();
  // Running a plan does not count as a review or as an answer to a checkpoint.
  if (phase === "held" || phase === "landed" || task.land === "review")
    return report(ctx, await checkUndriven(ctx, task));
  return (await land(ctx, { tasks: [id] })) as TaskOutcome;
}

/** Claims an item's paths if they are free now. A refusal is not written to the journal, because the plan retries. */
export async function admit(ctx: Context, item: Item): Promise<Admission> {
  const { request, intent, agent } = item;
  const { rules } = ctx.settings;
  const offer = request.stack && !(await earlierTask(ctx.repo.store, item)) ? await offerFor(ctx, item) : undefined;
  let superseded: Task | undefined;
  const admission = await ctx.repo.transact(async (tx): Promise<Admission> => {
    let earlier = await earlierTask(tx, item);
    if (earlier && (await releaseIfOutdated(tx, item, earlier))) [superseded, earlier] = [earlier, undefined];
    const stacks = !earlier && request.stack !== undefined;
    const obstacle = stacks && (await obstacleToStack(tx, item, rules, offer));
    if (obstacle) return obstacle;
    const needsClaim = earlier
      ? earlier.claim === "lapsed" && earlier.phase !== "held" && !(request.stack && isFrozen(earlier))
      : !stacks;
    const wanted = {
      id: earlier?.id,
      scope: earlier?.scope ?? request.scope,
      standing: { kind: earlier ? "holder" : "in-line" },
    } as const;
    const found = needsClaim ? await findCollisions(tx, request.target, wanted, rules) : [];
    if (found.length > 0) return { kind: "blocked", found };
    const task = earlier;
    if (task) return { kind: "admitted", id: task.id, run: (job) => continueTask(ctx, item, task, job) };

    const decision = await decide(tx, { ...request, planned: true }, rules, stacks ? "stack" : undefined);
    if (decision.kind === "refused") return { kind: "blocked", found: decision.found };
    if (stacks && item.stacksOn?.length)
      await tx.append(decision.id, "after.set", { tasks: [], stacksOn: item.stacksOn });
    if (stacks) await tryStack(tx, decision.id, rules, offer);
    if (item.draft) await tx.append(item.draft, "draft.used", { task: decision.id });
    await tx.append(item.key, "plan.started", { task: decision.id });
    return { kind: "admitted", id: decision.id, run: (job) => drive(ctx, decision.id, { intent, agent, job }) };
  });
  if (superseded) {
    await saveTaskWork(ctx, superseded);
    ctx.output.note(
      `Its scope has changed since ${superseded.id} was started for it, so that task was released, with its work saved.`,
    );
  }
  return admission;
}
