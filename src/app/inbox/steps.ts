// The steps for which the pages need something other than the command of the same name.

import type { Context } from "../../context/context.js";
import type { Outcome, TaskOutcome } from "../../model/outcome.js";
import { continueInBackground, reviveSupervisor } from "../background/hand-off.js";
import { resumeAnywhere } from "../background/resume.js";
import { resume } from "../run/resume.js";
import { stop } from "../run/stop.js";
import { findTask, requirePerson } from "../tasks/find.js";
import { summaryOf } from "../tasks/summary.js";

/** The agent runs in the background, so that it outlives the server. */
export async function resumeDetached(ctx: Context, request: { task: string; message?: string }): Promise<TaskOutcome> {
  const { agent, phase } = await findTask(ctx, request.task);
  if (!agent && phase === "waiting") return waitInLine(ctx, request.task);
  return resumeAnywhere(ctx, { ...request, detach: agent !== undefined });
}

/** The task waits in the background, also one whose agent a person will start. */
export function waitInLine(ctx: Context, task: string): Promise<TaskOutcome> {
  return resume(ctx, { task, wait: true }, continueInBackground);
}

export function stopTask(ctx: Context, request: { task: string }): Promise<Outcome> {
  return stop(ctx, { tasks: [request.task] });
}

export async function superviseTask(ctx: Context, request: { task: string }): Promise<TaskOutcome> {
  requirePerson(ctx.caller, "start the supervisor");
  const { id } = await findTask(ctx, request.task);
  await reviveSupervisor(ctx);
  return { outcome: "started", task: await summaryOf(ctx.repo.store, id), message: `${id} goes on in the background.` };
}
