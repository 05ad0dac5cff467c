import type { ProcessId } from "../base/processes.js";
import type { Scope } from "../scope/region.js";
import type { AcceptedConcerns, Concern, DeniedCalls } from "./concerns.js";
import type { FailedTree } from "./evidence.js";
import type {
  Actor,
  CheckResult,
  ClaimState,
  MechanicalMerge,
  Phase,
  Spending,
  TaskOutcome,
  Usage,
} from "./outcome.js";
import type { StackFacts } from "./stack/facts.js";
import type { PullFacts } from "./stack/pulls.js";
import type { CommitMessage } from "./task-parts/commit-message.js";
import { type Conversation, type Message, unheardMessages } from "./task-parts/conversation.js";
import type { PullNews } from "./task-parts/pull-news.js";
import type { ReviewCheck } from "./task-parts/review-check.js";
import type { PathVersion, TaskState } from "./task-state.js";

export interface Agent {
  /** The agent's name in `ambit.toml`. Absent for a bare command. */
  name?: string;
  /** Where a bare command was typed, relative to the repository. */
  from?: string;
  /** A plan's command, for `sh -c`. */
  shell?: string;
  /** A bare command, or the arguments for a named agent. */
  argv: string[];
  /** A secret was removed from `argv`, so the stored command cannot be run again. */
  redacted?: boolean;
  /** How many times the agent is run again automatically after a failed check or a conflict. */
  repairTurns?: number;
  sandbox?: boolean;
  interactive?: boolean;
  timeoutMs?: number;
}

export interface Background {
  /** The user's checkout in which it was asked for. */
  checkout: string;
  /** Set if its plan has a limit of its own on how many agents run. */
  plan?: { id: string; jobs: number };
}

/** The supervisor has taken a background task as far as it can go. */
export interface Halt {
  /** Set if a step failed, and must not be tried again unasked. Otherwise the task's state gives the outcome. */
  outcome?: TaskOutcome;
  notes: string[];
}

export interface TaskRequest {
  intent: string;
  /** Absent in a task of an earlier release, and in a request that leaves it to Ambit. */
  name?: string;
  commitMessage?: CommitMessage;
  holder: string;
  target: string;
  scope: Scope;
  land: "auto" | "review" | "pr";
  leaseMs: number;
  /** Absent when the user starts the agent. */
  agent?: Agent;
  undoes?: string;
  /** Set if the clone's supervisor runs the task. */
  background?: Background;
  /** Set if the task may build on frozen tasks. `checkout` is the user's checkout in which it was asked for. */
  stack?: { checkout: string };
  /** The tasks that must land first. With `stack`, they need only be frozen. */
  after?: string[];
  /** The scope is empty until the task's agent has drafted it. */
  needsDraft?: boolean;
  /** The landed task whose conversation this one continues. */
  follows?: string;
  /** Whether a plan started the task. */
  planned?: boolean;
  /** Set if an agent drafted the scope, with the usage of that turn. */
  draft?: { usage?: Usage };
}

/** A request that this task's claim blocked. */
export interface Ask {
  from: string;
  /** The id of the task that asked, if it went on to wait. */
  waiter?: string;
  intent: string;
  path: string;
  at: number;
  told: boolean;
}

export interface HandOver {
  id: string;
  from: string;
  intent: string;
  /** The requested scope, as patterns relative to the repository root. */
  wanted: string[];
  given: boolean;
}

/** Changes seen outside the workspace. */
export interface Outside {
  paths: string[];
  /** The `paths` that are under `watch`, and that no person has decided on yet. */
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
  /** The agent's closing words, redacted. */
  answer?: string;
  /** When the usage limit that ended the turn is reset. */
  resetsAt?: number;
  /** The usage of the whole conversation, from a CLI that reports it so. */
  conversationUsage?: Usage;
  /** The tool calls that the agent's CLI denied, each with its reason. */
  denied?: string[];
}

