// The workday on paper: its settings, its task lengths, and what it would take with no claims. Times are in minutes.

export const taskCount = 40;
export const jobs = 10;
export const checkMinutes = 3;
export const reviewMinutes = 15;
const medianTaskMinutes = 8;
/** The standard deviation of the logarithm of a task's length. */
const spread = 0.5;

export const grains = ["folders", "files", "symbols"] as const;
export const modes = ["wait", "stack"] as const;
export type Grain = (typeof grains)[number];
export type Mode = (typeof modes)[number];

export interface Variant {
  grain: Grain;
  mode: Mode;
  /** How long a review takes, or 0 for none. */
  review: number;
}

export interface PlannedTask {
  minutes: number;
  /** The indexes of the earlier tasks that this one's patch needs. */
  needs: number[];
  /** Those of `needs` that git cannot merge with this one. The others only give a symbol its name or place. */
  collidesWith: number[];
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** A log-normal length. A commit's id is its seed, so that it has the same length in every run. */
export function minutesOf(commit: string): number {
  const uniform = (start: number) => (Number.parseInt(commit.slice(start, start + 8), 16) + 0.5) / 2 ** 32;
  const normal = Math.sqrt(-2 * Math.log(uniform(0))) * Math.cos(2 * Math.PI * uniform(8));
  return medianTaskMinutes * Math.exp(spread * normal);
}

/** One agent goes from task to task without a pause, so only the last check and the last review add to its time. */
export function oneAgentMinutes(tasks: PlannedTask[], review: number): number {
  return sum(tasks.map(({ minutes }) => minutes)) + checkMinutes + review;
}

interface Turn {
  start: number;
  end: number;
}

/** A free agent takes the first task that may start. With `inOrder`, that is once the turns that it needs have ended. */
function turnsOf(tasks: PlannedTask[], inOrder: boolean): Turn[] {
  const turns = new Map<number, Turn>();
  const endsAfter = (time: number) => [...turns.values()].map(({ end }) => end).filter((end) => end > time);
  for (let now = 0; turns.size < tasks.length; now = Math.min(...endsAfter(now))) {
    for (const [index, { minutes, needs }] of tasks.entries()) {
      const isReady = !inOrder || needs.every((other) => (turns.get(other)?.end ?? Infinity) <= now);
      if (isReady && !turns.has(index) && endsAfter(now).length < jobs)
        turns.set(index, { start: now, end: now + minutes });
    }
  }
  return tasks.map((_, index) => turns.get(index) as Turn);
}

/** One check runs at a time. All tasks that became ready during it share the next. */
function landingTimes(ready: number[]): number[] {
  const landed = [...ready];
  let checkStart = -Infinity;
  for (const [index, time] of [...ready.entries()].sort((a, b) => a[1] - b[1])) {
    if (time > checkStart) checkStart = Math.max(time, checkStart + checkMinutes);
    landed[index] = checkStart + checkMinutes;
  }
  return landed;
}

/** The length of the day with no claims and no conflict. */
export function unclaimedMinutes(tasks: PlannedTask[], review: number, inOrder: boolean): number {
  return Math.max(...landingTimes(turnsOf(tasks, inOrder).map(({ end }) => end + review)));
}

/** With no claims and no order: how many tasks find that a colliding task has landed since they started. */
export function bareConflicts(tasks: PlannedTask[], review: number): number {
  const turns = turnsOf(tasks, false);
  const landed = landingTimes(turns.map(({ end }) => end + review));
  const losers = tasks.flatMap(({ collidesWith }, later) => {
    const { start, end } = turns[later] as Turn;
    return collidesWith
      .filter((earlier) => (landed[earlier] as number) > start)
      .map((earlier) => ((turns[earlier] as Turn).end > end ? earlier : later));
  });
  return new Set(losers).size;
}
