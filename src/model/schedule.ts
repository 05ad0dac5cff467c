import type { PathRules, Scope } from "../scope/region.js";
import { meeting } from "./grants.js";

export interface Schedulable {
  scope: Scope;
  /** Places of the tasks that must land first. */
  after: number[];
  done: boolean;
}

export interface Placement {
  /** From 1. Tasks of one round run together. It is 0 for those that are done. */
  round: number;
  waitsFor: { index: number; path?: string }[];
}

/** How a plan would run if every task took as long as every other. `after` holds no cycle. */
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
      const met = running.flatMap((other) => {
        const path = meeting(tasks[other]?.scope ?? [], scope, rules);
        return path === undefined ? [] : [{ index: other, path }];
      });
      placement.waitsFor.push(...met);
      if (met.length > 0) continue;
      placement.round = round;
      running.push(index);
    }
    for (const index of running) finished.add(index);
  }
  return placements;
}
