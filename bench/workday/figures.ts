// The figures of a set of results, as `--json` prints them.

import { type Method, methods } from "./agent.js";
import {
  bareConflicts,
  grains,
  modes,
  oneAgentMinutes,
  reviewMinutes,
  sum,
  unclaimedMinutes,
  type Variant,
} from "./model.js";
import { ownMinutes } from "./own-time.js";
import type { CaseResult } from "./result.js";
import { timelineOf } from "./timeline.js";
import { waitingOf } from "./waiting.js";

export const reviews = [0, reviewMinutes];

export const variants: Variant[] = reviews.flatMap((review) =>
  grains.flatMap((grain) => modes.map((mode) => ({ grain, mode, review }))),
);

const goals: (Variant & { goal: number })[] = [
  { grain: "files", mode: "stack", review: 0, goal: 4.2 },
  { grain: "files", mode: "stack", review: reviewMinutes, goal: 3.6 },
  { grain: "symbols", mode: "stack", review: 0, goal: 5.0 },
  { grain: "symbols", mode: "stack", review: reviewMinutes, goal: 4.3 },
];

/** Of an even number of values, the mean of the middle two. */
export function medianOf(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

export function isVariant(one: Variant, other: Variant): boolean {
  return one.grain === other.grain && one.mode === other.mode && one.review === other.review;
}

function caseFigures(result: CaseResult) {
  const { project, grain, mode, review, scale, commits, differs, cpuSeconds } = result;
  const timeline = timelineOf(result);
  const count = (method: Method) => [method, result.methods.filter((it) => it === method).length];
  return {
    ...{ project, grain, mode, review, scale },
    minutes: timeline.end,
    speedUp: oneAgentMinutes(result.tasks, review) / timeline.end,
    ownShare: ownMinutes(timeline) / timeline.end,
    waiting: waitingOf(timeline),
    turns: Object.fromEntries(methods.map(count)) as Record<Method, number>,
    landed: result.events.filter(({ type }) => type === "task.landed").length,
    ...{ commits, differs, cpuSeconds },
  };
}

function projectFigures({ project, lastCommit, tasks }: CaseResult) {
  return {
    project,
    lastCommit,
    workMinutes: sum(tasks.map(({ minutes }) => minutes)),
    tasksWithNeeds: tasks.filter(({ needs }) => needs.length > 0).length,
    unclaimed: reviews.map((review) => ({
      review,
      limit: oneAgentMinutes(tasks, review) / unclaimedMinutes(tasks, review, false),
      limitInOrder: oneAgentMinutes(tasks, review) / unclaimedMinutes(tasks, review, true),
      bareConflicts: bareConflicts(tasks, review),
    })),
  };
}

export function figuresOf(results: CaseResult[]) {
  const projects = [...new Map(results.map((result) => [result.project, result])).values()]
    .map(projectFigures)
    .sort((a, b) => a.project.localeCompare(b.project));
  const mixed = projects.find((it) =>
    results.some((one) => one.project === it.project && one.lastCommit !== it.lastCommit),
  );
  if (mixed) throw new Error(`The results for ${mixed.project} are from different commits.`);

  const cases = results.map(caseFigures);
  const medians = variants.flatMap((variant) => {
    const speedUps = cases.filter((it) => isVariant(it, variant)).map(({ speedUp }) => speedUp);
    return speedUps.length === 0 ? [] : [{ ...variant, projects: speedUps.length, speedUp: medianOf(speedUps) }];
  });
  // A goal has no verdict until every project has a result for it.
  const verdicts = goals.map((goal) => {
    const speedUp = medians.find((it) => isVariant(it, goal) && it.projects === projects.length)?.speedUp;
    return { ...goal, speedUp, isMet: speedUp === undefined ? undefined : speedUp >= goal.goal };
  });
  return { projects, cases, medians, goals: verdicts };
}

export type Figures = ReturnType<typeof figuresOf>;
