import { count, listSome } from "../base/words.js";
import { subtract } from "../scope/overlap.js";
import type { PathRules, Scope } from "../scope/region.js";

/** A reason why a person must see a proposal before it lands, though it is within its scope. */
export type Concern =
  /** The agent asked for these paths and did not get them, so its work may be only a part of the task. */
  | { kind: "widen-refused"; paths: string[] }
  /** The agent's CLI did not let it make these tool calls, so its work may be only a part of the task. */
  | { kind: "calls-denied"; calls: string[] }
  /** The task was built on these tasks, and no agent has adapted it to their release. */
  | { kind: "parent-released"; tasks: string[] }
  /** In these paths, the work has lines of a task that it was built on, which that task will not land. */
  | { kind: "withdrawn-work"; task: string; paths: string[] }
  /** The work changes these scripts or settings, which decide how a check runs. */
  | { kind: "check-changed"; check: string; parts: string[] }
  /** A check's report has lost this many of the target's tests. */
  | { kind: "fewer-tests"; check: string; lost: number };

/** The concerns that a person knew of when they cleared the proposal with this tree. */
export interface AcceptedConcerns {
  tree: string;
  concerns: Concern[];
}

/** The tool calls that the agent's CLI has denied, over all turns since a person last answered to them. */
export interface DeniedCalls {
  calls: string[];
  /** A card has put them before a person. */
  wereShown?: boolean;
}

/** Completes a sentence that begins with the task. */
export function describeConcern(concern: Concern): string {
  switch (concern.kind) {
    case "widen-refused":
      return `was refused ${listSome(concern.paths)}, so its work may be incomplete`;
    case "calls-denied":
      return `was denied ${count(concern.calls.length, "tool call")}, so its work may be incomplete: ${listSome(concern.calls)}`;
    case "parent-released":
      return `was built on ${listSome(concern.tasks)}, whose work was released and will not land`;
    case "withdrawn-work":
      return `would land work of ${concern.task} that was released or taken back, in ${listSome(concern.paths)}`;
    case "check-changed":
      return `changed how the check ${concern.check} runs: ${listSome(concern.parts)}`;
    case "fewer-tests":
      return `deleted or skipped ${count(concern.lost, "test")} of the check ${concern.check}`;
  }
}

const plain: PathRules = { ignoreCase: false, open: [], protected: [] };
const strength = { read: 0, share: 1, write: 2 };

/** What is left of `refused` once `granted` has been granted. */
export function stillRefused(refused: Scope, granted: Scope): Scope {
  return refused.flatMap((entry) => {
    const enough = granted.filter(({ mode }) => strength[mode] >= strength[entry.mode]);
    return subtract(entry, enough, plain) ?? [];
  });
}
