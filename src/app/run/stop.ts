import { UserError } from "../../base/errors.js";
import { endGroup } from "../../base/processes.js";
import { pause } from "../../base/timing.js";
import type { Project } from "../../context/project.js";
import { recoverQueue } from "../../landing/queue.js";
import { quoted } from "../../model/describe.js";
import { isElsewhere, placeOf } from "../../model/machines.js";
import type { Outcome, Success } from "../../model/outcome.js";
import type { OneTask } from "../../model/requests.js";
import { hasEnded, type Task, taskRef, ungiven } from "../../model/task.js";
import { release as endClaim, isPinned } from "../../store/claims.js";
import type { Transaction } from "../../store/transaction.js";
import { endWatch } from "../../workspace/outside.js";
import { asOutcome, combine } from "../proposals/several.js";
import { findOwnTask } from "../tasks/find.js";
import { taskOption } from "../tasks/options.js";
import { recover } from "../tasks/recover.js";
import { saveTaskWork } from "../tasks/save.js";
import { summaryOf } from "../tasks/summary.js";
import { isSupervised } from "../tasks/supervise.js";

/** A move of the target that has begun is finished first. Until then, it is unknown whether the task has landed. */
async function whenUnpinned(
  project: Project,
  { id, target }: Task,
  change: (tx: Transaction, task: Task) => Promise<void>,
): Promise<Task> {
  for (;;) {
    const before = await project.transact(async (tx) => {
      const task = await tx.task(id);
      if (await isPinned(tx, task)) return undefined;
      if (!hasEnded(task)) await change(tx, task);
      return task;
    });
    if (before) return before;
    await recoverQueue(project, target);
    await pause(50, project.signal);
  }
}

/** Stops the agent, even if its supervisor has died, and makes sure that its work is saved. */
async function endAgent(project: Project, task: Task): Promise<void> {
  const { id, turn } = task;
  if (isElsewhere(task, project.team)) {
    if (turn)
      project.note(`Its agent is ${placeOf(task, project.team)}, where its supervisor ends it within ten seconds.`);
    return;
  }
  if (turn && project.actor.task !== id) {
    await endGroup(turn);
    await recover(project);
    for (const deadline = Date.now() + 10_000; Date.now() < deadline && isSupervised(await project.store.task(id)); )
      await pause(25);
  }
  await saveTaskWork(project, await project.store.task(id));
}

async function savedWork(project: Project, id: string): Promise<string> {
  const task = await project.store.task(id);
  if (isElsewhere(task, project.team)) return ` Its work stays ${placeOf(task, project.team)}.`;
  return task.saved ? ` Its work is saved under ${taskRef(id, "work")}.` : "";
}

async function stopOne(project: Project, found: Task): Promise<Success> {
  const { id } = found;
  const isQueued = ({ phase, verdict }: Task) => phase === "landing" || verdict?.kind === "target-red";
  // A worker on another machine is not the task's supervisor.
  const hasResolver = project.team && (await project.store.openCards(id)).some(({ resolution }) => resolution?.worker);
  const isBusy = (task: Task) => hasResolver || isQueued(task) || isSupervised(task) || task.turn !== undefined;
  const before = await whenUnpinned(project, found, async (tx, task) => {
    if (isBusy(task)) await tx.append(id, "task.stopped", {});
    if (isQueued(task)) await tx.append(id, "task.returned", { kind: "withdrawn" });
  });
  await endAgent(project, before);
  const task = await summaryOf(project.store, id);
  if (hasEnded(before) || !isBusy(before))
    return { outcome: "unchanged", task, message: `Nothing was running for ${id}, which is ${task.phase}.` };
  const options = [taskOption("resume", id, "Resume it"), taskOption("release", id, "Release it")];
  return { outcome: "ok", task, options, message: `Stopped ${id}.${await savedWork(project, id)}` };
}

export async function stop(project: Project, request: { tasks: string[] }): Promise<Outcome> {
  const tasks = await Promise.all(request.tasks.map((name) => findOwnTask(project, name)));
  return combine(await Promise.all(tasks.map((task) => asOutcome(project, task, () => stopOne(project, task)))));
}

export async function release(project: Project, request: OneTask): Promise<Success> {
  const found = await findOwnTask(project, request.task);
  const { id } = found;
  const before = await whenUnpinned(project, found, async (tx, task) => {
    if (task.turn) await tx.append(id, "task.stopped", {});
    await endClaim(tx, task, `by ${project.actor.task ? "an agent" : project.actor.name}`);
  });
  if (hasEnded(before))
    return {
      outcome: "unchanged",
      task: await summaryOf(project.store, id),
      message: `${id} was already ${before.phase}.`,
    };
  // A workspace with unsaved work is never reset, so the claim can end even if saving fails.
  await endAgent(project, before).catch((error) =>
    error instanceof UserError ? project.note(error.message) : Promise.reject(error),
  );
  endWatch(project, id);
  for (const { intent } of ungiven(before))
    project.note(`${quoted(intent)} was handed over to it and not done. A checkpoint keeps that: ambit cards`);
  if (before.review) project.note(`Its pull request stays open: ${before.review.url}`);
  return {
    outcome: "ok",
    task: await summaryOf(project.store, id),
    message: `Released ${id}.${await savedWork(project, id)}`,
  };
}