/** The task's claim, and the requests of other tasks that collided with it. */
interface ClaimFacts {
  claim: ClaimState;
  requestedScope: Scope;
  /** The task's place in the wait queue, and later in the landing queue. */
  ticket: number;
  /** Paths and `path#symbol`s that the scope covers only because it was widened after they had changed. */
  unexcused: string[];
  allowed: PathVersion[];
  /** What `widen` was refused, and has not been granted since. */
  refused?: Scope;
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
  halt?: Halt;
  /** Why a repair turn is due. */
  feedback?: string;
  /** Repair turns since a person last ran the task. */
  repairs: number;
  pullNews?: PullNews;
  /** What the last repair turn was for, until its result is judged. Whatever a person asks for is checked anew. */
  repairOf?: FailedTree;
  /** The answer to the task's question. Kept until an agent that the user runs has received it. */
  answer?: string;
  /** The `answer` of the last turn that had one. */
  closingWords?: string;
  messages?: Message[];
  conversation?: Conversation;
  conversationUsage?: Usage;
  /** The latest task that follows this one. */
  followedBy?: string;
  /** When the usage limit that the task waits for is reset. */
  pausedUntil?: number;
  /** Set once the write guard has been called in the last turn. */
  guard?: { transcript?: string };
  spent: Spending;
}

/** The workspace, and what happened to the work. These fields exist in every phase, so that no work is lost. */
interface WorkFacts {
  workspace?: string;
  base?: string;
  /** The bases that the task had on earlier targets. Their commits are never its work. */
  formerBases?: string[];
  /** The newest commit under the task's `work` ref. */
  saved?: string;
  /** The saved commit from which `workspace` can be recreated. */
  restoreFrom?: string;
  outside: Outside;
  /** What was merged by rule in the task's last merge with the target. */
  merged: MechanicalMerge[];
  /** Why the proposal waits for a person, while a card of concerns holds the task. */
  concerns?: Concern[];
  denied?: DeniedCalls;
  accepted?: AcceptedConcerns;
  /** It may be about an earlier proposal. Read it with `reviewCheckOf`. */
  reviewCheck?: ReviewCheck;
  /** `gc` has deleted refs of the landed work, so git may no longer have the proposal. */
  pruned?: boolean;
  landings: Landing[];
  undoneBy?: string;
  /** It was released because it had nothing to land. */
  wasEmpty?: boolean;
}

/** What a task has in every phase. */
export interface TaskCore extends TaskRequest, ClaimFacts, TurnFacts, WorkFacts, StackFacts, PullFacts {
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

/** Whether Ambit's agent is running, or its last changes have not been frozen yet. */
export function isMidRun(task: Task): boolean {
  return task.turn !== undefined || task.due === "proposal";
}

/** The workspace where the task's work happens now. */
export function activeWorkspace(task: Task): string | undefined {
  return task.reconciliation?.workspace ?? task.workspace;
}

export function activeBase(task: Task): string | undefined {
  return task.reconciliation?.accepted ?? task.base;
}

export function pendingHandOvers(task: Task): HandOver[] {
  return task.handOvers.filter((handOver) => !handOver.given);
}

/** Whether the task has notices that its holder has not received. */
export function hasUnreadNotices(task: Task): boolean {
  const isAddressed = task.answer !== undefined || unheardMessages(task).length > 0;
  return task.asks.some(({ told }) => !told) || pendingHandOvers(task).length > 0 || isAddressed;
}

/** The value of `AMBIT_TASK` while an agent drafts a scope. */
export const draftTask = "draft";

export function landedCommits(task: Task): string[] {
  return task.landings.flatMap((landing) => landing.commit ?? []);
}

/** Work that follows a merged pull request gets another branch, since the forge may have deleted the first. */
export function pullRequestBranch({ id, review, earlierPush, landings, droppedBranches = 0 }: Task): string {
  const used = landings.length + droppedBranches;
  return (review ?? earlierPush)?.branch ?? `ambit/${id}${used > 0 ? `-${used + 1}` : ""}`;
}

export function isTaskBranch(branch: string): boolean {
  return /^ambit\/t-[a-z0-9]+(-\d+)?$/.test(branch);
}

export function taskRef(id: string, name: "base" | "work" | "proposal" | "current" | "incoming" | "nested"): string {
  return `refs/ambit/${id}/${name}`;
}
