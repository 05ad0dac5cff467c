// What a task knows of its stack. A child's proposal is its own change only, so no parent's work can land through it.

import type { Scope } from "../../scope/region.js";
import type { Concern } from "../concerns.js";
import type { Task } from "../task.js";
import { reviewCheckOf } from "../task-parts/review-check.js";
import type { Proposal } from "../task-state.js";

/** A task that another was built on, and that has not ended. */
export interface Parent {
  task: string;
  /** The proposal of it that the child last followed. */
  commit: string;
}

export interface ReleasedParent {
  task: string;
  intent: string;
  /** The turn that is running has been told. */
  told?: boolean;
}

/** Why a stacked request waits, though every claim in its way is frozen. */
export interface StackWait {
  /** The last two are of pull requests: the parents are not one chain, or their branch lacks newer work in the scope. */
  kind: "conflict" | "depth" | "branches" | "outdated";
  /** The tasks that would be its parents. */
  tasks: string[];
  /** The state of the stack for which this was found. See `stackKey`. */
  key: string;
}

/** What `widen --wait` has asked for. */
export interface Wish {
  entries: Scope;
  why: string;
  /** The command waits, and the wish ends with it. Otherwise the task waits between two turns of its agent. */
  inCommand?: boolean;
  waitsFor?: string[];
  stackWait?: StackWait;
}

/** `without` are the holders that it waited for, and that were released or lapsed before they proposed. */
export type WishEnd = { entries: Scope } & (
  | { kind: "granted"; parents: string[]; without?: string[] }
  | { kind: "cycle"; tasks: string[] }
  /** The workspace could not take the holder's work. */
  | { kind: "failed"; reason: string }
  | { kind: "interrupted" }
);

/** One side of a conflict, as git's index has it. */
export interface UnmergedEntry {
  path: string;
  mode: string;
  id: string;
  stage: number;
}

export interface StackFacts {
  parents?: Parent[];
  /** Every task that was built on this one, also those that have ended. */
  children?: string[];
  /** The tasks that this one has lent its claim to, or borrowed from. Only one of two such tasks is at work at a time. */
  sharesWith?: string[];
  /** Of a task with children: its latest frozen proposal. */
  lent?: Pick<Proposal, "commit" | "base" | "tree">;
  /** The target with the parents' proposals, from which the first workspace is made. */
  startAt?: string;
  /** The tasks of `--after` that were frozen when this one joined the wait queue. */
  stacksOn?: string[];
  stackWait?: StackWait;
  wish?: Wish;
  /** How many later requests were granted while this one waited. */
  passes?: number;
  /** A parent has changed or was released, and the task has not been carried since. */
  isBehind?: boolean;
  /** The released parents that neither its agent nor a person has dealt with. */
  releasedParents?: ReleasedParent[];
  /** Its stack may give the task a step to take while no command runs it. */
  isLeftToStack?: boolean;
  /** The tasks that its due turn waits for. */
  turnWaitsFor?: string[];
  /** How often its work was carried. What was read from the workspace before a carry is void. */
  carries?: number;
  /** The work was carried, and is in `restoreFrom`. The files in the workspace are yet to follow. */
  hasOldFiles?: boolean;
  /** The conflicts of that carry that no markers show, for the workspace's index. */
  unmerged?: UnmergedEntry[];
}

export function parentIds({ parents = [] }: Pick<Task, "parents">): string[] {
  return parents.map(({ task }) => task);
}

/** Whether the task is cleared to land, and waits only for a parent. */
export function awaitsParent({ phase, verdict }: Task): boolean {
  return phase === "proposed" && verdict?.kind === "awaits-parent";
}

/** A plain command may not read its prompt, and an interactive agent needs a terminal. */
export function canBeTold({ agent }: Task): boolean {
  return (agent?.repairTurns ?? 0) > 0 && !agent?.interactive;
}

/** Whether the supervisor can go on with the task when no command runs it. */
export function runsInBackground({ agent }: Task): boolean {
  return agent !== undefined && !agent.interactive;
}

export function untoldReleases({ releasedParents = [] }: Task): ReleasedParent[] {
  return releasedParents.filter(({ told }) => !told);
}

export function releaseConcerns(task: Task): Concern[] {
  const tasks = untoldReleases(task).map((parent) => parent.task);
  return tasks.length > 0 ? [{ kind: "parent-released", tasks }] : [];
}

function hasMoreToDo(task: Task): boolean {
  const isAddressed = Boolean(task.messages?.length) || task.handOvers.some(({ given }) => !given);
  return Boolean(task.turn ?? task.due ?? task.lastTurn?.failure) || (task.agent !== undefined && isAddressed);
}

/** No agent is at work on the task, and its proposal is within scope and has neither failed a check nor conflicted. */
export function isFrozen(task: Task): task is Task & { proposal: Proposal } {
  const { phase, verdict } = task;
  // A person may land the work of a failed turn as it is.
  if (phase === "landing") return !task.turn;
  if (hasMoreToDo(task) || untoldReleases(task).length > 0) return false;
  // A child's pull request goes into its parent's branch, so that must be on the forge.
  if (task.land === "pr") return phase === "in-review" && !task.isBranchVoid;
  if (phase === "held") return task.concerns !== undefined;
  if (phase !== "proposed" || verdict?.kind === "check-failed") return false;
  const review = reviewCheckOf(task);
  return review?.result !== "fail" && !review?.conflicts;
}

/** Whether an agent may be writing the task's paths now. A task that a person claimed is at work until it is proposed. */
export function isAtWork({ claim, turn, due, supervisor, agent, phase }: Task): boolean {
  const isFinishing = due === "proposal" && supervisor !== undefined;
  return claim === "live" && (turn !== undefined || isFinishing || (!agent && phase === "working"));
}

/** Whether the task's agent has asked for paths that it gets in a later turn. Its work is unfinished until then. */
export function waitsForPaths({ wish }: Task): boolean {
  return wish !== undefined && !wish.inCommand;
}

export function canBeCarried({ phase }: Task): boolean {
  return phase === "working" || phase === "proposed";
}

/** Whether the task should be carried onto its parents' work now. Files that a person may be editing are left alone. */
export function mustFollow(task: Task): boolean {
  if (!task.isBehind || task.turn || task.due === "proposal") return false;
  if (task.phase === "in-review") return true;
  return task.phase === "proposed" || (task.phase === "working" && task.agent !== undefined);
}
