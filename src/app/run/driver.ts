import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { awaitVerdicts } from "../../landing/queue.js";
import { onTargetIfValid } from "../../landing/target-settings.js";
import { describeScope } from "../../model/describe/task.js";
import type { FailedTree } from "../../model/evidence.js";
import type { TaskOutcome } from "../../model/outcome.js";
import { nextStep, type Step } from "../../model/phases.js";
import { parentIds } from "../../model/stack/facts.js";
import { pendingHandOvers, type Task } from "../../model/task.js";
import { owesTurn } from "../../model/task-parts/conversation.js";
import { fileConflict } from "../../store/cards.js";
import { release } from "../../store/claims.js";
import { beginWatch, endWatch, withSurveyAhead } from "../../workspace/outside.js";
import { leaseLost } from "../claims/lease-lost.js";
import { noteMissedWork } from "../claims/missed-work.js";
import { waitForGrant } from "../claims/wait.js";
import { waitOutPause } from "../conversation/pause.js";
import { checkTask } from "../proposals/check.js";
import { freeze, unchanged } from "../proposals/freeze.js";
import { enqueue } from "../proposals/land.js";
import { ensureReconciliation } from "../proposals/reconcile.js";
import { agentFailed, report } from "../proposals/report.js";
import { checkForReview } from "../proposals/review/check.js";
import { asOutcome } from "../proposals/several.js";
import { lostCommand } from "../tasks/agent.js";
import { ensureWorkspace } from "../tasks/inspect.js";
import { announce } from "../tasks/notify/announce.js";
import { saveTaskWork } from "../tasks/save.js";
import { waitForOtherTurns } from "../tasks/stack/take-turns.js";
import { summaryOf } from "../tasks/summary.js";
import { withSupervision } from "../tasks/supervision/supervise.js";
import { withActivityFile } from "./live.js";
import { beginRepair, feedbackFor, feedbackOnCheck } from "./repair.js";
import { started } from "./started.js";
import { type Instructions, runTurn } from "./turn.js";

async function prepare(ctx: Context, task: Task, { job }: Instructions): Promise<void> {
  const { id, agent, scope } = task;
  if (agent) ctx.output.progress({ kind: "info", task: id, text: `Granted ${id}: ${describeScope(scope)}` });
  if (task.parents?.length && task.base === undefined)
    ctx.output.note(`${id} begins on the work of ${listSome(parentIds(task))}, and lands after that.`);
  if (task.base === undefined) await noteMissedWork(ctx, task, scope);
  const ensure = () => ensureWorkspace(ctx, task);
  // A task with a job may have to wait for it.
  const slot = await (agent && !job ? withSurveyAhead(ctx, id, ensure) : ensure());
  // When Ambit runs the agent, each turn starts its own watch.
  if (!agent) await beginWatch(ctx, id, slot.path);
}

async function turn(ctx: Context, task: Task, instructions: Instructions): Promise<TaskOutcome | undefined> {
  if (task.agent?.redacted && !instructions.agent) throw lostCommand(task.id);
  if (await waitForOtherTurns(ctx, task, instructions.job)) return undefined;
  if (task.releasedParents) await ensureReconciliation(ctx, task.id);
  if (task.verdict ?? task.reviewCheck) await (await import("../sync/follow.js")).carryForRepair(ctx, task);
  if (task.parents && task.review) await (await import("../sync/follow.js")).carryOntoBranch(ctx, task);
  if ((await instructions.job?.acquire()) === false) return void instructions.job?.release();
  if (instructions.job && (await waitOutPause(ctx, task, instructions.job))) return undefined;
  const lost = await runTurn(ctx, task.id, instructions).finally(() => instructions.job?.release());
  await instructions.job?.waitForOthersToStart();
  if (lost.length === 0) return undefined;
  await saveTaskWork(ctx, await ctx.repo.store.task(task.id));
  return leaseLost(ctx, task.id, lost);
}

/** Files a card for a conflict that the task's own agent did not resolve, and runs the resolver if there is one. */
async function resolve(
  ctx: Context,
  task: Task,
  { job }: Instructions,
  unresolved?: TaskOutcome,
): Promise<TaskOutcome | undefined> {
  const { id } = task;
  const card = await ctx.repo.transact((tx) => fileConflict(tx, { kind: "task", task: id }));
  const { defaultResolver, workCard } = await import("../resolve/work-card.js");
  const agent = await defaultResolver(ctx, task.agent);
  if (!agent) {
    ctx.output.note(`It is filed as ${card}. To have an agent resolve it: ambit resolve ${id} --agent NAME`);
    return unresolved ?? report(ctx, await ensureReconciliation(ctx, id));
  }
  if (await waitForOtherTurns(ctx, await ctx.repo.store.task(id), job)) return undefined;
  if ((await job?.acquire()) === false) return report(ctx, await ctx.repo.store.task(id));
  const outcome = await workCard(ctx, card, agent).finally(() => job?.release());
  const now = await ctx.repo.transact(async (tx) => {
    const latest = await tx.task(id);
    if (latest.phase === "proposed" && latest.verdict?.kind === "withdrawn" && !latest.stopped)
      await enqueue(tx, id, ctx.settings.rules);
    return latest;
  });
  if (outcome.outcome === "resolved") ctx.output.note(outcome.message);
  return now.phase === "reconciling" || now.heldBy === card ? outcome : undefined;
}

