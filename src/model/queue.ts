import type { ProcessId } from "../base/processes.js";
import type { CheckResult } from "./outcome.js";

export interface Drainer {
  /** Distinguishes two drains by the same process. */
  token: string;
  process: ProcessId;
}

/** One update of a target, recorded before anything is written. Its tasks' claims are pinned until the move ends. */
export interface Move {
  from: string;
  to: string;
  /** The remote whose branch moves. Absent for the local branch. */
  remote?: string;
  /** The local branch's old commit, and the worktree whose files are updated with the branch. */
  local?: { from: string; checkout?: string };
  /** The process groups that perform the move. The next drainer must stop them first. */
  processes: ProcessId[];
  landings: { task: string; commit?: string }[];
  checks: CheckResult[];
}

/** Why a check runs: for the first time, once more after it failed, or on a baseline to compare with. */
export type RunReason = "first" | "again" | "baseline";

/** Events of earlier releases have only `name` and `process`. */
export interface StartedCheck {
  name: string;
  /** Absent if the forge's CI runs the check. */
  process?: ProcessId;
  reason?: RunReason;
  /** The tasks whose merged tree is being judged. */
  tasks?: string[];
  /** During a bisect: how many tasks failed together. */
  bisectOf?: number;
  /** With `check_jobs` above 1: which of the jobs runs it. */
  job?: number;
}

export type RunningCheck = StartedCheck & { since: number };

export interface Queue {
  target: string;
  drainer?: Drainer;
  batch: string[];
  /** With one job: its last check. */
  check?: RunningCheck;
  /** With `check_jobs` above 1: the last check of each job that is running. */
  jobs?: (RunningCheck & { job: number })[];
  move?: Move & { at: number; seq: number; clone?: string };
}

/** Git allows no colon in a branch name, so this cannot equal any other subject. */
export function queueSubject(target: string): string {
  return `queue:${target}`;
}

/** The checks that are running, oldest first. With `task`, those of trees that have its work. */
export function runningChecks({ check, jobs = [] }: Queue, task?: string): RunningCheck[] {
  return [check ?? [], jobs].flat().filter(({ tasks }) => task === undefined || (tasks?.includes(task) ?? true));
}
