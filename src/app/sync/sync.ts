import { UserError } from "../../base/errors.js";
import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { describeState } from "../../model/describe/task.js";
import { requireHere } from "../../model/machines.js";
import type { TaskOutcome } from "../../model/outcome.js";
import type { OneTask } from "../../model/requests.js";
import { canBeCarried, parentIds } from "../../model/stack/facts.js";
import { activeWorkspace, type Task } from "../../model/task.js";
import { renewClaim } from "../../store/claims.js";
import { report } from "../proposals/report.js";
import { findHolder, requireOpen } from "../tasks/find.js";
import { summaryOf } from "../tasks/summary.js";
import { isDueInBackground, isRunning, isSupervised, withLeaseRenewal } from "../tasks/supervision/supervise.js";
import { reportArrival } from "./arrived.js";
import { carry, onRequest } from "./carry.js";

function wayOn(task: Task): string {
  const { id, phase, heldBy } = task;
  if (heldBy) return `Answer its card first: ambit cards show ${heldBy}`;
  if (phase === "landing") return `Take it out of the queue first: ambit stop ${id}`;
  if (phase === "in-review") return `Its pull request is merged with the target by the forge. See it: ambit show ${id}`;
  return `Resolve that in ${activeWorkspace(task)}, which has the newer work. Then: ambit check ${id}`;
}

/** Throws unless the caller may change the files in the task's workspace now. Its own agent may, during a turn. */
export function requireMaySync({ caller }: Context<"caller">, task: Task): void {
  const { id } = task;
  requireOpen(task);
  const isOwn = caller.actor.task === id && task.turn !== undefined;
  if (!isOwn && isRunning(task))
    throw new UserError("agent-running", `The agent of ${id} is running, and its files must not change under it.`, [
      `Ask it to do that itself: ambit tell ${id} "MESSAGE"`,
      `Or end it first, which keeps its work: ambit stop ${id}`,
    ]);
  if (!canBeCarried(task))
    throw new UserError("task-busy", `${id} cannot take in newer work now: ${describeState(task)}.`, [wayOn(task)]);
  if (!isOwn && (isSupervised(task) || isDueInBackground(task)))
    throw new UserError("task-busy", `Ambit is still running ${id}: ${describeState(task)}.`, [
      `Wait for it: ambit wait ${id}`,
      `Or stop it, which keeps its work: ambit stop ${id}`,
    ]);
}

function parentsDoNotMerge(task: Task): UserError {
  const parents = parentIds(task);
  return new UserError(
    "cannot-merge",
    `The work of ${listSome(parents)}, on which ${task.id} is built, does not merge with ${task.target} now. Nothing was changed.`,
    [`Have that conflict resolved first: ambit land ${parents[0]}`],
  );
}

/** Brings the newer work of a task's target and parents into its workspace. */
export async function sync(ctx: Context, request: OneTask): Promise<TaskOutcome> {
  const { store } = ctx.repo;
  const found = await findHolder(ctx, request.task);
  const { id } = found;
  requireHere(found, ctx.repo.team, `sync ${id}`);
  for (;;) {
    const task = await store.task(id);
    requireMaySync(ctx, task);
    // A workspace may be brought up to date also after its paths have gone to another task.
    await ctx.repo.transact((tx) => renewClaim(tx, id, ctx.settings.rules));
    const result = await withLeaseRenewal(ctx, [task], () => carry(ctx, id, onRequest));
    if (result.kind === "carried") return reportArrival(ctx, task, result, "ok");
    if (result.kind === "reconciling") return report(ctx, await store.task(id));
    if (result.kind === "no-base") throw parentsDoNotMerge(task);
    if (result.kind !== "up-to-date") continue;
    const summary = await summaryOf(store, id);
    if (task.hasOldFiles)
      return { outcome: "ok", task: summary, message: `Finished an update of ${id} that was cut off.` };
    const sources = listSome([task.target, ...parentIds(task)]);
    return { outcome: "unchanged", task: summary, message: `${id} already has all the work of ${sources}.` };
  }
}
