// Which paths the tasks have waited for, and for how long.

import type { CostlyPath } from "../../../model/board.js";
import { collisionOf } from "../../../model/grants.js";
import type { Task } from "../../../model/task.js";
import { describeRegion } from "../../../scope/describe.js";
import { mayMeet } from "../../../scope/match.js";
import type { Entry, PathRules } from "../../../scope/region.js";
import { hasSymbolsOrKeys } from "../../../symbols/languages.js";
import type { Period } from "./spans.js";

const maxPaths = 5;

export interface Replayed {
  task: Task;
  periods: Period[];
}

/** A time in which a task waited for a path that another held. */
export interface Blockage {
  waiter: string;
  period: Period;
  path: string;
  from: number;
  to: number;
  help: CostlyPath["help"];
}

function helpFor(held: Entry, wanted: Entry, couldStack: boolean): CostlyPath["help"] {
  if (couldStack) return "stack";
  if (held.kind !== "literal" || wanted.kind !== "literal") return "narrow";
  if (held.symbols && wanted.symbols) return "together";
  return hasSymbolsOrKeys(held.pattern) ? "symbols" : "share";
}

function blockagesBy(holder: Replayed, waiter: Task, period: Period, rules: PathRules): Blockage[] {
  const { wanted: scope = [] } = period;
  return holder.periods.flatMap(({ held: heldScope, isFrozen, ...time }) => {
    const [from, to] = [Math.max(time.from, period.from), Math.min(time.to, period.to)];
    if (!heldScope || from >= to || (isFrozen && waiter.stack) || !mayMeet(heldScope, scope)) return [];
    const found = collisionOf(heldScope, scope, rules);
    if (!found) return [];
    const { held, wanted } = found;
    const file = [held, wanted].find(({ kind }) => kind === "literal");
    const path = held.symbols && wanted.symbols ? found.path : (file?.pattern ?? describeRegion(held));
    return { waiter: waiter.id, period, path, from, to, help: helpFor(held, wanted, isFrozen) };
  });
}

export function blockagesAmong(tasks: Replayed[], rules: PathRules): Blockage[] {
  return tasks.flatMap(({ task, periods }) =>
    periods
      .filter(({ wanted }) => wanted)
      .flatMap((period) =>
        tasks
          .filter((other) => other.task !== task && other.task.target === task.target)
          .flatMap((holder) => blockagesBy(holder, task, period, rules)),
      ),
  );
}

/** The paths with the most waiting between two times. A waiter's time counts once, however many held the path. */
export function costliestPaths(blockages: Blockage[], since: number, now: number): CostlyPath[] {
  const costs = new Map<string, { countedTo: Map<string, number>; byHelp: Map<CostlyPath["help"], number> }>();
  for (const { waiter, path, from, to, help } of blockages.toSorted((a, b) => a.from - b.from)) {
    const cost = costs.get(path) ?? { countedTo: new Map(), byHelp: new Map() };
    const [start, end] = [Math.max(from, cost.countedTo.get(waiter) ?? since), Math.min(to, now)];
    if (start >= end) continue;
    cost.countedTo.set(waiter, end);
    cost.byHelp.set(help, (cost.byHelp.get(help) ?? 0) + end - start);
    costs.set(path, cost);
  }
  return [...costs]
    .map(([path, { countedTo, byHelp }]): CostlyPath => {
      const [help] = [...byHelp].reduce((most, other) => (other[1] > most[1] ? other : most));
      return { path, waitedMs: [...byHelp.values()].reduce((sum, ms) => sum + ms), tasks: countedTo.size, help };
    })
    .sort((a, b) => b.waitedMs - a.waitedMs)
    .slice(0, maxPaths);
}
