// Walks over the open tasks of one target, by their parents.

import type { Task } from "../task.js";
import { parentIds } from "./facts.js";

/** These tasks and all that they were built on, each after its own parents. */
export function withAncestors(tasks: Task[], open: Task[]): Task[] {
  const ordered = new Set<Task>();
  const visit = (task: Task) => {
    if (ordered.has(task)) return;
    for (const parent of parentsIn(task, open)) visit(parent);
    ordered.add(task);
  };
  for (const task of tasks) visit(task);
  return [...ordered];
}

export function parentsIn(task: Task, open: Task[]): Task[] {
  return parentIds(task).flatMap((id) => open.find((other) => other.id === id) ?? []);
}

/** The task with all that it was built on and all that was built on it, each after its own parents. */
export function stackAround(task: Task, open: Task[]): Task[] {
  const others = open.filter(({ id }) => id !== task.id).sort((a, b) => a.createdAt - b.createdAt);
  const all = [task, ...others];
  const above = others.filter((other) => other.parents?.length && withAncestors([other], all).includes(task));
  return withAncestors([task, ...above], all);
}

/** How many tasks the longest chain has that ends in one of these. */
export function depthOf(tasks: Task[], open: Task[]): number {
  const depths = new Map<string, number>();
  const deepest = (ids: string[]) => Math.max(0, ...ids.map((id) => depths.get(id) ?? 0));
  for (const task of withAncestors(tasks, open)) depths.set(task.id, 1 + deepest(parentIds(task)));
  return deepest(tasks.map(({ id }) => id));
}

/** Changes when any of these tasks, or one that they were built on, ends or is proposed again. */
export function stackKey(tasks: Task[], open: Task[]): string {
  return withAncestors(tasks, open)
    .map(({ id, proposal, review }) => `${id}:${(review?.head ?? proposal?.commit)?.slice(0, 12)}`)
    .sort()
    .join(" ");
}
