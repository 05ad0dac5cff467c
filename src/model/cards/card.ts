import type { ProcessId } from "../../base/processes.js";
import type { Concern } from "../concerns.js";
import type { HandOver } from "../task.js";
import type { PullSubject, Resolution, Subject } from "./resolution.js";

/** What a person, or the resolver, is asked to decide. */
export type Question =
  | { kind: "scope-violation"; undeclared: string[]; outside: string[] }
  | { kind: "escalation"; blockers: { task: string; path: string }[] }
  | { kind: "concern"; concerns: Concern[] }
  | { kind: "question"; text: string }
  | { kind: "merge-conflict"; subject: Subject }
  | { kind: "hand-over"; handOver: HandOver }
  | { kind: "check-denied"; check: string; command: string; rule: string };

/** `merges-cleanly`: the conflict no longer exists. Code must use the reason, and never parse the `answer`. */
export const closeReasons = ["resolved", "merges-cleanly", "by-person", "other"] as const;

export interface Closing {
  reason: (typeof closeReasons)[number];
  /** The reason as text, for people. */
  answer: string;
}

export const closings = {
  resolved: { reason: "resolved", answer: "resolved" },
  mergesCleanly: { reason: "merges-cleanly", answer: "the two sides merge without a conflict" },
  byPerson: { reason: "by-person", answer: "by a person" },
} satisfies Record<string, Closing>;

export function closedBecause(answer: string): Closing {
  return { reason: "other", answer };
}

export interface Card {
  id: string;
  /** The card's subject: a task's id, or the key of a branch or a pull request. */
  task: string;
  question: Question;
  filedAt: number;
  /** How the card was answered. Absent while it is open. */
  answer?: string;
  closeReason?: Closing["reason"];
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

/** A worker shows that it is alive by holding a lease with this prefix. */
export const workerPrefix = "worker:";

export function workerSubject(process: ProcessId): string {
  return workerPrefix + JSON.stringify(process);
}

/**
 * Whether a new card holds its task. A hand-over is about another intent, so it never does. A conflict does so later,
 * if the resolver gives up.
 */
export function blocks(question: Question): boolean {
  return question.kind !== "hand-over" && question.kind !== "merge-conflict";
}

export function isCardId(id: string): boolean {
  return id.startsWith("K-");
}

/** The commit that a person must read before answering a card. */
export function commitToRead({ resolution }: Card): string | undefined {
  const { block, resolved } = resolution ?? {};
  return block?.reason === "fork_code" ? block.head : block?.reason === "not-checked" ? resolved?.commit : undefined;
}

/** Whether an answer to this question would land the task's proposal. */
export function isAboutProposal({ kind }: Question): boolean {
  return kind === "scope-violation" || kind === "concern";
}
