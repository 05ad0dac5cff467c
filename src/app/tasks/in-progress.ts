import type { Context } from "../../context/context.js";
import type { Success } from "../../model/outcome.js";
import { findCard, findTask } from "./find.js";
import { summarize } from "./summary.js";

/** Identifies a task, directly or through one of its cards. */
export interface About {
  task?: string;
  card?: string;
}

/** Returns a task's state if its agent is running, or it is in the landing or wait queue. These can take an hour. */
export async function taskInProgress(
  ctx: Context<"repo" | "caller">,
  { task: name, card }: About,
): Promise<Success | undefined> {
  const found = await findTask(ctx, card === undefined ? name : (await findCard(ctx.repo, card)).task);
  if (!found.turn && found.phase !== "landing" && found.phase !== "waiting") return undefined;
  const task = await summarize(ctx.repo.store, found);
  return { outcome: "ok", task, message: `${task.id} is in progress: ${task.state}.` };
}
