import type { ProcessId } from "../base/processes.js";
import type { Scope } from "../scope/region.js";
import type { Actor, CheckResult, ClaimState, MechanicalMerge, Phase, Spending, Usage } from "./outcome.js";
import type { PathVersion, TaskState } from "./task-state.js";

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

export interface Landing {
  /** Absent when the target already had the change. */
  commit?: string;
  checks: CheckResult[];
  notes: string[];
}

export interface TurnEnd {
  code: number | null;
  signal: string | null;
  /** Why the turn counts as failed. */
  failure?: string;
  usage?: Usage;
}

/** The claim, and those who have met it. */
interface ClaimFacts {
  claim: ClaimState;
  requestedScope: Scope;
  /** Its place among waiters, and later in the queue. */
  ticket: number;
  /** Paths and `path#symbol`s that the scope covers only because it was widened after they had changed. */
  unexcused: string[];
  allowed: PathVersion[];
  asks: Ask[];
  handOvers: HandOver[];
}

/** The agent's turns. An agent may propose or land by itself, so a turn can run in any phase. */
interface TurnFacts {
  /** The process that drives the task. */
  supervisor?: ProcessId;
  /** The running agent's process group. */
  turn?: ProcessId;
  turns: number;
  lastTurn?: TurnEnd;
  /** What the driver must do next. */
  due?: "turn" | "proposal";
  stopped?: boolean;
  /** Why a repair turn is due. */
  feedback?: string;
  /** Repair turns since a person last ran it. */
  repairs: number;
  /** The answer to its question, until an agent that the user runs has been given it. */
  answer?: string;
  /** Set once the write guard has been called in the last turn. */
  guard?: { transcript?: string };
  spent: Spending;
}

/** The workspace, and what became of the work. These outlast every phase, so that no work is lost. */
interface WorkFacts {
  workspace?: string;
  base?: string;
  /** The newest commit under the task's `work` ref. */
  saved?: string;
  /** The save from which `workspace` can be made again. */
  restoreFrom?: string;
  outside: Outside;
  /** What was merged by rule when it was last merged with the target. */
  merged: MechanicalMerge[];
  landings: Landing[];
  undoneBy?: string;
}

/** What a task has in every phase. */
export interface TaskCore extends TaskRequest, ClaimFacts, TurnFacts, WorkFacts {
  id: string;
  requestedBy: Actor;
  createdAt: number;
  updatedAt: number;
}

/** Stored as JSON, so its fields keep their names. */
export type Task = TaskCore & TaskState;

export type TaskIn<P extends Phase> = Extract<Task, { phase: P }>;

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
