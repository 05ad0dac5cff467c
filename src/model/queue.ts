import type { ProcessId } from "../base/processes.js";
import type { CheckResult } from "./outcome.js";

export interface Drainer {
  /** Tells two drains by one process apart. */
  token: string;
  process: ProcessId;
}

/** One step of a target, journalled before anything is written. Its tasks' claims are pinned until it is settled. */
export interface Move {
  from: string;
  to: string;
  /** The remote whose branch moves. Absent for the local branch. */
  remote?: string;
  /** The local branch's part: where it stood, and the work tree whose files follow it. */
  local?: { from: string; checkout?: string };
  /** The process groups that carry it out, which a successor must end first. */
  processes: ProcessId[];
  landings: { task: string; commit?: string }[];
  checks: CheckResult[];
}

export interface Queue {
  target: string;
  drainer?: Drainer;
  batch: string[];
  check?: { name: string; process: ProcessId; since: number };
  move?: Move & { at: number; seq: number; clone?: string };
}

/** Git allows no colon in a branch's name, so this meets no other subject. */
export function queueSubject(target: string): string {
  return `queue:${target}`;
}
