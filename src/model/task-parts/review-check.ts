import type { CheckResult } from "../outcome.js";
import type { Task, TaskIn } from "../task.js";

/** What the checks said of a proposal while it waited for review. Unlike a verdict, it never moves the task. */
export interface ReviewCheck {
  /** The proposal's commit. */
  proposal: string;
  target: string;
  /** The target's commit that the proposal was merged with. Absent if the checks could not run. */
  tip?: string;
  /** The tasks whose proposals it was merged with too. */
  parents?: string[];
  result: "pass" | "fail" | "target-red" | "not-run";
  checks: CheckResult[];
  /** The tree that they ran on. */
  tree?: string;
  /** The proposal conflicts with `tip`, so it was checked by itself. */
  conflicts?: boolean;
  /** Why the checks could not run. */
  reason?: string;
  /** What else the reviewer should know, such as a change to how a check runs. */
  notes?: string[];
}

export function awaitsReview(task: Task): task is TaskIn<"proposed"> {
  return task.phase === "proposed" && task.land === "review" && !task.verdict;
}

/** The result for the proposal that waits for review now, if it has one. */
export function reviewCheckOf(task: Task): ReviewCheck | undefined {
  const { reviewCheck } = task;
  const isCurrent = reviewCheck?.proposal === task.proposal?.commit && reviewCheck?.target === task.target;
  return awaitsReview(task) && isCurrent ? reviewCheck : undefined;
}
