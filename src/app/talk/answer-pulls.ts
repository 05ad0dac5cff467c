// Gives the comments on a task's pull request, and its failures in CI, to the task's agent as its next turn.

import { hasCode } from "../../base/errors.js";
import { newId } from "../../base/ids.js";
import { count } from "../../base/words.js";
import { namesOf } from "../../checks/forge/verdict.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { type Host, openHost } from "../../forge/open.js";
import { onTargetIfValid } from "../../landing/target-settings.js";
import { isElsewhere } from "../../model/machines.js";
import type { Task } from "../../model/task.js";
import { canAnswerPull } from "../../model/task-parts/pull-news.js";
import { handOff } from "../background/hand-off.js";
import { isBeingWorked } from "../cards/lease.js";
import { openCardOf } from "../pulls/cards.js";
import { describeFailure, describeRemarks, newFailure, newRemarks } from "../pulls/news.js";
import { agentFor } from "../run/resume.js";
import { beginSupervising } from "../tasks/supervision/supervise.js";

/** A program that comments on every push from a person's account would otherwise keep an agent busy for ever. */
const maxTurnsForComments = 20;

async function answerPull(ctx: Context, host: Host, task: Task, number: number): Promise<void> {
  const { repo, output } = ctx;
  const { id, pullNews } = task;
  // The resolver is about to push to the branch.
  const card = await openCardOf(repo.store, number);
  if (card && (await isBeingWorked(repo.store, card))) return;
  const pull = await host.forge.pull(number);
  if (pull.state !== "open") return;

  const unheard = await newRemarks(host, task, pull);
  const remarks = (pullNews?.turns ?? 0) < maxTurnsForComments ? unheard : [];
  if (remarks.length < unheard.length)
    output.note(
      `${id} has had ${maxTurnsForComments} turns for comments. Pass more on with: ambit tell ${id} "MESSAGE"`,
    );
  const failure = await newFailure(host, task, pull);
  if (!failure && remarks.length === 0) return;

  // Like `tell`, a person's comment gives the agent all of its repair turns again.
  const [repairs, allowed] = [remarks.length > 0 ? 0 : task.repairs, task.agent?.repairTurns ?? 0];
  const feedback = failure && repairs < allowed ? await describeFailure(task, pull, failure) : undefined;
  const hasTurn = remarks.length > 0 || feedback !== undefined;
  const agent = hasTurn ? await agentFor(await onTargetIfValid(ctx, task.target), task, {}) : undefined;
  const isRecorded = await repo.transact(async (tx) => {
    const now = await tx.task(id);
    // Another worker or server may have read the same news.
    if (!canAnswerPull(now) || now.updatedAt !== task.updatedAt || now.turns !== task.turns) return false;
    await tx.append(id, "review.heard", { remarks: remarks.map((remark) => remark.id), failedHead: failure?.head });
    if (remarks.length > 0) {
      await tx.append(id, "message.sent", { id: newId("m-"), text: describeRemarks(pull, remarks), isFromForge: true });
      await tx.append(id, "task.resumed", {});
    }
    if (feedback) await tx.append(id, "repair.started", { feedback });
    if (hasTurn && !now.background) await tx.append(id, "task.detached", { checkout: repo.checkout });
    if (hasTurn) await beginSupervising(tx, id);
    return true;
  });
  if (!isRecorded) return;
  if (hasTurn) await handOff(ctx, { [id]: { agent } });

  if (remarks.length > 0) output.note(`#${number} has ${count(remarks.length, "new comment")}, so ${id} gets a turn.`);
  if (!failure) return;
  const next = feedback
    ? `${id} gets repair turn ${repairs + 1} of ${allowed}.`
    : `${id} has no repair turn left. To go on: ambit tell ${id} "MESSAGE"`;
  output.note(`#${number} fails ${namesOf(failure.statuses)} in CI. ${next}`);
}

export async function tasksThatCanAnswer({ store, team }: Repo): Promise<Task[]> {
  return (await store.openTasks()).filter((task) => canAnswerPull(task) && !isElsewhere(task, team));
}

/** The turns run in the background. With no task that could take one, the forge is not asked. */
export async function answerPulls(ctx: Context): Promise<void> {
  const { store } = ctx.repo;
  for (const listed of await tasksThatCanAnswer(ctx.repo)) {
    ctx.signal.throwIfAborted();
    const task = await store.task(listed.id);
    if (!task.review || !canAnswerPull(task)) continue;
    const { number } = task.review;
    await answerPull(ctx, await openHost(ctx), task, number).catch((error) => {
      // These errors would repeat for every remaining pull request.
      if (!hasCode(error) || ["interrupted", "rate-limited", "bad-token"].includes(error.code)) throw error;
      ctx.output.note(`#${number}: ${error.message}`);
    });
  }
}
