import pMap from "p-map";
import { UserError } from "../../base/errors.js";
import type { Caller } from "../../context/caller.js";
import type { Context } from "../../context/context.js";
import { requireIdentity } from "../../git/repository.js";
import { awaitVerdicts } from "../../landing/queue.js";
import { onTargetIfValid } from "../../landing/target-settings.js";
import { describeScope } from "../../model/describe/task.js";
import type { Outcome, TaskOutcome } from "../../model/outcome.js";
import type { LandRequest, ProposeRequest } from "../../model/requests.js";
import { releaseConcerns, waitsForPaths } from "../../model/stack/facts.js";
import { hasEnded, type Task } from "../../model/task.js";
import { waitsToBeHeard } from "../../model/task-parts/conversation.js";
import { isVersionOf } from "../../model/version.js";
import type { PathRules } from "../../scope/region.js";
import { acceptConcerns, holdForPerson, unhold } from "../../store/cards.js";
import { release, renewClaim } from "../../store/claims.js";
import type { Transaction } from "../../store/transaction.js";
import { setMessage } from "../commits/message.js";
import { findOwnTask, requireGranted } from "../tasks/find.js";
import { announce } from "../tasks/notify/announce.js";
import { taskOption } from "../tasks/options.js";
import { pollPullRequests } from "../tasks/pull-request.js";
import { changedSinceRead, compareWithRead } from "../tasks/shown.js";
import {
  beginSupervising,
  isDueInBackground,
  isRunning,
  isSupervised,
  withSupervision,
} from "../tasks/supervision/supervise.js";
import { freezeChecked } from "./check.js";
import { type Frozen, freeze, unchanged } from "./freeze.js";
import { ensureReconciliation } from "./reconcile.js";
import { report } from "./report.js";
import { checkUndriven } from "./review/check.js";
import { asOutcome, combine } from "./several.js";

export async function enqueue(tx: Transaction, id: string, rules: PathRules): Promise<void> {
  if (waitsToBeHeard(await tx.task(id))) return;
  if (await holdForPerson(tx, id, releaseConcerns(await tx.task(id)))) return;
  if ((await renewClaim(tx, id, rules)).length > 0) await tx.append(id, "task.returned", { kind: "lease-lost" });
  else if ((await tx.task(id)).land === "pr") await tx.append(id, "review.due", {});
  // It joins the queue at the end of this transaction if its parents are there by then.
  else if ((await tx.task(id)).parents?.length) await tx.append(id, "task.returned", { kind: "awaits-parent" });
  else await tx.append(id, "task.queued", {});
}

/** A person must not freeze a workspace while its agent is running. The agent itself may. */
function requireNoRunningAgent(caller: Caller, task: Task): void {
  requireGranted(task);
  const isStarting = task.due === "turn" && (isSupervised(task) || isDueInBackground(task));
  if (task.wish && waitsForPaths(task) && (isStarting || caller.actor.task === task.id))
    throw new UserError(
      "task-busy",
      `${task.id} waits for ${describeScope(task.wish.entries)}, so its work is not finished.`,
      [
        caller.actor.task === task.id
          ? "End your turn. You get another when you have that."
          : `To take the work as it is, first end the wait: ambit stop ${task.id}`,
      ],
    );
  if ((!isRunning(task) && !isStarting) || caller.actor.task === task.id) return;
  throw new UserError("agent-running", `The agent of ${task.id} is still running.`, [
    `Wait for it, or end it and keep its work: ambit stop ${task.id}`,
  ]);
}

