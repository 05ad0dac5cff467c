// One stretch of a background task: from when the supervisor takes it until it has ended or must wait.

import { toUserError, UserError } from "../../base/errors.js";
import { redact } from "../../base/redact.js";
import type { Context } from "../../context/context.js";
import { isCausedByKill } from "../../git/git.js";
import type { TaskOutcome } from "../../model/outcome.js";
import { nextStep, type Step } from "../../model/phases.js";
import { awaitsParent } from "../../model/stack/facts.js";
import type { Task } from "../../model/task.js";
import { lapse } from "../../store/claims.js";
import type { Transaction } from "../../store/transaction.js";
import { prepareOffer, tryStack } from "../claims/stack/grant.js";
import type { Offer } from "../claims/stack/offer.js";
import { tryGrant } from "../claims/wait.js";
import { enqueue } from "../proposals/land.js";
import { failure } from "../proposals/report.js";
import { drive } from "../run/driver.js";
import type { Instructions } from "../run/turn.js";
import { beginSupervising, continueTurn } from "../tasks/supervision/supervise.js";
import { isTheSupervisor } from "../tasks/supervision/supervisor.js";
import type { Need } from "./need.js";

export interface Stretch {
  /** The task as the supervisor saw it when it chose `need`. */
  task: Task;
  need: Need;
  instructions: Instructions;
  /** The task runs with the environment of a later command than its own. */
  hasLostEnvironment: boolean;
  /** The notes of the call. */
  notes: Set<string>;
}

const lostEnvironment =
  "The environment of the command that started it was lost when that command or its supervisor ended. It went on with that of a later command.";

/** A child is carried each time that a parent changes. Its environment matters only if its agent then gets a turn. */
export function onlyFollows(task: Task): boolean {
  return nextStep(task) === "follow";
}

/** Returns false if the task has changed since the supervisor looked, or cannot be granted, or is for a newer supervisor. */
async function take(
  tx: Transaction,
  ctx: Context<"repo" | "settings">,
  stretch: Stretch,
  offer?: Offer | UserError,
): Promise<boolean> {
  const { task: seen, need, hasLostEnvironment } = stretch;
  const { id } = seen;
  const task = await tx.task(id);
  if (task.supervisor || task.turn || task.stopped || task.updatedAt !== seen.updatedAt) return false;
  if (task.phase !== seen.phase || nextStep(task) !== nextStep(seen)) return false;
  if (!(await isTheSupervisor(ctx.repo, tx))) return false;
  if (need === "grant" && !(offer instanceof UserError)) {
    const { rules } = ctx.settings;
    if (task.stack ? await tryStack(tx, id, rules, offer) : (await tryGrant(tx, id, rules)).length > 0) return false;
  }
  await beginSupervising(tx, id);
  if (hasLostEnvironment && !onlyFollows(seen)) await tx.append(id, "environment.lost", {});
  if (need === "retry" && !task.halt?.outcome) await enqueue(tx, id, ctx.settings.rules);
  return true;
}

/** Records where the task has come to, for `wait`. An outcome is kept only if the task's state does not show it. */
function halt(ctx: Context<"repo">, { task: { id }, notes }: Stretch, outcome: TaskOutcome, lastStep?: Step) {
  return ctx.repo.transact(async (tx) => {
    const task = await tx.task(id);
    const step = nextStep(task);
    const isStuck = step !== "report" && (lastStep === undefined || lastStep === step);
    const kept = isStuck ? { ...outcome, task: undefined, message: redact(outcome.message) } : undefined;
    await tx.append(id, "task.halted", { outcome: kept, notes: [...notes].map(redact) });
    // A failure in a plan stops only the tasks that come after it.
    const hasFailed =
      isStuck || task.phase === "held" || task.lastTurn?.failure || (task.verdict && !awaitsParent(task));
    if (task.planned && hasFailed) await lapse(tx, task, "it failed, and a plan may need its paths");
  });
}

/** Such an error becomes the task's outcome. After any other, the supervisor tries again. */
function isLasting({ signal }: Context<"signal">, error: unknown): error is UserError {
  return error instanceof UserError && !signal.aborted && !isCausedByKill(error);
}

/** Returns whether it took the task. If `ctx.signal` is aborted, the task is left for the next supervisor. */
export async function runStretch(ctx: Context, stretch: Stretch): Promise<boolean> {
  const { task, instructions, notes } = stretch;
  const { id } = task;
  const offer =
    stretch.need === "grant" && task.stack
      ? await prepareOffer(ctx, id).catch((error) => (isLasting(ctx, error) ? error : Promise.reject(error)))
      : undefined;
  if (!(await ctx.repo.transact((tx) => take(tx, ctx, stretch, offer)))) return false;
  if (stretch.hasLostEnvironment && !onlyFollows(task)) ctx.output.note(lostEnvironment);
  if (stretch.need === "retry") for (const note of task.halt?.notes ?? []) notes.add(note);

  const supervise: Instructions["background"] = async (steps) => {
    const retry = `Continue with: ambit resume ${id} --detach`;
    const run = offer instanceof UserError ? Promise.reject(offer) : steps();
    const end = await run.catch((error) => ({ outcome: failure(toUserError(error, retry)), step: undefined }));
    if (stretch.hasLostEnvironment && onlyFollows(task) && (await ctx.repo.store.task(id)).turns > task.turns) {
      await ctx.repo.transact((tx) => tx.append(id, "environment.lost", {}));
      ctx.output.note(lostEnvironment);
    }
    if (ctx.signal.aborted) {
      await ctx.repo.transact(async (tx) => {
        const { lastTurn, turns } = await tx.task(id);
        if (lastTurn?.failure && turns > task.turns) await continueTurn(tx, id);
      });
      ctx.signal.throwIfAborted();
    }
    if (end.outcome.outcome !== "started") await halt(ctx, stretch, end.outcome, end.step);
    return end.outcome;
  };
  await drive(ctx, id, { ...instructions, background: supervise });
  return true;
}
