import type { ErrorCode } from "../base/error-codes.js";
import type { CheckResult, Conflict, Phase } from "./outcome.js";

/** The version of one path in one proposal. */
export interface PathVersion {
  path: string;
  /** Mode and blob, or "deleted". */
  version: string;
  /** Set if only these symbols of the file are meant. */
  symbols?: string[];
}

export interface Proposal {
  /** The only parent of this commit is `base`. */
  commit: string;
  tree: string;
  base: string;
  /** The workspace's tree that the proposal was made from. It differs from `tree` after a trim. */
  source: string;
  undeclared: PathVersion[];
  /** The mark of the commit message, if an agent wrote that. */
  mark?: number;
  /** The versions that the same change had on earlier bases. A review of one of them stands for this one. */
  formerVersions?: string[];
}

/** Why the queue returned a proposal to its task. */
export type Verdict =
  /** With `isFromCarry`, the queue did not find it, so the task may not have been reviewed. */
  | { kind: "conflict"; accepted: string; isFromCarry?: boolean }
  /** `tree` is the one that the checks ran on. */
  | { kind: "check-failed"; checks: CheckResult[]; tree?: string }
  | { kind: "target-red"; checks: CheckResult[]; tip: string }
  | { kind: "root-diverged"; paths: string[]; reason: string }
  | { kind: "lease-lost" }
  /** It is cleared to land, and joins the queue when its parents do. */
  | { kind: "awaits-parent" }
  /** The merge would write `paths`, which another task holds. */
  | { kind: "not-granted"; paths: string[] }
  | { kind: "error"; code: ErrorCode; message: string; hints: string[] }
  | { kind: "withdrawn" };

/** Whether a task with this verdict joins the queue again with no further command. */
export function landsByItself(verdict: Verdict | undefined): boolean {
  return verdict?.kind === "target-red" || verdict?.kind === "awaits-parent";
}

export interface PreparedConflict extends Conflict {
  /** Every path that is part of the conflict. */
  paths: string[];
  /** Whether the file has conflict markers. A conflict without markers needs an explicit decision. */
  markers: boolean;
}

export interface PreparedReconciliation {
  workspace: string;
  accepted: string;
  proposed: string;
  /** The tree that the merge produced, including conflict markers. */
  provisional: string;
  conflicts: PreparedConflict[];
  /** What each side is for. */
  intents: { current: string[]; incoming: string[] };
  /** For an agent that the user runs. It ends with the commands to run next. */
  prompt: string;
  /** The tree on which `check` last passed. */
  checked?: string;
}

/** A task's open pull request. */
export interface OpenPull {
  number: number;
  url: string;
  branch: string;
  /** The commit that the task last pushed. */
  head: string;
  /** The workspace's tree that `head` was made from. */
  source: string;
  checks: CheckResult[];
  /** Every path that the task has changed in the pull request. */
  paths: string[];
  checkedTree: string;
  /** The target's commit when the pull request was opened. */
  checkedOn: string;
  /** Read it with `ontoOf`. */
  onto?: string;
  /** The branch and the pull request of the parent that it goes into. */
  stackedOn?: { branch: string; number: number };
  /** The parent into whose branch a person has merged it. Its work has not reached the target. */
  mergedInto?: string;
  /** It was closed, but not to reject it: with its base branch, or by Ambit. */
  isClosed?: boolean;
}

/** The fields that exist only in some phases. */
export interface PhaseFields {
  proposal: Proposal;
  verdict: Verdict;
  reconciliation: PreparedReconciliation;
  /** The checkpoint that blocks the task. */
  heldBy: string;
  /** The question that the task's agent stopped to ask. */
  question: string;
  /** The task's open pull request. */
  review: OpenPull;
}

type Field = keyof PhaseFields;

/** Which of those fields a phase has. Both `TaskState` and the reducer follow this table. */
const fieldsOf = {
  waiting: { required: [], optional: [] },
  // The agent may be working again after an earlier proposal.
  working: { required: [], optional: ["proposal", "verdict", "review"] },
  proposed: { required: ["proposal"], optional: ["verdict", "review"] },
  landing: { required: ["proposal"], optional: [] },
  reconciling: { required: ["proposal"], optional: ["verdict", "reconciliation", "review"] },
  "in-review": { required: ["proposal", "review"], optional: [] },
  // A held task keeps the fields that it needs to return to its previous phase.
  held: { required: ["heldBy"], optional: ["question", "proposal", "verdict", "reconciliation", "review"] },
  landed: { required: ["proposal"], optional: [] },
  // A released task keeps the fields that are needed to find its work.
  released: { required: [], optional: ["proposal", "reconciliation", "review"] },
} as const satisfies Record<Phase, { required: Field[]; optional: Field[] }>;

type State<P extends Phase, Always extends Field, Maybe extends Field> = { phase: P } & Pick<PhaseFields, Always> &
  Partial<Pick<PhaseFields, Maybe>> & { [Absent in Exclude<Field, Always | Maybe>]?: undefined };

/** A union tagged by `phase`. After `task.phase === "landing"`, for example, `task.proposal` is known to be there. */
export type TaskState = {
  [P in Phase]: State<P, (typeof fieldsOf)[P]["required"][number], (typeof fieldsOf)[P]["optional"][number]>;
}[Phase];

/** Builds the state for a phase from `fields`. Fields that the phase does not have are dropped. */
export function stateIn(phase: Phase, fields: Partial<PhaseFields>): TaskState {
  const { required, optional } = fieldsOf[phase];
  const missing = required.find((field) => fields[field] === undefined);
  if (missing) throw new Error(`A task cannot be ${phase} with no ${missing}.`);
  const kept = [...required, ...optional].map((field) => [field, fields[field]]);
  return { phase, ...Object.fromEntries(kept) };
}
