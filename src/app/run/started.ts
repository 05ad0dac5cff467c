import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { describePlace } from "../../model/describe/stack.js";
import type { Success } from "../../model/outcome.js";
import { canStart, Line } from "../../model/stack/line.js";
import type { Task } from "../../model/task.js";
import { summarize } from "../tasks/summary.js";

async function describeWait(ctx: Context<"repo" | "settings">, task: Task): Promise<string | undefined> {
  if (task.phase !== "waiting") return undefined;
  if (task.after?.length) return `It waits for ${listSome(task.after)} to ${task.stack ? "propose its work" : "land"}.`;
  if (task.needsDraft) return "Its agent drafts a scope first.";
  const place = new Line(await ctx.repo.store.openTasks(), ctx.settings.rules).placeOf(task);
  return canStart(place) ? undefined : describePlace(place, task).text;
}

/** The outcome for a task that goes on in the background. */
export async function started(ctx: Context<"repo" | "settings">, id: string): Promise<Success> {
  const task = await ctx.repo.store.task(id);
  const lines = [
    `Started ${task.name ? `${task.name} (${id})` : id} in the background.`,
    await describeWait(ctx, task),
  ];
  return { outcome: "started", task: await summarize(ctx.repo.store, task), message: lines.filter(Boolean).join("\n") };
}