async function propose(ctx: Context, task: Task, instructions: Instructions): Promise<TaskOutcome | undefined> {
  const { id } = task;
  if (task.reconciliation) {
    let failed: FailedTree | undefined;
    const checked = await checkTask(ctx, task, { repairOf: task.repairOf, onFailure: (it) => (failed = it) });
    const feedback = feedbackOnCheck(task, checked);
    if (feedback && (await beginRepair(ctx, id, feedback, failed))) return undefined;
    if (feedback) return resolve(ctx, task, instructions, checked);
    if (checked.outcome !== "ok") return checked;
  }
  const frozen = await freeze(ctx, id);
  endWatch(ctx.repo, id);
  if (frozen.kind === "refused") return frozen.outcome;
  const now = await ctx.repo.store.task(id);
  if (frozen.kind === "proposed") return now.phase === "landed" ? report(ctx, now) : undefined;

  const did = frozen.hasLeftOut ? "left nothing to land" : "changed nothing";
  const hasPendingHandOvers = await ctx.repo.transact(async (tx) => {
    const latest = await tx.task(id);
    if (pendingHandOvers(latest).length > 0 || owesTurn(latest)) return true;
    await release(tx, latest, `its agent ${did}`, true);
    return false;
  });
  return hasPendingHandOvers
    ? undefined
    : unchanged(ctx.repo, id, `The agent of ${id} ${did}, so the claim was released.`);
}

/** A step that returns an outcome ends the run. */
async function runStep(
  ctx: Context,
  step: Step,
  task: Task,
  instructions: Instructions,
): Promise<TaskOutcome | undefined> {
  const { id } = task;
  switch (step) {
    case "await-after": {
      const { checkAfter, waitForEarlier } = await import("../claims/after.js");
      if (!instructions.background) return void (await waitForEarlier(ctx, id));
      await checkAfter(ctx, id);
      return started(ctx, id);
    }
    case "draft":
      return (await import("./draft.js")).draftForTask(ctx, task, instructions);
    case "wait":
      if (instructions.background) return started(ctx, id);
      return void (await (task.stack ? (await import("../claims/stack/grant.js")).waitToStack : waitForGrant)(ctx, id));
    case "await-paths":
      instructions.job?.release();
      return (await import("../sync/widen.js")).awaitPaths(ctx, id);
    case "follow":
      return void (await (await import("../sync/follow.js")).follow(ctx, task));
    case "prepare":
      return void (await prepare(ctx, task, instructions));
    case "turn":
      return turn(ctx, task, instructions);
    case "propose":
      return propose(ctx, task, instructions);
    case "queue":
      // A hand-over or a stop may have arrived since the task was read.
      return void (await ctx.repo.transact(
        async (tx) => nextStep(await tx.task(id)) === "queue" && enqueue(tx, id, ctx.settings.rules),
      ));
    case "submit":
      return void (await (await import("../proposals/submit.js")).submit(ctx, id));
    case "check-review":
      return void (await checkForReview(ctx, task));
    case "await-verdict":
      return void (await awaitVerdicts(ctx, task.target, [id]));
    case "repair":
      return void (await beginRepair(ctx, id, feedbackFor(await ensureReconciliation(ctx, id))));
    case "resolve":
      return resolve(ctx, task, instructions);
    case "report":
      // A stop may come between a turn's end and its freeze.
      if (task.due === "proposal") await saveTaskWork(ctx, task);
      // An agent that proposed or landed by itself may have continued, and then failed.
      if (task.lastTurn?.failure && (task.phase === "proposed" || task.phase === "landed"))
        return agentFailed(ctx, task, task.lastTurn);
      return report(ctx, await ensureReconciliation(ctx, id));
  }
}

async function runSteps(given: Context, id: string, instructions: Instructions) {
  for (let ctx = given; ; ) {
    const task = await ctx.repo.store.task(id);
    const step = nextStep(task);
    // Freezing saves the work, so it runs even after Ctrl-C.
    if (step !== "report" && step !== "propose") ctx.signal.throwIfAborted();
    if (step !== "report") ctx = await onTargetIfValid(ctx, task.target);
    const result = await runStep(ctx, step, task, instructions);
    if (result) return { outcome: result, step };
  }
}

/** Advances a task that this process supervises, as far as possible without a person. */
export async function drive(ctx: Context, id: string, instructions: Instructions): Promise<TaskOutcome> {
  const task = await ctx.repo.store.task(id);
  const steps = () => withActivityFile(ctx, id, instructions, (live, given) => runSteps(live, id, given));
  const { background } = instructions;
  const outcome = await asOutcome(ctx, task, () =>
    background
      ? withSupervision(ctx, [task], undefined, () => background(steps))
      : withSupervision(ctx, [task], ctx.signal, async () => (await steps()).outcome),
  );
  const result = { ...outcome, task: await summaryOf(ctx.repo.store, id) };
  await announce(ctx, result, background !== undefined);
  return result;
}
