// What a person can do with a task. For one that stands still, that is what `ambit status` advises.

import type { Context } from "../../context/context.js";
import type { Standing, Step } from "../../model/board.js";
import { isConflictCard } from "../../model/cards/card.js";
import type { Answer, Option, TaskSummary } from "../../model/outcome.js";
import { canBeCarried } from "../../model/stack/facts.js";
import { hasEnded, landedCommits, type Task } from "../../model/task.js";
import { awaitsReview } from "../../model/task-parts/review-check.js";
import { summaryNow } from "../queries/now/activity.js";
import { editorPath } from "../resolve/editor/subject.js";
import { findTask } from "../tasks/find.js";
import { summarize } from "../tasks/summary.js";
import { isDueInBackground, isRunning, isSupervised } from "../tasks/supervision/supervise.js";
import { stallOf } from "./stall.js";

function isBusy(task: Task): boolean {
  return isRunning(task) || isSupervised(task) || isDueInBackground(task) || task.phase === "landing";
}

/** Whether releasing the task would cut off an agent, also one that a person runs by hand. */
export function isInterruptible(task: Task): boolean {
  return isBusy(task) || (task.phase === "working" && !task.agent && task.claim === "live");
}

/** A command that only shows something has no step, since the page shows that itself. */
function stepsFor(task: Task, { name, description }: Option): Step[] {
  switch (name) {
    case "resume":
    case "renew":
    case "propose":
      return [{ action: name, description }];
    case "land":
      // The page has its editor for a conflict, and its own page for a review.
      return task.phase === "reconciling" || awaitsReview(task) ? [] : [{ action: "land", description }];
    case "resolve":
      return [{ action: "resolver", description }];
    case "wait":
      return isDueInBackground(task) ? [{ action: "supervise", description }] : [];
    default:
      return [];
  }
}

function stepsOf(task: Task, { needs }: TaskSummary): Step[] {
  const { phase, heldBy, workspace } = task;
  if (hasEnded(task)) {
    const canUndo = landedCommits(task).length > 0 && !task.undoneBy;
    return canUndo ? [{ action: "undo", description: `Land a commit that takes its work out of ${task.target}` }] : [];
  }
  // Its card has the answers.
  if (heldBy) return [];
  const steps = (needs ?? []).flatMap((need) => stepsFor(task, need));
  if (needs && phase === "working" && task.agent && task.saved)
    steps.push({ action: "propose", description: "Take its work as it is, to read and to land" });
  if (isBusy(task)) steps.push({ action: "stop", description: "Stop it, and keep its work", interrupts: true });
  else if (workspace && canBeCarried(task))
    steps.push({ action: "sync", description: `Bring the newer work of ${task.target} into its workspace` });
  const interrupts = isInterruptible(task);
  return [...steps, { action: "release", description: "End it without landing. Its work stays saved", interrupts }];
}

/** Whether the task needs a person, and neither a card nor a review says so. */
export function isStalled(
  task: Task,
  { needs }: Pick<TaskSummary, "needs">,
  withCard: Set<string | undefined>,
): boolean {
  return needs !== undefined && !task.heldBy && !withCard.has(task.id) && !awaitsReview(task);
}

export async function tasksWithConflictCard({ repo }: Context<"repo">): Promise<Set<string | undefined>> {
  return new Set((await repo.store.openCards()).filter(isConflictCard).map(({ task }) => task));
}

export async function standingOf(
  ctx: Context<"repo" | "settings" | "caller">,
  task: Task,
  summary: TaskSummary,
  withCard: Set<string | undefined>,
): Promise<Standing> {
  const { id, phase, agent, wasEmpty } = task;
  const stall = isStalled(task, summary, withCard) ? await stallOf(ctx, task, summary) : undefined;
  const steps = stepsOf(task, summary);
  return {
    task: summary,
    stall,
    steps,
    proposal: steps.some(({ action }) => action === "land") ? task.proposal?.commit : undefined,
    editor: stall && phase === "reconciling" ? editorPath({ kind: "task", task: id }) : undefined,
    awaitsReview: awaitsReview(task),
    canTell: agent !== undefined && (phase !== "released" || wasEmpty === true),
  };
}

export async function standing(
  ctx: Context<"repo" | "settings" | "caller">,
  request: { task: string },
): Promise<Answer<Standing>> {
  const task = await findTask(ctx, request.task);
  const summary = await summaryNow(ctx, task, await summarize(ctx.repo.store, task));
  return { outcome: "ok", message: "", ...(await standingOf(ctx, task, summary, await tasksWithConflictCard(ctx))) };
}
