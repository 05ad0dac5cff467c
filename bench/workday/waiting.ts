// What the tasks waited for. Each moment of a task has one reason: the first that applies.

import { jobs } from "./model.js";
import type { Span, TaskTimes, Timeline } from "./timeline.js";

export const reasons = ["patch", "paths", "line", "job", "review", "parent", "queue", "other"] as const;
export type Reason = (typeof reasons)[number];

export interface Waiting {
  /** Summed over the tasks. */
  minutes: Record<Reason, number>;
  /** The minutes of `paths` and `line` by path, the largest first. */
  paths: { path: string; minutes: number }[];
}

/** `path` is what the task and the one in its way both claim. */
type Wait = { reason: Reason; path?: string };

function beforeGrant({ tasks, mode }: Timeline, task: TaskTimes, time: number): Wait {
  const isFree = (other?: TaskTimes) => time >= ((mode === "stack" ? other?.proposed : other?.landed) ?? 0);
  const hasItsPatches = ({ needs }: TaskTimes) => needs.every((index) => isFree(tasks[index]));
  const pathOf = (isInTheWay: (other: TaskTimes) => boolean) =>
    [...task.overlaps].find(([index]) => isInTheWay(tasks[index] as TaskTimes))?.[1];

  if (time < task.requested) return { reason: "other" };
  if (!hasItsPatches(task)) return { reason: "patch" };
  const held = pathOf((other) => other.granted <= time && !isFree(other));
  if (held !== undefined) return { reason: "paths", path: held };
  if (tasks.filter(({ granted, proposed }) => granted <= time && time < proposed).length >= jobs)
    return { reason: "job" };
  const wanted = pathOf((other) => time < other.granted && other.granted < task.granted && hasItsPatches(other));
  return wanted === undefined ? { reason: "other" } : { reason: "line", path: wanted };
}

/** Undefined while the task's agent or its check runs, and after it has landed. */
function waitOf(timeline: Timeline, index: number, time: number): Wait | undefined {
  const { tasks, checks, review } = timeline;
  const task = tasks[index] as TaskTimes;
  const isNow = ({ start, end }: Span) => start <= time && time < end;
  const check = checks.find(isNow);
  if (time >= task.landed || task.turns.some(isNow) || check?.tasks.includes(index)) return undefined;
  if (time < task.granted) return beforeGrant(timeline, task, time);
  if (time < task.proposed) return { reason: "other" };
  if (time < task.proposed + review) return { reason: "review" };
  const related = [...task.needs, ...task.overlaps.keys()].map((other) => tasks[other] as TaskTimes);
  if (related.some((other) => other.granted < task.granted && time < other.proposed + review))
    return { reason: "parent" };
  return { reason: check ? "queue" : "other" };
}

export function waitingOf(timeline: Timeline): Waiting {
  const { tasks, checks, review } = timeline;
  const moments = [
    0,
    ...tasks.flatMap(({ requested, granted, proposed, landed }) => [
      requested,
      granted,
      proposed,
      proposed + review,
      landed,
    ]),
    ...[...checks, ...tasks.flatMap(({ turns }) => turns)].flatMap(({ start, end }) => [start, end]),
  ].sort((a, b) => a - b);
  const minutes = Object.fromEntries(reasons.map((reason) => [reason, 0])) as Record<Reason, number>;
  const byPath = new Map<string, number>();
  for (const [position, start] of moments.entries()) {
    const length = (moments[position + 1] ?? start) - start;
    if (length === 0) continue;
    for (const index of tasks.keys()) {
      const wait = waitOf(timeline, index, start);
      if (wait) minutes[wait.reason] += length;
      if (wait?.path !== undefined) byPath.set(wait.path, (byPath.get(wait.path) ?? 0) + length);
    }
  }
  const paths = [...byPath].map(([path, minutes]) => ({ path, minutes })).sort((a, b) => b.minutes - a.minutes);
  return { minutes, paths };
}
