import type { OpenPull, PreparedConflict, Proposal } from "../task-state.js";
import type { Parent, StackWait, UnmergedEntry, Wish, WishEnd } from "./facts.js";

export interface PullEvents {
  /** The task is about to push a new branch that has the commits of a parent. */
  "branch.started": { branch: string; head: string };
  /** Its branch must never be merged. */
  "branch.voided": Record<string, never>;
  /** Its next push goes to a new branch. */
  "branch.dropped": Record<string, never>;
  "review.closed": Record<string, never>;
  /** A person has merged its pull request into the branch of the parent `task`. */
  "review.folded": { task: string; stackedOn?: OpenPull["stackedOn"] };
  /** Its pull request has moved. `parents` is absent if the task must follow once more. */
  "review.followed": { review: OpenPull; parents?: Parent[] };
  /** The whole change of its branch at `head` is its proposal again, and `work` is for its workspace. */
  "review.taken-back": { head: string; proposal: Proposal; work: CarriedWork };
}

export interface CarriedWork {
  commit: string;
  base: string;
  formerBase: string;
}

export interface StackEvents extends PullEvents {
  /** The task borrows the claims of `lenders`. `base` is the target with the proposals of its parents. */
  "stack.joined": { lenders: string[]; parents: Parent[]; base?: string };
  "stack.refused": StackWait;
  "claim.lent": { to: string; isParent: boolean };
  /** A later, stacked request was granted before this waiter. */
  "claim.passed": { by: string };
  "parent.changed": Record<string, never>;
  /** With `isChanged`, what landed is not the proposal that the task followed. */
  "parent.landed": { task: string; isChanged: boolean };
  /** The released task's own parents become this task's. */
  "parent.released": { task: string; intent: string; inherited: Parent[] };
  /** A task that was built on it has become this task's child, because the task between them was released. */
  "child.adopted": { task: string };
  /**
   * The task has followed these proposals of its parents. With `work`, its change is now in `work.commit`, on a newer
   * base. `proposal` is set if that is the very change that it had proposed.
   */
  "task.carried": {
    parents: Parent[];
    work?: CarriedWork;
    proposal?: Proposal;
    /** The work has edits that nobody has proposed. */
    hasEdits?: boolean;
    /** What `work.commit` has left unresolved. */
    conflicts?: PreparedConflict[];
    unmerged?: UnmergedEntry[];
  };
  /** The workspace has the files of the last carry. */
  "workspace.updated": Record<string, never>;
  "wish.made": Wish;
  /** It waits for something else now. */
  "wish.changed": Wish;
  "wish.ended": WishEnd;
  "turn.waiting": { tasks: string[] };
}
