import type { Context } from "../../context/context.js";
import type { TaskOutcome } from "../../model/outcome.js";
import type { RunRequest, StartRequest } from "../../model/requests.js";
import { report } from "../proposals/report.js";
import { requestTask } from "../run/request.js";
import { started } from "../run/started.js";
import type { Instructions } from "../run/turn.js";
import { handOff, letGo } from "./hand-off.js";

/** Gives a background task that has just been recorded to the supervisor. */
async function detach(ctx: Context, id: string, instructions: Instructions): Promise<TaskOutcome> {
  const { intent, agent, message } = instructions;
  if ((await ctx.repo.store.task(id)).phase === "held") {
    await letGo(ctx.repo, [id]);
    return report(ctx, await ctx.repo.store.task(id));
  }
  await handOff(ctx, { [id]: { intent, agent, message } });
  return started(ctx, id);
}

/** Implements `start` and `run --detach`. */
export function runDetached(ctx: Context, request: RunRequest): Promise<TaskOutcome> {
  return requestTask(ctx, "run", { ...request, detach: true }, detach);
}

export function start(ctx: Context, request: StartRequest): Promise<TaskOutcome> {
  return runDetached(ctx, { ...request, stack: true });
}
