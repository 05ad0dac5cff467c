import { messageOf, toUserError, UserError } from "../base/errors.js";
import { redact } from "../base/redact.js";
import type { Judgement } from "../checks/judge.js";
import { Judge, nothingToJudge } from "../checks/judge.js";
import { checksFor } from "../checks/plan.js";
import { landingPolicy } from "../checks/policy.js";
import type { Recorder } from "../checks/suite.js";
import { ActivityFile } from "../context/activity.js";
import type { Context } from "../context/context.js";
import type { Output } from "../context/output.js";
import type { Settings } from "../context/settings.js";
import { isCausedByKill } from "../git/git.js";
import { describeQueueCheck } from "../model/describe/check.js";
import { isElsewhere } from "../model/machines.js";
import type { TaskIn } from "../model/task.js";
import type { Verdict } from "../model/task-state.js";
import { renewClaim } from "../store/claims.js";
import { bisect } from "./bisect.js";
import { BatchChanged, type Drainer, QueueLost } from "./drainer.js";
import { type Batch, integrate, type Step } from "./integrate.js";
import { moveTarget, recoverOpenMove, requeueAfterTargetMoved } from "./move.js";
import { settingsOf } from "./target-settings.js";
import { openTarget } from "./targets/open.js";
import type { Target } from "./targets/target.js";
import { teamSettings } from "./team-settings.js";
import { countableTogether, screen } from "./weakened-gate.js";

const maxErrorsInARow = 3;

function verdictOf({ tip }: Batch, { tree }: Step, { kind, checks }: Judgement): Verdict {
  return kind === "target-red" ? { kind, checks, tip: tip.commit } : { kind: "check-failed", checks, tree };
}

function judgeStep({ judge, tip }: Batch, step: Step, tries: 1 | 2): Promise<Judgement> {
  return judge.judge(step, { commits: [tip.commit] }, tries, step.task.repairOf);
}

async function judgePrefix(batch: Batch, steps: Step[], last: Step, tries: 1 | 2): Promise<Judgement> {
  const tasks = steps.slice(0, steps.indexOf(last) + 1).map(({ task }) => task.id);
  batch.drainer.bisecting = steps.length > 1 ? { tasks, bisectOf: steps.length } : undefined;
  try {
    return await judgeStep(batch, last, tries);
  } finally {
    batch.drainer.bisecting = undefined;
  }
}

function touches({ own }: Step, paths: string[]): boolean {
  return own.some(({ path: ownPath }) =>
    paths.some((path) => ownPath === path || ownPath.startsWith(`${path}/`) || path.startsWith(`${ownPath}/`)),
  );
}

/** Returns whether the steps landed. A step that would overwrite the user's files gets a verdict. */
async function land(
  batch: Batch,
  target: Target,
  steps: Step[],
  judgement: Judgement,
  notes: string[],
): Promise<boolean> {
  const screening = await screen(batch, steps, judgement);
  if (screening.kind === "split") await judgeAndLand(batch, target, screening.steps, notes);
  if (screening.kind !== "clear") return false;
  batch.drainer.runningChecks = undefined;
  const result = await moveTarget(batch, target, steps, judgement.checks, [...notes, ...screening.notes]);
  if (result.kind === "stale" && result.note) notes.push(result.note);
  if (result.kind === "moved") notes.length = 0;
  if (result.kind !== "blocked") return result.kind === "moved";
  const blocked = steps.filter((step) => touches(step, result.paths));
  for (const step of blocked.length > 0 ? blocked : steps) {
    const paths = result.paths.filter((path) => touches(step, [path]));
    await batch.drainer.returnWithVerdict([step.task], { kind: "root-diverged", paths, reason: result.reason });
  }
  return false;
}

/** Gives the task a failing verdict and returns true, unless the target moved away from `onto` during the checks. */
async function refuse(batch: Batch, target: Target, step: Step, judgement: Judgement, onto: string): Promise<boolean> {
  if ((await target.tip()).commit !== onto) return false;
  await batch.drainer.returnWithVerdict([step.task], verdictOf(batch, step, judgement));
  return true;
}

/** When the target itself fails, bisecting proves nothing. Each task is tried alone, in case it fixes the target. */
async function tryEachAlone(batch: Batch, target: Target, tasks: TaskIn<"landing">[], notes: string[]): Promise<void> {
  for (const task of tasks) {
    if (batch.drainer.runningChecks) batch.drainer.runningChecks.tasks = [];
    const [step] = await integrate(batch, [task]);
    if (!step) continue;
    batch.drainer.runningChecks?.tasks.push(task);
    const judgement = await judgeStep(batch, step, 2);
    if (judgement.kind === "pass") return void (await land(batch, target, [step], judgement, notes));
    if (!(await refuse(batch, target, step, judgement, batch.tip.commit))) return;
  }
}

