import type { Project } from "../../context/project.js";
import { awaitVerdicts } from "../../landing/queue.js";
import { describeScope } from "../../model/describe.js";
import type { TaskOutcome } from "../../model/outcome.js";
import { nextStep, type Step } from "../../model/phases.js";
import { type Task, ungiven } from "../../model/task.js";
import { fileConflict } from "../../store/cards.js";
import { release } from "../../store/claims.js";
import { beginWatch, endWatch } from "../../workspace/outside.js";
import { leaseLost } from "../claims/lease-lost.js";
import { waitForGrant } from "../claims/wait.js";
import { checkTask } from "../proposals/check.js";
import { freeze, unchanged } from "../proposals/freeze.js";
import { enqueue } from "../proposals/land.js";
import { ensureReconciliation } from "../proposals/reconcile.js";
import { agentFailed, report } from "../proposals/report.js";
import { asOutcome } from "../proposals/several.js";
import { ensureWorkspace } from "../tasks/inspect.js";
import { saveTaskWork } from "../tasks/save.js";
import { summaryOf } from "../tasks/summary.js";
import { withSupervision } from "../tasks/supervise.js";
import { beginRepair, feedbackFor, feedbackOnCheck } from "./repair.js";
import { type Instructions, runTurn } from "./turn.js";

async function prepare(project: Project, task: Task): Promise<void> {
  const { id, agent, scope } = task;
  if (agent) project.progress({ kind: "info", task: id, text: `Granted ${id}: ${describeScope(scope)}` });
  const slot = await ensureWorkspace(project, task);
  // When Ambit runs the agent, each turn starts its own watch.
  if (!agent) await beginWatch(project, id, slot.path);
}

async function turn(project: Project, task: Task, instructions: Instructions): Promise<TaskOutcome | undefined> {
  await instructions.job?.acquire();
  const lost = await runTurn(project, task.id, instructions).finally(() => instructions.job?.release());
  await instructions.job?.waitForOthersToStart();
  if (lost.length === 0) return undefined;
  await saveTaskWork(project, await project.store.task(task.id));
  return leaseLost(project, task.id, lost);
}

/** Files a card for a conflict that the task's own agent did not resolve, and runs the resolver if there is one. */
async function resolve(
  project: Project,
  task: Task,
  { job }: Instructions,
  unresolved?: TaskOutcome,
): Promise<TaskOutcome | undefined> {
  const { id } = task;
  const card = await project.transact((tx) => fileConflict(tx, { kind: "task", task: id }));
  const { defaultResolver, workCard } = await import("../resolve/work-card.js");
  const agent = await defaultResolver(project, task.agent);
  if (!agent) {
    project.note(`It is filed as ${card}. To have an agent resolve it: ambit resolve ${id} --agent NAME`);
    return unresolved ?? report(project, await ensureReconciliation(project, id));
  }
  await job?.acquire();
  const outcome = await workCard(project, card, agent).finally(() => job?.release());
  const now = await project.transact(async (tx) => {
    const latest = await tx.task(id);
    if (latest.phase === "proposed" && latest.verdict?.kind === "withdrawn" && !latest.stopped)
      await enqueue(tx, id, project.rules);
    return latest;
  });
  if (outcome.outcome === "resolved") project.note(outcome.message);
  return now.phase === "reconciling" || now.heldBy === card ? outcome : undefined;
}

async function propose(project: Project, task: Task, instructions: Instructions): Promise<TaskOutcome | undefined> {
  const { id } = task;
  if (task.reconciliation) {
    const checked = await checkTask(project, task);
    const feedback = feedbackOnCheck(task, checked);
    if (feedback && (await beginRepair(project, id, feedback))) return undefined;
    if (feedback) return resolve(project, task, instructions, checked);
    if (checked.outcome !== "ok") return checked;
  }
  const frozen = await freeze(project, id);
  endWatch(project, id);
  if (frozen.kind === "refused") return frozen.outcome;
  const now = await project.store.task(id);
  if (frozen.kind === "proposed") return now.phase === "landed" ? report(project, now) : undefined;

  const hasPendingHandOvers = await project.transact(async (tx) => {
    const latest = await tx.task(id);
    if (ungiven(latest).length > 0) return true;
    await release(tx, latest, "its agent changed nothing");
    return false;
  });
  return hasPendingHandOvers
    ? undefined
    : unchanged(project, id, `The agent of ${id} changed nothing, so the claim was released.`);
}

/** A step that returns an outcome ends the run. */
async function runStep(
  project: Project,
  step: Step,
  task: Task,
  instructions: Instructions,
): Promise<TaskOutcome | undefined> {
  const { id } = task;
  switch (step) {
    case "wait":
      return void (await waitForGrant(project, id));
    case "prepare":
      return void (await prepare(project, task));
    case "turn":
      return turn(project, task, instructions);
    case "propose":
      return propose(project, task, instructions);
    case "queue":
      // A hand-over or a stop may have arrived since the task was read.
      return void (await project.transact(
        async (tx) => nextStep(await tx.task(id)) === "queue" && enqueue(tx, id, project.rules),
      ));
    case "submit":
      return void (await (await import("../proposals/submit.js")).submit(project, id));
    case "settle":
      return void (await awaitVerdicts(project, task.target, [id]));
    case "repair":
      return void (await beginRepair(project, id, feedbackFor(await ensureReconciliation(project, id))));
    case "resolve":
      return resolve(project, task, instructions);
    case "report":
      // A stop may come between a turn's end and its freeze.
      if (task.due === "proposal") await saveTaskWork(project, task);
      // An agent that proposed or landed by itself may have continued, and then failed.
      if (task.lastTurn?.failure && (task.phase === "proposed" || task.phase === "landed"))
        return agentFailed(project, task, task.lastTurn);
      return report(project, await ensureReconciliation(project, id));
  }
}

async function runSteps(project: Project, id: string, instructions: Instructions): Promise<TaskOutcome> {
  for (;;) {
    const task = await project.store.task(id);
    const step = nextStep(task);
    // Freezing saves the work, so it runs even after Ctrl-C.
    if (step !== "report" && step !== "propose") project.signal.throwIfAborted();
    const result = await runStep(project, step, task, instructions);
    if (result) return result;
  }
}

/** Advances a task that this process supervises, as far as possible without a person. */
export async function drive(project: Project, id: string, instructions: Instructions): Promise<TaskOutcome> {
  const task = await project.store.task(id);
  const outcome = await asOutcome(project, task, () =>
    withSupervision(project, [task], project.signal, () => runSteps(project, id, instructions)),
  );
  return { ...outcome, task: await summaryOf(project.store, id) };
}
