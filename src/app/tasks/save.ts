import type { Context } from "../../context/context.js";
import { isElsewhere } from "../../model/machines.js";
import { activeBase, type Task } from "../../model/task.js";
import { saveCommitsOfDeleted, saveWork, whyUnsaveable } from "../../workspace/save.js";
import { type Snapshot, takeSnapshot } from "../../workspace/snapshot.js";
import { workspaceOf } from "./inspect.js";

/** Saves a task's workspace under the task's ref, and reports anything that git cannot save. */
export async function saveTaskWork(ctx: Context<"repo" | "output">, task: Task): Promise<Snapshot | undefined> {
  if (isElsewhere(task, ctx.repo.team)) return undefined;
  const slot = workspaceOf(ctx.repo, task);
  if (!slot) return void (await saveCommitsOfDeleted(ctx, task));
  const snapshot = await takeSnapshot(slot, activeBase(task) as string);
  await saveWork(ctx, slot, task.id, snapshot);
  const left = whyUnsaveable(snapshot);
  if (left) ctx.output.note(`Not saved in git, and kept in ${slot.path}: ${left}.`);
  return snapshot;
}
