// A claim that has lapsed keeps nobody waiting, but its work may still land. Whoever gets its paths is told.

import type { Context } from "../../context/context.js";
import { quoted } from "../../model/describe/task.js";
import { blockingPath, writes } from "../../model/grants.js";
import { withAncestors } from "../../model/stack/family.js";
import { lendsTo } from "../../model/stack/line.js";
import type { Task } from "../../model/task.js";
import { matches } from "../../scope/match.js";
import type { Scope } from "../../scope/region.js";
import { changesOf } from "../tasks/inspect.js";

const maxNamed = 5;

/** A file in `scope` that the other task has changed. Its work may be on another machine, and then its claim must do. */
async function changedPath(ctx: Context<"repo" | "settings">, other: Task, scope: Scope) {
  const { rules } = ctx.settings;
  const claimed = blockingPath(writes(other.scope), writes(scope), rules);
  if (claimed === undefined) return undefined;
  const paths = await changesOf(ctx, other).catch(() => [{ path: claimed }]);
  return paths.find(({ path }) => writes(scope).some((entry) => matches(entry, path, rules)))?.path;
}

/** Says which tasks with a lapsed claim have changed something in `scope`, which `task` has just got without that work. */
export async function noteMissedWork(
  ctx: Context<"repo" | "settings" | "output">,
  task: Task,
  scope: Scope,
): Promise<void> {
  const open = await ctx.repo.store.openTasks();
  const lapsed = open.filter(({ claim, target }) => claim === "lapsed" && target === task.target);
  const family = withAncestors([task], open).map(({ id }) => id);
  let named = 0;
  for (const other of lapsed.filter(({ id }) => !family.includes(id))) {
    const path = await changedPath(ctx, other, scope);
    if (path === undefined) continue;
    const next = `Whichever lands second may conflict. See that work: ambit diff ${other.id}`;
    const better =
      lendsTo(other, task) && !task.stack && !task.base ? " With --stack, a task starts on top of such work." : "";
    ctx.output.note(
      `${task.id} does not have the work of ${other.id}, ${quoted(other.intent)}, which changes ${path}. That task's claim lapsed before it landed.${better} ${next}`,
    );
    if (++named === maxNamed) return;
  }
}
