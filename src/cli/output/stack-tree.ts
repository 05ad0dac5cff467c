// Orders tasks so that each stack reads as a tree.

import { listSome } from "../../base/words.js";
import type { TaskSummary } from "../../model/outcome.js";

/** Deeper tasks are not indented further, so that a row still fits 80 columns. */
const maxLevels = 6;

export interface TreeRow {
  task: TaskSummary;
  /** The first task of its tree. */
  root: TaskSummary;
  /** Goes before the task's first line. */
  branch: string;
  /** Goes before its other lines. It is as wide as `branch`. */
  guide: string;
  /** The names of its parents, without those that another parent was built on. */
  parents: string[];
  /** Whether the tree alone shows all of `parents`. */
  isDrawnInFull: boolean;
}

/** A child is drawn once, below its deepest parent. The other tasks keep their order. */
export function stackTree(tasks: TaskSummary[]): TreeRow[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const ancestors = new Map<string, Set<string>>();
  const ancestorsOf = (id: string): Set<string> => {
    const parents = byId.get(id)?.parents ?? [];
    const found = ancestors.get(id) ?? new Set(parents.flatMap((parent) => [parent, ...ancestorsOf(parent)]));
    ancestors.set(id, found);
    return found;
  };
  const nearestParents = ({ parents = [] }: TaskSummary) =>
    parents
      .filter((id) => !parents.some((other) => ancestorsOf(other).has(id)))
      .sort((a, b) => ancestorsOf(b).size - ancestorsOf(a).size);

  const below = new Map<string | undefined, TaskSummary[]>();
  for (const task of tasks) {
    const parent = nearestParents(task).find((id) => byId.has(id));
    below.set(parent, below.get(parent) ?? []);
    below.get(parent)?.push(task);
  }

  const rows: TreeRow[] = [];
  const draw = (task: TaskSummary, root: TaskSummary, level: number, branch: string, guide: string) => {
    const parents = nearestParents(task).map((id) => byId.get(id)?.name ?? id);
    const isDrawnInFull = parents.length === Math.min(level, 1) && level <= maxLevels;
    rows.push({ task, root, branch, guide, parents, isDrawnInFull });
    const children = below.get(task.id) ?? [];
    const indent = guide.slice(0, 2 * (maxLevels - 1));
    for (const child of children) {
      const isLast = child === children.at(-1);
      draw(child, root, level + 1, indent + (isLast ? "└ " : "├ "), indent + (isLast ? "  " : "│ "));
    }
  };
  for (const root of below.get(undefined) ?? []) draw(root, root, 0, "", "");
  return rows;
}

/** What a task's work is on top of: its parents, or else its target. */
export function baseText({ parents, task }: TreeRow): string {
  return `on ${parents.length > 0 ? listSome(parents, 3) : task.target}`;
}
