// What callers get back: the library's results and the CLI's `--json`. Fields may be added, never renamed or removed.

export type Phase =
  "waiting" | "working" | "proposed" | "landing" | "reconciling" | "in-review" | "held" | "landed" | "released";

/** `waiting` is a place in the line. `lapsed` holds nothing, and is taken back when the paths are free. */
export type ClaimState = "waiting" | "live" | "lapsed" | "none";

export interface ScopeEntry {
  /** Relative to the repository. */
  pattern: string;
  mode: "read" | "share" | "write";
  symbols?: string[];
  except?: string[];
}

export interface TaskSummary {
  id: string;
  intent: string;
  phase: Phase;
  /** Who asked for the task, and with which agent. */
  holder: string;
  target: string;
  scope: ScopeEntry[];
  workspace: string | null;
  /** In a team: where the workspace is. */
  machine?: string;
  /** ISO 8601. */
  leaseExpiresAt: string | null;
  claim: ClaimState;
  /** What the task is doing, or what it waits for, in a few words. */
  state: string;
  spent: Spending;
  /** Its open pull request. */
  pull?: PullLink;
}

export interface PullLink {
  number: number;
  url: string;
}

export interface PullSummary extends PullLink {
  title: string;
  author: string;
  branch: string;
  base: string;
  fork: boolean;
  head?: string;
  /** `unrelated` has no merge base, and `gone` has lost one of its branches. */
  state: "clean" | "conflicted" | "unrelated" | "gone";
  conflicts: string[];
  /** The id of its open card. */
  card?: string;
}

/** What an agent CLI reported of one turn. */
export interface Usage {
  /** Without those read from the cache. */
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
  costUsd?: number;
}

export interface Spending extends Usage {
  turns: number;
  /** Turns whose agent reported no cost, and that `costUsd` therefore leaves out. */
  turnsWithoutCost: number;
}

export interface Totals extends Spending {
  /** Runs that were refused before their agent started. */
  refusedRuns: number;
}

export interface Actor {
  kind: "person" | "agent";
  /** The user's login name. */
  name: string;
  /** The task whose agent acted. */
  task?: string;
  /** These two are set in a team's store. */
  machine?: string;
  clone?: string;
}

export interface Blocker {
  task: TaskSummary;
  /** A path that both scopes cover. */
  path: string;
}

/** Something to do next, as a command to paste. */
export interface Option {
  name: string;
  command: string;
  description: string;
}

export interface CheckResult {
  name: string;
  /**
   * `flaky` failed once and then passed. `already-failing` fails on the target too, with nothing new.
   * `skipped` has `paths` that the change does not touch. `not-run` lacks its tool, or came after a failure.
   */
  status: "passed" | "flaky" | "failed" | "timed-out" | "already-failing" | "skipped" | "not-run";
  /** The part of the output that explains a failure, or why the check did not run. */
  output: string;
  command: string;
  durationMs?: number;
  /** An earlier pass on the same tree stood in for a run. */
  reused?: boolean;
  log?: string;
}

export type ConflictKind =
  | "text"
  | "add/add"
  | "modify/delete"
  | "rename"
  | "binary"
  | "symlink"
  | "mode"
  | "directory"
  | "submodule"
  /** Git found no conflict in these. */
  | "lockfile"
  | "duplicate"
  | "changelog";

export interface Conflict {
  path: string;
  kind: ConflictKind;
  /** What is wrong and what to do, where the file itself does not show it. */
  detail?: string;
  /** For a `duplicate`: the names. */
  symbols?: string[];
}

/** A conflict that Ambit settled by itself. */
export interface MechanicalMerge {
  path: string;
  /** `imports`, `declarations`, `changelog`, `json` or `lockfile`. */
  rule: string;
}

export interface Reconciliation {
  workspace: string;
  /** What to tell the agent that resolves it. */
  prompt: string;
  /** The target's commit. */
  accepted: string;
  /** The task's commit. */
  proposed: string;
  conflicts: Conflict[];
}

export interface CardSummary {
  id: string;
  kind: string;
  /** Absent for the conflict of a branch or a pull request. */
  task?: string;
  pull?: PullLink;
  labels: string[];
  state: "backlog" | "working" | "blocked" | "closed";
  notes: string[];
  actions: Option[];
  /** These are for conflict cards. */
  title?: string;
  assignee?: string;
  /** "Attempt 3 of 5", or "Resolved on attempt 2". */
  progress?: string;
  /** Of this round. */
  attempts?: Attempt[];
  /** The commit of a merge that has passed. */
  resolution?: string;
}

export interface Attempt {
  number: number;
  head: string;
  incoming: string;
  /** What the result shows was chosen, for each hunk or each conflict without markers. */
  choices: { path: string; hunk?: number; strategy: "both" | "current" | "incoming" | "mix" | "unresolved" }[];
  /** Absent if it passed. */
  failed?: "agent" | "rules" | "markers" | "duplicates" | "dropped-work" | "repeat" | "build" | "lint" | "tests";
  /** Identifiers only, such as the name of a check. */
  detail?: string;
}

/** Something that the holder of a claim has not been told yet. */
export interface Notice {
  kind: "asked" | "handed-over" | "answered";
  from: string;
  intent: string;
  path?: string;
}

export interface JournalEntry {
  seq: number;
  /** ISO 8601. */
  at: string;
  actor: Actor;
  subject: string;
  type: string;
  version: number;
  data: unknown;
  summary: string;
}