/** Returns an outcome only if the task cannot continue to landing. */
async function freezeOnRequest(
  ctx: Context,
  task: Task,
  message: string | undefined,
  freezeWork: (ctx: Context, id: string) => Promise<Frozen> = freeze,
): Promise<TaskOutcome | undefined> {
  const { id } = task;
  requireNoRunningAgent(ctx.caller, task);
  if (task.question !== undefined && ctx.caller.actor.kind === "agent") return report(ctx, task);
  const { here } = ctx.caller;
  if (here?.task === id && ![task.workspace, task.reconciliation?.workspace].includes(here.path)) {
    ctx.output.note(`This folder is no longer the workspace of ${id}, so what was changed here since does not land.`);
  }
  if (message !== undefined) await setMessage(ctx, id, message);
  const frozen = await freezeWork(await onTargetIfValid(ctx, task.target), id);
  if (message !== undefined && ["landed", "in-review"].includes((await ctx.repo.store.task(id)).phase))
    ctx.output.note(`The commit of ${id} is made already, and keeps its message. The new one is for its next commit.`);
  if (frozen.kind !== "empty") return frozen.kind === "refused" ? frozen.outcome : undefined;
  if (task.reconciliation) {
    await ctx.repo.transact(async (tx) => release(tx, await tx.task(id), "its reconciliation changes nothing"));
    return unchanged(
      ctx.repo,
      id,
      `As it was reconciled, ${id} changes nothing on ${task.target}, so the claim was released.`,
    );
  }
  await ctx.repo.transact((tx) => renewClaim(tx, id, ctx.settings.rules));
  return {
    ...(await unchanged(
      ctx.repo,
      id,
      `${id} has ${frozen.hasLeftOut ? "nothing to land" : "changed nothing"}, and still holds its claim.`,
    )),
    options: [taskOption("release", id, "Release it")],
  };
}

export async function propose(ctx: Context, request: ProposeRequest): Promise<TaskOutcome> {
  const task = await findOwnTask(ctx, request.task);
  const early = await asOutcome(ctx, task, () => freezeOnRequest(ctx, task, request.message));
  return early ?? report(ctx, await checkUndriven(ctx, await ctx.repo.store.task(task.id), { again: true }));
}

/** A review covers one proposal. A person approves only the proposal that they could have seen. An agent cannot. */
function needsAnotherReview(caller: Caller, seen: Task, now: Task): boolean {
  if (now.land !== "review") return false;
  if (caller.actor.kind !== "person") return true;
  const [before, after] = [seen.proposal, now.proposal];
  if (before === undefined || after?.formerVersions?.includes(before.commit)) return false;
  return before.tree !== after?.tree || before.mark !== after.mark;
}

async function enqueueIfReady(
  tx: Transaction,
  { settings, caller, output }: Context<"settings" | "caller" | "output">,
  seen: Task,
): Promise<void> {
  const task = await tx.task(seen.id);
  const held = task.heldBy && (await tx.get("cards", task.heldBy));
  if (held && held.question.kind === "check-denied") await unhold(tx, task, "the task was landed again");
  else if (task.concerns && task.heldBy === seen.heldBy && caller.actor.kind === "person")
    await acceptConcerns(tx, task);
  else if (task.phase !== "proposed" && !(task.phase === "reconciling" && !task.reconciliation)) return;
  if (!needsAnotherReview(caller, seen, task)) return enqueue(tx, task.id, settings.rules);
  if (caller.actor.kind === "person")
    output.note(`${task.id} has changed since it was proposed, and needs review again.`);
}

/** With `--land pr`, this replaces the queue. If the task has nothing to add, it polls the task's pull request. */
async function submitPullRequest(ctx: Context, { id, turn }: Task): Promise<void> {
  // Ambit's own agents have no forge token.
  if (turn && ctx.caller.actor.task)
    return ctx.output.note("It is checked and pushed to its pull request when your turn ends.");
  const task = await ctx.repo.store.task(id);
  if (task.phase === "in-review") await pollPullRequests(ctx, [task], 0);
  else await (await import("./submit.js")).submit(ctx, id);
}

/**
 * Lands tasks through the queue together. `first` runs for each task before that, and an outcome from it ends that
 * task's landing. `read` has each task as the person has read it, if that is not as it is in `tasks`.
 */
