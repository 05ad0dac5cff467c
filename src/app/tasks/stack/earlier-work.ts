import type { Context } from "../../../context/context.js";
import { lendsTo } from "../../../model/stack/line.js";
import type { Task } from "../../../model/task.js";
import { tipFor } from "../tip.js";
import { stackOn } from "./base.js";

/**
 * The target with the proposals of the `earlier` tasks that are frozen now, as a commit in which to read or draft a
 * scope. It is undefined if there are none, or if they do not merge.
 */
export async function withEarlierWork(
  ctx: Context,
  destination: Pick<Task, "target" | "land">,
  earlier: string[] = [],
): Promise<string | undefined> {
  const open = earlier.length > 0 ? await ctx.repo.store.openTasks() : [];
  const frozen = open.filter((task) => earlier.includes(task.id) && lendsTo(task, destination));
  if (frozen.length === 0) return undefined;
  return (await stackOn(ctx, await tipFor(ctx, destination), frozen, open))?.commit;
}