export interface Report {
  task?: TaskSummary;
  /** The result in plain words. */
  message: string;
  /** Side facts: what was left out, stopped or not looked at. */
  notes?: string[];
  notices?: Notice[];
  options?: Option[];
  /** The card that this is about. */
  card?: CardSummary;
}

export interface Success extends Report {
  outcome: "granted" | "proposed" | "landed" | "in-review" | "resolved" | "unchanged" | "ok";
  commit?: string;
  /** Changes outside the workspace during the run. */
  outside?: string[];
  checks?: CheckResult[];
  /** False when no check passed on the tree. */
  checked?: boolean;
  /** What `split` did not claim. */
  leftOut?: string[];
  merged?: MechanicalMerge[];
  /** With `dryRun`: what would be claimed, and who would be in the way. */
  scope?: ScopeEntry[];
  blockers?: Blocker[];
}

export interface Failure extends Report {
  outcome: "error";
  error: { code: string; message: string; hints: string[] };
}

export interface NotGranted extends Report {
  outcome: "not-granted" | "lease-lost";
  blockers: Blocker[];
  options: Option[];
  /** How the holders could make room, given what they have changed so far. */
  narrow?: Option[];
  /** For files of which others hold only some symbols: the rest. */
  freeSymbols?: { path: string; symbols: string[] }[];
}

export interface ScopeViolation extends Report {
  outcome: "scope-violation";
  undeclared: string[];
  outside: string[];
  card: CardSummary;
}

export interface AgentFailed extends Report {
  outcome: "agent-failed";
  exitCode: number | null;
  signal: string | null;
  outside: string[];
  /** The ref that holds the work. */
  saved?: string;
  log?: string;
}

export interface Conflicted extends Report {
  outcome: "conflict";
  reconciliation: Reconciliation;
}

export interface CheckFailed extends Report {
  outcome: "check-failed";
  checks: CheckResult[];
  /** The target fails without this task, which is not to blame. */
  targetRed: boolean;
}

export interface RootDiverged extends Report {
  outcome: "root-diverged";
  paths: string[];
}

export interface NeedsPerson extends Report {
  outcome: "needs-person";
  card: CardSummary;
}

export type TaskOutcome =
  Success | Failure | NotGranted | ScopeViolation | AgentFailed | Conflicted | CheckFailed | RootDiverged | NeedsPerson;

/** Several tasks at once. `partial` means that not all of them succeeded. */
export interface Several extends Report {
  outcome: "landed" | "ok" | "partial";
  results: TaskOutcome[];
}

export type Outcome = TaskOutcome | Several;

/** The answer to a command that only looks. */
export type Answer<Data> = Report & { outcome: "ok" } & Data;

export interface Progress {
  /** `step` lasts until the next one, and an empty one ends it. `info` is worth keeping on screen. `output` is an agent's own. */
  kind: "step" | "info" | "output" | "table";
  /** With `table`: where each task of a plan stands. */
  rows?: PlanRow[];
  text: string;
  task?: string;
}

export interface QueueSummary {
  target: string;
  /** In order. */
  tasks: string[];
  /** Those of `tasks` that are being checked together. */
  batch: string[];
  check?: string;
  /** False when no process is working on it. */
  draining: boolean;
}

export type Status = Answer<{ tasks: TaskSummary[]; queues: QueueSummary[]; cards: CardSummary[]; totals: Totals }>;

export type TaskDetail = Answer<{
  task: TaskSummary;
  /** Requests that its claim stood in the way of. */
  asked: { from: string; intent: string; path: string; at: string }[];
  handedOver: { from: string; intent: string; given: boolean }[];
  /** Whom it waits for. */
  blockers: Blocker[];
  outside: string[];
  checks: CheckResult[];
  commits: string[];
  merged: MechanicalMerge[];
  /** The ref that holds its work. */
  saved?: string;
  logs: string[];
  cards: CardSummary[];
  history: JournalEntry[];
  /** Of the whole repository. The task's own are its `spent`. */
  totals: Totals;
}>;

export type Diff = Answer<{ task: TaskSummary; diff: string; paths: string[]; undeclared: string[] }>;

export interface PathHolders {
  path: string;
  /** Every task may write it. */
  open: boolean;
  holders: { task: TaskSummary; mode: ScopeEntry["mode"]; path: string }[];
  /** The outline of a source file. */
  symbols?: SymbolHolders[];
}

export interface SymbolHolders {
  name: string;
  kind: string;
  /** Absent for a symbol that is claimed in order to add it. */
  line?: number;
  /** Task ids. */
  holders: string[];
}

/** Without `task`, the commit did not come through Ambit. */
export type Provenance = Answer<{
  commit: string;
  subject: string;
  author: string;
  date: string;
  agent?: string;
  checks: CheckResult[];
}>;

export interface Finding {
  name: string;
  status: "ok" | "warning" | "problem";
  detail: string;
}

export type Diagnosis = (Answer<unknown> | Failure) & { findings: Finding[] };

export type Collection = Answer<{ removed: string[]; kept: { path: string; why: string }[] }>;

export interface PlanRow {
  name: string;
  state: "pending" | "running" | "done" | "failed";
  task?: string;
  detail: string;
}

export interface PlanResult extends Several {
  /** In the plan's order. A `skipped` task had landed earlier, or could not start. */
  results: (TaskOutcome & { name: string; skipped?: boolean })[];
}

/** Tasks of one round would run together. Round 0 has landed already. */
export type PlanPreview = Answer<{
  steps: {
    name: string;
    intent: string;
    scope: ScopeEntry[];
    round: number;
    waitsFor: { name: string; why: string; path?: string }[];
  }[];
}>;
