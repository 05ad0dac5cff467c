import type { ProcessId } from "../../base/processes.js";
import { shortId } from "../../base/words.js";
import type { Attempt, CheckResult } from "../outcome.js";
import type { Agent } from "../task.js";

export const maxAttempts = 5;

/** What is in conflict. The current side is the task or the branch. The incoming side is its target (field `base`). */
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

/** The key that cards are filed under. Each key has at most one open conflict card. */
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
  /** Equal for two attempts with the same plan. */
  fingerprint?: string;
  tree?: string;
  /** How the attempt failed, for the next attempt's agent. */
  output?: string;
}

/** A merge that has passed and is not delivered yet. Attempt number 0 means that a person made it. */
export interface Resolved extends AttemptStart {
  /** Pinned under the card's refs. For a branch, this is the merge commit itself. */
  commit: string;
  tree: string;
  checks: CheckResult[];
  /** Why the merge needs a person's `accept`. Cleared when it is accepted. */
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
  /** For a pull request: the commit that the block applies to. */
  head?: string;
}

/** The state of the work on a conflict card. */
export interface Resolution {
  /** Starts at 1. `cards retry` begins the next round. */
  round: number;
  /** The attempts of this round. */
  attempts: AttemptRecord[];
  /** The attempts of earlier rounds. */
  earlier: AttemptRecord[];
  worker?: { token: string; process: ProcessId };
  /** The attempt whose agent has been started. It counts even if its worker dies. */
  running?: AttemptStart & { process: ProcessId };
  /** After an outage, no worker takes the card before `until`. */
  pause?: { until: number; why: string };
  /** How many times in a row the card has been paused. */
  pauses?: number;
  block?: Block;
  resolved?: Resolved;
  /** The commit that a person made in the editor. */
  edited?: string;
  hint?: string;
  agent?: Agent;
  /** The last known head of the pull request. This field and those below are only for pull requests. */
  head?: string;
  /** The one commit of a fork whose code may be run. */
  cleared?: string;
  /** What the pull request shows: a hash of the comment, and the block whose label it was given. */
  mirrored?: { digest?: number; block?: Block };
}

/** The part of a card's state that is stored in its pull request's comment. */
export type Recovered = Pick<Resolution, "round" | "attempts" | "block" | "cleared">;

/** Lists one strategy for each file, or for each hunk if a file's hunks use different strategies. */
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

/** The note contains only identifiers, and no text that a model wrote. */
export function attemptNote(attempt: Attempt, maxPlanLength = Infinity): string {
  const plan = describePlan(attempt);
  const shown = plan.length > maxPlanLength ? `${plan.slice(0, maxPlanLength)}…` : plan;
  return `conflict attempt ${attempt.number}/${maxAttempts} ${shortId(attempt.head)}: ${shown} -> ${describeEnd(attempt)}`;
}
