// Stacked pull requests. A child's branch has its parent's commits, so its pull request goes into the parent's branch.

import type { Task } from "../task.js";
import type { OpenPull, Proposal } from "../task-state.js";
import { awaitsParent } from "./facts.js";
import { parentsIn, withAncestors } from "./family.js";

/** A branch with an earlier version of a task's whole change. The task's proposal replaces that version. */
export interface EarlierPush {
  branch: string;
  head: string;
  /** Its pull request, if that is known to be open. */
  number?: number;
}

export interface PullFacts {
  earlierPush?: EarlierPush;
  /** Its branch must never be merged: it has commits of a released task, or its pull request led nowhere. */
  isBranchVoid?: boolean;
  /** How many branches it has given up. */
  droppedBranches?: number;
}

/** What a task's pull request is based on. */
export type PullBase =
  | { kind: "target"; branch: string }
  | { kind: "parent"; branch: string; number: number }
  /** This task has no pull request that could be built on now. */
  | { kind: "none"; task: string };

/** The open tasks that a task was built on, nearest first. */
export function ancestorsOf(task: Task, open: Task[]): Task[] {
  return withAncestors([task], open).slice(0, -1).reverse();
}

/** A pull request has one base, so one of its parents must have the work of all the others. */
export function isOneChain(parents: Task[], open: Task[]): boolean {
  const all = withAncestors(parents, open);
  return parents.some((parent) => withAncestors([parent], open).length === all.length);
}

/** The task whose branch has the work of all these parents. One that was merged into another's branch has none. */
export function topOf(parents: Task[], open: Task[]): Task | undefined {
  return withAncestors(parents, open).findLast(({ review, isBranchVoid }) => isBranchVoid || !review?.mergedInto);
}

export function pullBaseOf(task: Task, open: Task[]): PullBase {
  const parent = topOf(parentsIn(task, open), open);
  if (!parent) return { kind: "target", branch: task.target };
  const { id, review, isBranchVoid } = parent;
  if (!review || isBranchVoid) return { kind: "none", task: id };
  return { kind: "parent", branch: review.branch, number: review.number };
}

export function stackedOn(base: PullBase): OpenPull["stackedOn"] {
  return base.kind === "parent" ? { branch: base.branch, number: base.number } : undefined;
}

/** The branch that a task has pushed to, and its pull request. */
export function pushedBy({ review, earlierPush }: Task): EarlierPush | undefined {
  return review ?? earlierPush;
}

/** The last commit of its base that a pull request has. The pull request's own change is measured from there. */
export function ontoOf({ onto, checkedOn }: OpenPull): string {
  return onto ?? checkedOn;
}

/** Whether a task's pull request must be replaced before anything is added to it. */
export function needsNewPull({ review, isBranchVoid }: Task): boolean {
  return review !== undefined && Boolean(isBranchVoid || review.isClosed);
}

/** Whether a task's pull request is closed, or goes into another than it should. */
export function isOffBase({ review }: Task, base: PullBase): boolean {
  if (!review || review.mergedInto || base.kind === "none") return false;
  return review.isClosed === true || review.stackedOn?.number !== stackedOn(base)?.number;
}

/** Whether a task can add its proposal to a branch now. */
export function canPushTo(task: Task, base: PullBase): boolean {
  return base.kind !== "none" && !needsNewPull(task) && !task.review?.mergedInto;
}

/** Its agent is told of a released parent only when its files can show what is gone. A person's message does not wait. */
export function waitsForParentPull(task: Task): boolean {
  return task.land === "pr" && awaitsParent(task) && !task.due && !task.messages?.length;
}

/** What a frozen task lends. A proposal is only the last addition to a pull request, so there it is the whole branch. */
export function offeredBy({ review, proposal }: Task & { proposal: Proposal }): NonNullable<Task["lent"]> {
  const { commit, base, tree } = proposal;
  return review ? { commit: review.head, base: ontoOf(review), tree: review.head } : { commit, base, tree };
}
