import type { ProcessId } from "../base/processes.js";
import type { PullSubject, Resolution, Subject } from "./resolution.js";
import type { HandOver } from "./task.js";

/** What a person, or the resolver, is asked to settle. */
export type Question =
  | { kind: "scope-violation"; undeclared: string[]; outside: string[] }
  | { kind: "escalation"; blockers: { task: string; path: string }[] }
  | { kind: "question"; text: string }
  | { kind: "merge-conflict"; subject: Subject }
  | { kind: "hand-over"; handOver: HandOver }
  | { kind: "check-denied"; check: string; command: string; rule: string };

export interface Card {
  id: string;
  /** Its subject: a task's id, or the key of a branch or a pull request. */
  task: string;
  question: Question;
  filedAt: number;
  /** How it was answered. Absent while it is open. */
  answer?: string;
  resolution?: Resolution;
}

export type ConflictCard = Card & { question: { kind: "merge-conflict" }; resolution: Resolution };

export function isConflictCard(card: Card | undefined): card is ConflictCard {
  return card?.question.kind === "merge-conflict";
}

export type PullCard = ConflictCard & { question: { subject: PullSubject } };

export function isPullCard(card: Card | undefined): card is PullCard {
  return isConflictCard(card) && card.question.subject.kind === "pull";
}

/** A worker shows that it is alive by a lease under such a name. */
export const workerPrefix = "worker:";

export function workerSubject(process: ProcessId): string {
  return workerPrefix + JSON.stringify(process);
}

/** A lost hand-over is about another intent, so it never stops its task. A conflict does once the resolver gives up. */
export function blocks(question: Question): boolean {
  return question.kind !== "hand-over" && question.kind !== "merge-conflict";
}

export const mergesCleanly = "the two sides merge without a conflict";
