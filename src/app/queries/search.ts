import pMap from "p-map";
import { attempt } from "../../base/attempt.js";
import type { Context } from "../../context/context.js";
import type { Found } from "../../model/board.js";
import type { Task } from "../../model/task.js";
import { describeRegion } from "../../scope/describe.js";
import { presencesOf, summarizeWith } from "../tasks/history/presence.js";
import { entriesAt, regionAt } from "./claims-map.js";

/** Finds tasks, however old, by their words or by a path that their scope covers. */
export async function search(
  ctx: Context<"repo" | "settings" | "caller">,
  { text = "", limit = 20 }: { text?: string; limit?: number },
): Promise<Found> {
  const { store } = ctx.repo;
  const wanted = text.toLowerCase();
  // Any word would be a path in the claim `**`.
  const region = /^\S*[./]\S*$/.test(text) ? attempt(() => regionAt(text)) : undefined;
  const matches = (task: Task) =>
    [task.id, task.name ?? "", task.intent, task.holder, ...task.scope.map(describeRegion)].some((words) =>
      words.toLowerCase().includes(wanted),
    ) ||
    (region !== undefined && entriesAt(task, [region], ctx.settings.rules).length > 0);
  const open = (await store.openTasks()).filter(matches).map(({ id }) => id);
  const past = (await store.endedTasks(text ? Number.MAX_SAFE_INTEGER : limit + 1)).filter(matches);
  const shown = past.slice(0, limit);
  const presences = await presencesOf(ctx, shown, "list");
  const ended = await pMap(shown, (task) => summarizeWith(store, task, presences.get(task.id)), { concurrency: 4 });
  return { outcome: "ok", message: "", open, ended, hasMore: past.length > limit };
}
