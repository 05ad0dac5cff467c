import type { CheckResult, Conflict, Phase } from "./outcome.js";

/** One path as one proposal has it. */
export interface PathVersion {
  path: string;
  /** Mode and blob, or "deleted". */
  version: string;
  /** Where only these parts of it are meant. */
  symbols?: string[];
}

export interface Proposal {
  /** Its only parent is `base`. */
  commit: string;
  tree: string;
  base: string;
  /** The workspace's tree that it was made from. It differs from `tree` after a trim. */
  source: string;
  undeclared: PathVersion[];
}

/** Why the queue gave a proposal back. */
export type Verdict =
  | { kind: "conflict"; accepted: string }
  | { kind: "check-failed"; checks: CheckResult[] }
  | { kind: "target-red"; checks: CheckResult[]; tip: string }
  | { kind: "root-diverged"; paths: string[]; reason: string }
  | { kind: "lease-lost" }
  /** The merge would write `paths`, which another task holds. */
  | { kind: "not-granted"; paths: string[] }
  | { kind: "error"; code: string; message: string; hints: string[] }
  | { kind: "withdrawn" };

export interface PreparedConflict extends Conflict {
  /** Every path that takes part. */
  paths: string[];
  /** Whether its file holds conflict markers. The others need an explicit decision. */
  markers: boolean;
}

export interface PreparedReconciliation {
  workspace: string;
  accepted: string;
  proposed: string;
  /** What git made of the merge, markers and all. */
  provisional: string;
  conflicts: PreparedConflict[];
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
  /** The workspace's tree that it was made from. */
  source: string;
  checks: CheckResult[];
  /** Every path that the task has changed in it. */
  paths: string[];
  checkedTree: string;
  /** The target's commit when the pull request was opened. */
  checkedOn: string;
}

/** The fields that exist only in some phases. */
export interface PhaseFields {
  proposal: Proposal;
  verdict: Verdict;
  reconciliation: PreparedReconciliation;
  /** The checkpoint that blocks it. */
  heldBy: string;
  /** What its agent has stopped to ask. */
  question: string;
  /** Its open pull request. */
  review: OpenPull;
}

type Field = keyof PhaseFields;

/** Which of those fields a phase has. Both `TaskState` and the reducer follow this table. */
const fieldsOf = {
  waiting: { required: [], optional: [] },
  // After an earlier proposal, the agent may be at work again.
  working: { required: [], optional: ["proposal", "verdict", "review"] },
  proposed: { required: ["proposal"], optional: ["verdict", "review"] },
  landing: { required: ["proposal"], optional: [] },
  reconciling: { required: ["proposal"], optional: ["verdict", "reconciliation", "review"] },
  "in-review": { required: ["proposal", "review"], optional: [] },
  // It keeps what it needs to return to the phase that it came from.
  held: { required: ["heldBy"], optional: ["question", "proposal", "verdict", "reconciliation", "review"] },
  landed: { required: ["proposal"], optional: [] },
  // It keeps what leads to its work.
  released: { required: [], optional: ["proposal", "reconciliation", "review"] },
} as const satisfies Record<Phase, { required: Field[]; optional: Field[] }>;

type State<P extends Phase, Always extends Field, Maybe extends Field> = { phase: P } & Pick<PhaseFields, Always> &
  Partial<Pick<PhaseFields, Maybe>> & { [Absent in Exclude<Field, Always | Maybe>]?: undefined };

/** A union tagged by `phase`. After `task.phase === "landing"`, for example, `task.proposal` is known to be there. */
export type TaskState = {
  [P in Phase]: State<P, (typeof fieldsOf)[P]["required"][number], (typeof fieldsOf)[P]["optional"][number]>;
}[Phase];

/** The state for a phase, from the fields at hand. Those that the phase does not have are dropped. */
export function stateIn(phase: Phase, fields: Partial<PhaseFields>): TaskState {
  const { required, optional } = fieldsOf[phase];
  const missing = required.find((field) => fields[field] === undefined);
  if (missing) throw new Error(`A task cannot be ${phase} with no ${missing}.`);
  const kept = [...required, ...optional].map((field) => [field, fields[field]]);
  return { phase, ...Object.fromEntries(kept) };
}
