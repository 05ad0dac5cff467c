import type { ProcessId } from "../base/processes.js";
import { shortId } from "../base/words.js";
import type { Attempt, CheckResult } from "./outcome.js";
import type { Agent } from "./task.js";

export const mostAttempts = 5;

/** What is in conflict. `current` is the task or the branch, and `incoming` its target or base. */
export type Subject =
  { kind: "task"; task: string } | { kind: "branch"; branch: string; base: string; clone?: string } | PullSubject;

/** A pull request, as it was when its card was filed. */
export interface PullSubject {
  kind: "pull";
  number: number;
  title: string;
  url: string;
  branch: string;
  base: string;
  fork: boolean;
}

export function pullKey(number: number): string {
  return `pull:${number}`;
}

export function attemptBranch(card: string, number: number): string {
  return `ambit/${card}/a${number}`;
}

/** What cards are filed under: only one conflict card is open for each. */
export function subjectKey(subject: Subject): string {
  if (subject.kind === "pull") return pullKey(subject.number);
  if (subject.kind === "task") return subject.task;
  return `branch:${subject.branch}${subject.clone ? `:${subject.clone}` : ""}`;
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

/** A merge that has passed, until it is delivered. With the number 0, it is a person's. */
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

export const blockReasons = [
  "conflicts-unresolved",
  "question",
  "check-denied",
  "not-checked",
  "cannot-merge",
  "cannot-push",
  "fork_code",
] as const;

export interface Block {
  reason: (typeof blockReasons)[number];
  note: string;
  /** For a pull request: the commit that it is about. */
  head?: string;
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
  /** The commit that a person made in the editor. */
  edited?: string;
  hint?: string;
  agent?: Agent;
  /** The rest is for pull requests. This is the head as last seen. */
  head?: string;
  /** The one commit of a fork whose code may be run. */
  cleared?: string;
  /** What the pull request shows: a hash of the comment, and the block whose label it was given. */
  mirrored?: { digest?: number; block?: Block };
}

/** What a pull request's comment keeps of its card. */
export type Recovered = Pick<Resolution, "round" | "attempts" | "block" | "cleared">;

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
