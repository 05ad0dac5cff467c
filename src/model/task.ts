import type { ProcessId } from "../base/processes.js";
import type { Scope } from "../scope/region.js";
import type { Actor, CheckResult, ClaimState, Conflict, MechanicalMerge, Phase, Spending, Usage } from "./outcome.js";

export interface Agent {
  /** Its name in `ambit.toml`. Absent for a bare command. */
  name?: string;
  /** Where a bare command was typed, relative to the repository. */
  from?: string;
  /** A plan's command, for `sh -c`. */
  shell?: string;
  /** A bare command, or the arguments for a named agent. */
  argv: string[];
  /** A secret was taken out of `argv`, so it cannot be run again as stored. */
  redacted?: boolean;
  /** How often it is run again by itself after a failed check or a conflict. */
  repairTurns?: number;
  sandbox?: boolean;
  interactive?: boolean;
  timeoutMs?: number;
}

export interface TaskRequest {
  intent: string;
  holder: string;
  target: string;
  scope: Scope;
  land: "auto" | "review" | "pr";
  leaseMs: number;
  /** Absent when the user starts the agent. */
  agent?: Agent;
  undoes?: string;
  /** A plan began it. */
  planned?: boolean;
  /** Set if an agent drafted the scope, with what that turn used. */
  draft?: { usage?: Usage };
}

/** A request that this task's claim stood in the way of. */
export interface Ask {
  from: string;
  intent: string;
  path: string;
  at: number;
  told: boolean;
}

export interface HandOver {
  id: string;
  from: string;
  intent: string;
  /** The scope that it asked for, as patterns to type at the root. */
  wanted: string[];
  given: boolean;
}

/** Changes seen outside the workspace. */
export interface Outside {
  paths: string[];
  /** Those of `paths` that lie under `watch`, and that no person has answered for. */
  watched: string[];
}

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

export interface Landing {
  /** Absent when the target already had the change. */
  commit?: string;
  checks: CheckResult[];
  notes: string[];
}

/** A task's open pull request. */
export interface Review {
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

export interface TurnEnd {
  code: number | null;
  signal: string | null;
  /** Why the turn counts as failed. */
  failure?: string;
  usage?: Usage;
}

export interface Task extends TaskRequest {
  id: string;
  requestedBy: Actor;
  requestedScope: Scope;
  createdAt: number;
  updatedAt: number;
  phase: Phase;
  claim: ClaimState;
  /** Its place among waiters, and later in the queue. */
  ticket: number;
  /** Paths and `path#symbol`s that the scope covers only because it was widened after they had changed. */
  unexcused: string[];
  allowed: PathVersion[];
  asks: Ask[];
  handOvers: HandOver[];
  /** The process that drives the task. */
  supervisor?: ProcessId;
  /** What the driver owes it next. */
  due?: "turn" | "proposal";
  /** Why a repair turn is owed. */
  feedback?: string;
  /** Repair turns since a person last ran it. */
  repairs: number;
  /** What its agent has stopped to ask. */
  question?: string;
  /** The answer to that, until an agent that the user runs has heard it. */
  answer?: string;
  /** Set once the write guard has been called in the last turn. */
  guard?: { transcript?: string };
  spent: Spending;
  stopped?: boolean;
  turns: number;
  /** The running agent's process group. */
  turn?: ProcessId;
  lastTurn?: TurnEnd;
  workspace?: string;
  base?: string;
  /** The newest commit under the task's `work` ref. */
  saved?: string;
  /** The save from which `workspace` can be made again. */
  restoreFrom?: string;
  outside: Outside;
  proposal?: Proposal;
  verdict?: Verdict;
  reconciliation?: PreparedReconciliation;
  /** The checkpoint that blocks it. */
  heldBy?: string;
  /** What rules settled when it was last merged with the target. */
  merged: MechanicalMerge[];
  review?: Review;
  landings: Landing[];
  undoneBy?: string;
}

export function hasEnded(task: Task): boolean {
  return task.phase === "landed" || task.phase === "released";
}

/** Ambit's agent is at work, or what it last did has not been frozen yet. */
export function isMidRun(task: Task): boolean {
  return task.turn !== undefined || task.due === "proposal";
}

/** Where work on the task goes on now. */
export function activeWorkspace(task: Task): string | undefined {
  return task.reconciliation?.workspace ?? task.workspace;
}

export function activeBase(task: Task): string | undefined {
  return task.reconciliation?.accepted ?? task.base;
}

export function ungiven(task: Task): HandOver[] {
  return task.handOvers.filter((handOver) => !handOver.given);
}

/** Whether there is anything that its holder has not heard. */
export function hasNews(task: Task): boolean {
  return task.asks.some(({ told }) => !told) || ungiven(task).length > 0 || task.answer !== undefined;
}

/** What `AMBIT_TASK` says while an agent drafts a scope. */
export const draftTask = "draft";

export function landedCommits(task: Task): string[] {
  return task.landings.flatMap((landing) => landing.commit ?? []);
}

/** Work that follows a merged pull request gets another branch, since the forge may have deleted the first. */
export function reviewBranch({ id, review, landings }: Task): string {
  return review?.branch ?? `ambit/${id}${landings.length > 0 ? `-${landings.length + 1}` : ""}`;
}

export function taskRef(id: string, name: "base" | "work" | "proposal" | "current" | "incoming" | "nested"): string {
  return `refs/ambit/${id}/${name}`;
}
