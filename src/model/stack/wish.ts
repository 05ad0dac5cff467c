// A wish is a widening that waits. Its task holds paths meanwhile, so unlike a new request it can close a cycle.

import type { PathRules } from "../../scope/region.js";
import type { Task } from "../task.js";
import { parentIds } from "./facts.js";
import { canEverLend, Line } from "./line.js";

/** What a task must reach so that another can go on. */
type Goal = [id: string, state: "frozen" | "landed"];

/** The wish of a task that was stopped, or whose command has ended, keeps nobody waiting. */
function isPursued({ wish, stopped, lastTurn, supervisor, background }: Task): boolean {
  return wish !== undefined && !stopped && !lastTurn?.failure && (supervisor ?? background) !== undefined;
}

function goalsOfWish(task: Task, line: Line): Goal[] {
  const { blockers, stackWait } = line.placeOfWish(task);
  return [
    ...blockers.map(({ task: holder }): Goal => [holder.id, canEverLend(holder, task) ? "frozen" : "landed"]),
    ...(stackWait?.tasks ?? []).map((id): Goal => [id, "landed"]),
  ];
}

/** If the task's wish could only come true after the task has finished, returns the tasks in that cycle, itself first. */
export function cycleOfWaits(task: Task, open: Task[], rules: PathRules): string[] | undefined {
  const line = new Line(open, rules);
  const byId = new Map(open.map((other) => [other.id, other]));
  byId.set(task.id, task);
  // An agent that waits for paths ends its turn, and so lets other turns begin.
  const keepsWorking = (id: string) => byId.get(id)?.wish?.inCommand || !byId.get(id)?.wish;
  const needs = ([id, state]: Goal): Goal[] => {
    const other = byId.get(id);
    if (!other) return [];
    if (state === "landed") return [[id, "frozen"], ...parentIds(other).map((parent): Goal => [parent, "landed"])];
    if (isPursued(other)) return goalsOfWish(other, line);
    return (other.supervisor ? (other.turnWaitsFor ?? []) : []).filter(keepsWorking).map((it) => [it, "frozen"]);
  };
  const seen = new Set<string>();
  const search = (goals: Goal[]): string[] | undefined => {
    for (const goal of goals) {
      if (goal[0] === task.id) return [];
      if (seen.has(goal.join())) continue;
      seen.add(goal.join());
      const rest = search(needs(goal));
      if (rest) return [goal[0], ...rest];
    }
    return undefined;
  };
  const cycle = search(goalsOfWish(task, line));
  return cycle && [...new Set([task.id, ...cycle])];
}

/** If `child` is built on `task`, returns the cycle that it would close as a parent of `task`. */
export function cycleOfParents(task: Task, child: Task, open: Task[]): string[] | undefined {
  for (const id of parentIds(child)) {
    const parent = open.find((other) => other.id === id);
    const rest = id === task.id ? [id] : parent && cycleOfParents(task, parent, open);
    if (rest) return [task.id, child.id, ...rest.slice(1)];
  }
  return undefined;
}

/** How many tasks the longest chain has that begins with this one. */
export function heightOf(task: Task, open: Task[]): number {
  const children = open.filter((other) => parentIds(other).includes(task.id));
  return 1 + Math.max(0, ...children.map((child) => heightOf(child, open)));
}
