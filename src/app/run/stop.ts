import { UserError } from "../../base/errors.js";
import { isOutOfReach, terminateGroup } from "../../base/processes.js";
import { pause } from "../../base/timing.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { recoverQueue } from "../../landing/queue.js";
import { quoted } from "../../model/describe/task.js";
import { describeLocation, isElsewhere } from "../../model/machines.js";
import type { Outcome, Success, TaskOutcome } from "../../model/outcome.js";
import { nextStep } from "../../model/phases.js";
import type { OneTask, ReleaseRequest } from "../../model/requests.js";
import { hasEnded, pendingHandOvers, type Task, taskRef } from "../../model/task.js";
import { landsByItself } from "../../model/task-state.js";
import { release as endClaim, isPinned, lapse } from "../../store/claims.js";
import type { Transaction } from "../../store/transaction.js";
import { endWatch } from "../../workspace/outside.js";
import { asOutcome, combine } from "../proposals/several.js";
import { noteOrphans } from "../proposals/stack-report.js";
import { findOwnTask } from "../tasks/find.js";
import { taskOption } from "../tasks/options.js";
import { recover } from "../tasks/recover.js";
import { saveTaskWork } from "../tasks/save.js";
import { summaryOf } from "../tasks/summary.js";
import { isSupervised } from "../tasks/supervision/supervise.js";

/** A move of the target that has begun is finished first. Until then, it is unknown whether the task has landed. */
export async function whenUnpinned(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
  { id, target }: Task,
  change: (tx: Transaction, task: Task) => Promise<void>,
): Promise<Task> {
  for (;;) {
    const before = await ctx.repo.transact(async (tx) => {
      const task = await tx.task(id);
      if (await isPinned(tx, task)) return undefined;
      if (!hasEnded(task)) await change(tx, task);
      return task;
    });
    if (before) return before;
    await recoverQueue(ctx, target);
    await pause(50, ctx.signal);
  }
}

/** Stops the agent, even if its supervisor has died, and makes sure that its work is saved. */
async function endAgent(ctx: Context<"repo" | "settings" | "caller" | "output">, task: Task): Promise<void> {
  const { id, turn } = task;
  if (isElsewhere(task, ctx.repo.team)) {
    if (turn)
      ctx.output.note(
        `Its agent is ${describeLocation(task, ctx.repo.team)}, where its supervisor ends it within ten seconds.`,
      );
    return;
  }
  if ((turn || task.pausedUntil || task.wish) && ctx.caller.actor.task !== id) {
    if (turn) await terminateGroup(turn);
    await recover(ctx);
    // The supervisor ends an agent that this command may not inspect, when it next renews the lease.
    const deadline = Date.now() + (turn && isOutOfReach(turn) ? 20_000 : 10_000);
    while (Date.now() < deadline && isSupervised(await ctx.repo.store.task(id))) await pause(25);
    if (turn && isOutOfReach(turn))
      ctx.output.note(
        `Its agent may still be running. Ambit may not inspect process ${turn.pid} here, and so has not ended it. If that is the agent, run: kill -- -${turn.pid}`,
      );
  }
  await saveTaskWork(ctx, await ctx.repo.store.task(id));
}

async function savedWork(repo: Repo, id: string): Promise<string> {
  const task = await repo.store.task(id);
  if (isElsewhere(task, repo.team)) return ` Its work stays ${describeLocation(task, repo.team)}.`;
  return task.saved ? ` Its work is saved under ${taskRef(id, "work")}.` : "";
}

async function stopOne(ctx: Context, found: Task): Promise<Success> {
  const { id } = found;
  const isQueued = ({ phase, verdict }: Task) => phase === "landing" || (phase !== "held" && landsByItself(verdict));
  // A worker on another machine is not the task's supervisor.
  const hasResolver =
    ctx.repo.team && (await ctx.repo.store.openCards(id)).some(({ resolution }) => resolution?.worker);
  // The supervisor would go on with it by itself.
  const isDue = (task: Task) =>
    task.background !== undefined && !task.stopped && (nextStep(task) !== "report" || task.verdict !== undefined);
  const isBusy = (task: Task) =>
    hasResolver || isDue(task) || isQueued(task) || isSupervised(task) || task.turn !== undefined;
  const before = await whenUnpinned(ctx, found, async (tx, task) => {
    if (isBusy(task)) await tx.append(id, "task.stopped", {});
    if (isQueued(task)) await tx.append(id, "task.returned", { kind: "withdrawn" });
    if (task.background && task.base === undefined) await lapse(tx, task, "it was stopped before it began");
  });
  await endAgent(ctx, before);
  const task = await summaryOf(ctx.repo.store, id);
  if (hasEnded(before) || !isBusy(before))
    return { outcome: "unchanged", task, message: `Nothing was running for ${id}, which is ${task.phase}.` };
  const options = [taskOption("resume", id, "Resume it"), taskOption("release", id, "Release it")];
  return { outcome: "ok", task, options, message: `Stopped ${id}.${await savedWork(ctx.repo, id)}` };
}

export async function stop(ctx: Context, request: { tasks: string[] }): Promise<Outcome> {
  const tasks = await Promise.all(request.tasks.map((name) => findOwnTask(ctx, name)));
  return combine(await Promise.all(tasks.map((task) => asOutcome(ctx, task, () => stopOne(ctx, task)))));
}

async function releaseOne(ctx: Context, found: Task): Promise<Success> {
  const { id } = found;
  const before = await whenUnpinned(ctx, found, async (tx, task) => {
    if (task.turn) await tx.append(id, "task.stopped", {});
    await endClaim(tx, task, `by ${ctx.caller.actor.task ? "an agent" : ctx.caller.actor.name}`);
  });
  if (hasEnded(before))
    return {
      outcome: "unchanged",
      task: await summaryOf(ctx.repo.store, id),
      message: `${id} was already ${before.phase}.`,
    };
  // A workspace with unsaved work is never reset, so the claim can end even if saving fails.
  await endAgent(ctx, before).catch((error) =>
    error instanceof UserError ? ctx.output.note(error.message) : Promise.reject(error),
  );
  endWatch(ctx.repo, id);
  for (const { intent } of pendingHandOvers(before))
    ctx.output.note(`${quoted(intent)} was handed over to it and not done. A checkpoint keeps that: ambit cards`);
  await noteOrphans(ctx, before);
  if (before.review) ctx.output.note(`Its pull request stays open: ${before.review.url}`);
  return {
    outcome: "ok",
    task: await summaryOf(ctx.repo.store, id),
    message: `Released ${id}.${await savedWork(ctx.repo, id)}`,
  };
}

export async function release(ctx: Context, request: OneTask): Promise<Success> {
  return releaseOne(ctx, await findOwnTask(ctx, request.task));
}

/** Every name is looked up first, so that a wrong one releases nothing. */
export async function releaseAny(ctx: Context, { task, tasks: names }: ReleaseRequest): Promise<Outcome> {
  if (!names) return release(ctx, { task });
  const found = await Promise.all(names.map((name) => findOwnTask(ctx, name)));
  const tasks = [...new Map(found.map((it) => [it.id, it])).values()];
  // Those that wait go first, or they would be granted the paths of the others and start.
  const results = new Map<Task, TaskOutcome>();
  for (const group of [
    tasks.filter(({ phase }) => phase === "waiting"),
    tasks.filter(({ phase }) => phase !== "waiting"),
  ])
    await Promise.all(group.map(async (it) => results.set(it, await asOutcome(ctx, it, () => releaseOne(ctx, it)))));
  return combine(tasks.map((it) => results.get(it) as TaskOutcome));
}
