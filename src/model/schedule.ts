import type { PathRules, Scope } from "../scope/region.js";
import { blockingPath } from "./grants.js";

export interface Schedulable {
  scope: Scope;
  /** Indexes of the tasks that must land first. */
  after: number[];
  done: boolean;
}

export interface Placement {
  /** Starts at 1. Tasks in the same round run together. It is 0 for tasks that are done. */
  round: number;
  waitsFor: { index: number; path?: string }[];
}

/** How a plan would run if all tasks took the same time. `after` must not contain a cycle. */
export function schedule(tasks: Schedulable[], jobs: number, rules: PathRules): Placement[] {
  const placements = tasks.map(
    ({ after }): Placement => ({
      round: 0,
      waitsFor: after.filter((index) => !tasks[index]?.done).map((index) => ({ index })),
    }),
  );
  const finished = new Set([...tasks.keys()].filter((index) => tasks[index]?.done));
  for (let round = 1; finished.size < tasks.length; round++) {
    const running: number[] = [];
    for (const [index, { scope, after }] of tasks.entries()) {
      if (running.length === jobs) break;
      if (finished.has(index) || !after.every((earlier) => finished.has(earlier))) continue;
      const placement = placements[index] as Placement;
      const blockers = running.flatMap((other) => {
        const path = blockingPath(tasks[other]?.scope ?? [], scope, rules);
        return path === undefined ? [] : [{ index: other, path }];
      });
      placement.waitsFor.push(...blockers);
      if (blockers.length > 0) continue;
      placement.round = round;
      running.push(index);
    }
    for (const index of running) finished.add(index);
  }
  return placements;
}
