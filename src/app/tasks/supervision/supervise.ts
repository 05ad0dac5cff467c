import { identify, isDead, isThisProcess, terminateGroup } from "../../../base/processes.js";
import { withHeartbeat } from "../../../base/timing.js";
import type { Context } from "../../../context/context.js";
import { dropGuardFile } from "../../../context/guard-file.js";
import type { Repo } from "../../../context/repo.js";
import { isElsewhere } from "../../../model/machines.js";
import { nextStep } from "../../../model/phases.js";
import { hasEnded, hasUnreadNotices, type Task, type TurnEnd } from "../../../model/task.js";
import { isPinned, lapse, release, renewClaim } from "../../../store/claims.js";
import type { Transaction } from "../../../store/transaction.js";

export function isSupervised({ supervisor }: Task): boolean {
  return supervisor !== undefined && !isDead(supervisor);
}

export function isRunning({ turn }: Task): boolean {
  return turn !== undefined && !isDead(turn);
}

/** Whether the supervisor has a step to take for the task, now or after a wait. */
export function isDueInBackground(task: Task): boolean {
  return task.background !== undefined && !task.halt?.outcome && nextStep(task) !== "report";
}

/** Only a task's own machine supervises it, because that machine cannot see whether a remote supervisor has died. */
export async function beginSupervising(tx: Transaction, id: string): Promise<void> {
  const task = await tx.task(id);
  const isFromOtherMachine = isElsewhere(task, tx.actor);
  // A command from another machine still clears the task's `stopped` state.
  if (isFromOtherMachine && (!task.stopped || task.supervisor)) return;
  await tx.append(id, "task.supervised", { process: identify(process.pid) });
  if (isFromOtherMachine) await tx.append(id, "task.unsupervised", {});
}

/** Applies the local effects of commands that could not: they ran on another machine, or could not see the agent. */
async function applyRemoteCommands(repo: Repo, task: Task): Promise<void> {
  const { id, turn, stopped } = task;
  if (isElsewhere(task, repo.team)) return;
  if (repo.team && (hasUnreadNotices(task) || task.claim !== "live")) dropGuardFile(repo.stateDir, id);
  if (!turn || !stopped) return;
  const [stop] = await repo.store.events({ subject: id, type: "task.stopped", last: 1 });
  // An agent that ends its own task finishes its turn.
  if (stop && stop.actor.task !== id) await terminateGroup(turn);
}

/** Renews the leases of these tasks while `work` runs. */
export function withLeaseRenewal<T>(
  { repo, settings }: Context<"repo" | "settings">,
  tasks: Task[],
  work: () => Promise<T>,
): Promise<T> {
  const everyMs = Math.min(10_000, ...tasks.map(({ leaseMs }) => leaseMs / 4));
  const heartbeat = async () => {
    const renewed = await repo.transact(async (tx) => {
      for (const { id } of tasks) await renewClaim(tx, id, settings.rules);
      return Promise.all(tasks.map(({ id }) => tx.task(id)));
    });
    for (const task of renewed) await applyRemoteCommands(repo, task);
  };
  return withHeartbeat(everyMs, heartbeat, work);
}

/** An agent that ends its own supervisor would otherwise be run for ever. */
const maxCutOffsInARow = 5;

/** Makes a turn due again that was cut off through no fault of its agent. Returns whether it did. */
export async function continueTurn(tx: Transaction, id: string): Promise<boolean> {
  const task = await tx.task(id);
  // The agent may have landed its work, or asked a question, before it was cut off.
  if (task.stopped || hasEnded(task) || task.phase === "landing" || task.question !== undefined) return false;
  const ends = await tx.events({ subject: id, type: "turn.ended", last: maxCutOffsInARow });
  if (ends.filter((end) => end.type === "turn.ended" && end.data.failure).length === maxCutOffsInARow) return false;
  const [reason] = await tx.events({
    subject: id,
    type: task.repairs > 0 ? "repair.started" : "task.resumed",
    last: 1,
  });
  const feedback = reason && "feedback" in reason.data ? reason.data.feedback : undefined;
  await tx.append(id, "turn.continued", { feedback });
  return true;
}

/** A wrapper script reports SIGKILL and SIGTERM of its program as 128 plus the signal. */
function wasKilled({ signal, code }: TurnEnd): boolean {
  return signal !== null || code === 137 || code === 143;
}

async function endSupervising(tx: Transaction, id: string, interrupted: boolean): Promise<void> {
  const task = await tx.task(id);
  if (!isThisProcess(task.supervisor)) return;
  await tx.append(id, "task.unsupervised", {});
  const { phase, lastTurn } = task;
  if (phase === "landing" && interrupted && !(await isPinned(tx, task)))
    await tx.append(id, "task.returned", { kind: "withdrawn" });

  const neverBegan = phase === "waiting" || (phase === "working" && task.base === undefined);
  // Nobody should wait for a task that has nothing to land, or whose agent was killed. It can claim its paths again.
  const isAbandoned =
    phase === "working" && lastTurn?.failure && (!task.saved || (wasKilled(lastTurn) && !task.stopped && !interrupted));
  if (task.background && neverBegan) {
    // It is never released unasked, and keeps its place unless it needs a person.
    if (task.stopped || task.halt?.outcome) await lapse(tx, task, "nothing is running for it");
  } else if (neverBegan && !task.stopped)
    await release(tx, task, interrupted ? "it was interrupted before it began" : "it could not begin");
  else if (neverBegan || isAbandoned) await lapse(tx, task, "nothing is running for it");
  else if (task.claim === "live") await tx.extendLease(id, task.leaseMs);
}

/**
 * Renews the leases of the tasks while `work` runs. Tasks that this process supervises get one more lease period
 * afterwards. If `interrupt` has been aborted by then, they leave the queue.
 */
export async function withSupervision<T>(
  ctx: Context<"repo" | "settings">,
  tasks: Task[],
  interrupt: AbortSignal | undefined,
  work: () => Promise<T>,
): Promise<T> {
  try {
    return await withLeaseRenewal(ctx, tasks, work);
  } finally {
    await ctx.repo.transact(async (tx) => {
      for (const { id } of tasks) await endSupervising(tx, id, interrupt?.aborted ?? false);
    });
  }
}
