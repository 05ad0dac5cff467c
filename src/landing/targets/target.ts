import type { Change, Commit } from "../../git/objects.js";
import type { Move } from "../../model/queue.js";

export type Advance =
  | { kind: "moved"; notes: string[] }
  /** The branch is no longer at `from`, or the journal refused the move. */
  | { kind: "stale"; note?: string }
  | Blocked;

/** Empty `paths` means that the branch itself cannot move. `isLocked` means that another git holds a lock. */
export type Blocked = { kind: "blocked"; paths: string[]; reason: string; isLocked?: boolean };

/** Records a move before anything is written. Returns false if the move must not continue. */
export type Journal = (part: Pick<Move, "remote" | "local" | "processes">) => Promise<boolean>;

/** The branch that work lands on. */
export interface Target {
  /** How often its tip is worth reading while checks run. */
  readonly watchEveryMs: number;
  tip(): Promise<Commit>;
  /** What would keep these changes from landing, if the branch is still at `from`. */
  obstacle?(from: string, changes: Change[]): Promise<Blocked | undefined>;
  /** A compare-and-swap. `to` descends from `from`. `changes` are those between the two, if the caller has them. */
  advance(from: string, to: string, journal: Journal, changes?: Change[]): Promise<Advance>;
  /** Does the rest of a move, after the branch contains `to`. */
  finish(to: string, journal: Journal): Promise<Advance>;
}
