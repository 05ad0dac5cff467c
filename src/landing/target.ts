import type { Commit } from "../git/objects.js";
import type { Move } from "../model/queue.js";

export type Advance =
  | { kind: "moved"; notes: string[] }
  /** The branch no longer stands at `from`, or the journal said no. */
  | { kind: "stale"; note?: string }
  /** With no paths, it is the branch as a whole that cannot move. `isLocked`: another git holds a lock. */
  | { kind: "blocked"; paths: string[]; reason: string; isLocked?: boolean };

/** Records a move before anything is written. False if it must not go ahead. */
export type Journal = (part: Pick<Move, "remote" | "local" | "processes">) => Promise<boolean>;

/** The branch that work lands on. */
export interface Target {
  tip(): Promise<Commit>;
  /** A compare-and-swap. `to` descends from `from`. */
  advance(from: string, to: string, journal: Journal): Promise<Advance>;
  /** Does what is left of a move once the branch contains `to`. */
  finish(to: string, journal: Journal): Promise<Advance>;
}
