import type { ProcessId } from "../base/processes.js";
import { shortId } from "../base/words.js";
import type { Attempt, CheckResult } from "./outcome.js";
import type { Agent } from "./task.js";

export const mostAttempts = 5;

/** What is in conflict. `current` is the task or the branch, and `incoming` its target or base. */
export type Subject = { kind: "task"; task: string } | { kind: "branch"; branch: string; base: string };

/** What cards are filed under: only one conflict card is open for each. */
export function subjectKey(subject: Subject): string {
  return subject.kind === "task" ? subject.task : `branch:${subject.branch}`;
}

export interface AttemptStart {
  number: number;
  head: string;
  incoming: string;
}

export interface AttemptRecord extends Attempt {
  /** The same for two attempts that made the same plan. */
  fingerprint?: string;
  tree?: string;
  /** How it failed, for the next attempt's agent. */
  output?: string;
}

/** A merge that has passed, until it is delivered. */
export interface Resolved extends AttemptStart {
  /** Pinned under the card's refs. For a branch it is the very merge commit. */
  commit: string;
  tree: string;
  checks: CheckResult[];
  /** Why it needs a person's `accept`, until it has that. */
  unchecked?: string;
  accepted?: boolean;
  /** The other files that the agent adapted, and its reasons for what it dropped. */
  remarks: string[];
}

export interface Block {
  reason: "conflicts-unresolved" | "question" | "check-denied" | "not-checked" | "cannot-merge";
  note: string;
}

/** Where the work on a conflict card stands. */
export interface Resolution {
  /** From 1. `cards retry` begins the next. */
  round: number;
  /** Of this round. */
  attempts: AttemptRecord[];
  /** The ledger of earlier rounds. */
  earlier: AttemptRecord[];
  worker?: { token: string; process: ProcessId };
  /** The attempt whose agent has been started. It counts even if its worker dies. */
  running?: AttemptStart & { process: ProcessId };
  /** After an outage, no worker takes it before then. */
  pause?: { until: number; why: string };
  /** How often in a row it has been put off. */
  pauses?: number;
  block?: Block;
  resolved?: Resolved;
  hint?: string;
  agent?: Agent;
}

/** One strategy for each file, or for each hunk where they differ. */
export function describePlan({ choices }: Attempt): string {
  const parts = [...new Set(choices.map(({ path }) => path))].flatMap((path) => {
    const own = choices.filter((choice) => choice.path === path);
    const isUniform = own.every(({ strategy }) => strategy === own[0]?.strategy);
    return isUniform ? [`${path}=${own[0]?.strategy}`] : own.map(({ hunk, strategy }) => `${path}#${hunk}=${strategy}`);
  });
  return parts.join(", ") || "no plan";
}

export function describeEnd({ failed, detail }: Attempt): string {
  const end = failed === undefined ? "passed" : failed === "repeat" ? "repeated a failed plan" : `${failed} failed`;
  return detail ? `${end} (${detail})` : end;
}

/** It is made of identifiers alone. No word of a model's gets into it. */
export function ledgerNote(attempt: Attempt): string {
  return `conflict attempt ${attempt.number}/${mostAttempts} ${shortId(attempt.head)}: ${describePlan(attempt)} -> ${describeEnd(attempt)}`;
}