async function judgeAndLand(batch: Batch, target: Target, steps: Step[], notes: string[]): Promise<void> {
  const { tip } = batch;
  const last = steps.at(-1) as Step;
  const whole = last.changed.length > 0 ? await judgeStep(batch, last, 2) : nothingToJudge;
  if (whole.kind === "pass") return void (await land(batch, target, steps, whole, notes));
  if (whole.kind === "target-red" && steps.length > 1) {
    return tryEachAlone(
      batch,
      target,
      steps.map(({ task }) => task),
      notes,
    );
  }
  const { good, evidence, culprit } = await bisect(steps, (step, tries) => judgePrefix(batch, steps, step, tries));
  // The culprit failed on top of the earlier steps. That counts against it only if those steps land.
  if (evidence && !(await land(batch, target, steps.slice(0, good), evidence, notes))) return;
  if (culprit) await refuse(batch, target, steps[good] as Step, culprit, (steps[good - 1] ?? tip).commit);
}

function recorderFor(output: Output, drainer: Drainer): Recorder {
  return {
    started(name, process, reason, log) {
      const tasks = drainer.runningChecks?.tasks.map(({ id }) => id);
      const check = { name, process, reason, tasks, ...drainer.bisecting };
      output.progress({ kind: "step", text: describeQueueCheck(check), log });
      return drainer.transact((tx) => tx.append(drainer.subject, "check.started", check));
    },
    finished: (evidence) => drainer.transact((tx) => tx.append(drainer.subject, "check.finished", evidence)),
  };
}

function beginBatch(settings: Settings, drainer: Drainer, tip: string): Promise<TaskIn<"landing">[]> {
  return drainer.transact(async (tx) => {
    await requeueAfterTargetMoved(tx, drainer.target, tip);
    for (const { id } of await tx.tasksIn(drainer.target, "landing")) {
      if ((await renewClaim(tx, id, settings.rules)).length > 0)
        await tx.append(id, "task.returned", { kind: "lease-lost" });
    }
    const tasks = await tx.tasksIn(drainer.target, "landing");
    await tx.append(drainer.subject, "batch.started", { tasks: tasks.map(({ id }) => id), tip });
    return tasks;
  });
}

/**
 * Processes all queued proposals, with at most one move of the target. Those that get no verdict stay in the queue.
 * `notes` passes notes from an earlier batch to the next landing. `own` are the caller's tasks. Returns whether this
 * machine can drain the queue.
 */
export async function drainBatch(ctx: Context, drainer: Drainer, notes: string[], own: string[]): Promise<boolean> {
  const controller = new AbortController();

  const queued = await ctx.repo.store.tasksIn(drainer.target, "landing");
  // A broken config or an unreachable remote on this machine must not fail tasks that another machine can land.
  let tasks = queued.filter((task) => own.includes(task.id) || !isElsewhere(task, ctx.repo.team));
  let canDrain = tasks.length === queued.length;
  const activity = new ActivityFile(ctx.repo, drainer.subject);
  try {
    // Read the config again: the drainer lands everyone's tasks, and the config may have changed since it started.
    const note = (text: string) => void (notes.includes(text) || notes.push(text));
    const { repo, caller } = ctx;
    const output = activity.feeding({ progress: ctx.output.progress, note });
    const signal = AbortSignal.any([ctx.signal, controller.signal]);
    const local = await settingsOf(repo, drainer.target, undefined, ctx.settings);
    const target = openTarget({ repo, settings: local }, drainer.target);
    const tip = await target.tip();
    const settings =
      (await teamSettings(repo, drainer.target, tip.commit)) ??
      (await settingsOf(repo, drainer.target, tip.commit, local));
    const current = { repo, settings, caller, output, signal };
    const checks = await checksFor(current, tip.commit);
    const judge = new Judge(current, checks, landingPolicy, recorderFor(current.output, drainer));
    const batch = { ctx: current, drainer, tip, checks, judge };
    tasks = await beginBatch(current.settings, drainer, tip.commit);
    canDrain = true;
    const steps = await countableTogether(batch, await integrate(batch, tasks));
    drainer.runningChecks = { tasks: steps.map(({ task }) => task), controller };
    if (steps.length > 0) await judgeAndLand(batch, target, steps, notes);
    drainer.errorsInARow = 0;
  } catch (error) {
    if (error instanceof BatchChanged) return true;
    if (error instanceof QueueLost || ctx.signal.aborted) throw error;
    await recoverOpenMove(ctx, drainer);
    // An unexpected error, such as a killed git, is not a task's fault. It is reported only if it keeps happening.
    const isRetryable = !(error instanceof UserError) || isCausedByKill(error);
    if (isRetryable && ++drainer.errorsInARow < maxErrorsInARow) return true;
    const { code, hints } = toUserError(error);
    await drainer.returnWithVerdict(tasks, { kind: "error", code, message: redact(messageOf(error)), hints });
  } finally {
    activity.close();
    drainer.runningChecks = undefined;
  }
  return canDrain;
}