export async function landTogether(
  ctx: Context,
  tasks: Task[],
  first: (task: Task) => Promise<TaskOutcome | undefined>,
  read = new Map<string, Task>(),
): Promise<TaskOutcome[]> {
  const own = await ctx.repo.transact(async (tx) => {
    const free: string[] = [];
    for (const { id } of tasks) {
      const task = await tx.task(id);
      if (isSupervised(task) || task.turn || task.base === undefined) continue;
      await beginSupervising(tx, id);
      free.push(id);
    }
    return tasks.filter(({ id }) => free.includes(id));
  });
  const outcomes = await withSupervision(ctx, own, ctx.signal, async () => {
    const early = await pMap(tasks, (task) => asOutcome(ctx, task, () => first(task)), { concurrency: 4 });
    const ready = tasks.filter((_, index) => !early[index]);
    ctx.signal.throwIfAborted();
    await ctx.repo.transact(async (tx) => {
      for (const task of ready) await enqueueIfReady(tx, ctx, read.get(task.id) ?? task);
    });
    await pMap(
      ready.filter(({ land }) => land === "pr"),
      (task) => submitPullRequest(ctx, task),
      { concurrency: 4 },
    );
    // A task that was returned because the target is red is queued again when another of these tasks fixes the target.
    const finished = new Map<string, Task>();
    while (finished.size < ready.length) {
      for (const target of new Set(ready.map((task) => task.target)))
        await awaitVerdicts(
          ctx,
          target,
          ready.map(({ id }) => id),
        );
      for (const { id } of ready) {
        const task = await ensureReconciliation(ctx, id);
        if (task.phase !== "landing") finished.set(id, task);
      }
    }
    for (const [id, task] of finished) finished.set(id, await checkUndriven(ctx, task));
    return Promise.all(tasks.map((task, index) => early[index] ?? report(ctx, finished.get(task.id) as Task)));
  });
  // A task with another supervisor is announced by that one.
  for (const outcome of outcomes) if (own.some(({ id }) => id === outcome.task?.id)) await announce(ctx, outcome);
  return outcomes;
}

/** Returns the newly frozen task if the person has read it in this version, and throws if they have read another. */
async function asRead(ctx: Context<"repo" | "caller">, before: Task, seen?: string): Promise<Task | undefined> {
  const now = await ctx.repo.store.task(before.id);
  const { id, proposal, phase } = now;
  const waitsForPerson = now.concerns ?? (now.land === "review" && (phase === "proposed" || phase === "reconciling"));
  if (!proposal || hasEnded(now) || !(waitsForPerson || seen)) return undefined;
  const comparison = compareWithRead(ctx, id, seen, (version) => isVersionOf(proposal, version));
  // A card that this very call has filed has not been read.
  if (comparison === "same") return now.concerns && now.heldBy !== before.heldBy ? undefined : now;
  if (comparison === "unread" || needsAnotherReview(ctx.caller, before, now)) return undefined;
  throw changedSinceRead(id);
}

export async function land(ctx: Context, request: LandRequest): Promise<Outcome> {
  const names = request.tasks?.length ? request.tasks : [undefined];
  const found = await Promise.all(names.map((name) => findOwnTask(ctx, name)));
  return combine(await landFound(ctx, [...new Map(found.map((task) => [task.id, task])).values()], request));
}

/** Lands tasks at a caller's request. Each is as the caller found it, and a person clears only that proposal. */
export async function landFound(ctx: Context, tasks: Task[], request: LandRequest = {}): Promise<TaskOutcome[]> {
  await requireIdentity(ctx.repo.git, ctx.repo.location.settings);
  const read = new Map<string, Task>();
  const first = async (task: Task) => {
    // What a person has read and now clears must land as they read it.
    const isRead = (version: string) =>
      (task.land === "review" || request.seen !== undefined) &&
      compareWithRead(ctx, task.id, request.seen, (read) => version.startsWith(read.toLowerCase())) === "same";
    const early = await freezeOnRequest(ctx, task, request.message, (on, id) =>
      freezeChecked(on, id, (version) => !isRead(version)),
    );
    if (!early) read.set(task.id, (await asRead(ctx, task, request.seen)) ?? task);
    return early;
  };
  return landTogether(ctx, tasks, first, read);
}
