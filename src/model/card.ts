import type { HandOver } from "./task.js";

/** What a person is asked to decide. */
export type Question =
  | { kind: "scope-violation"; undeclared: string[]; outside: string[] }
  | { kind: "escalation"; blockers: { task: string; path: string }[] }
  | { kind: "question"; text: string }
  | { kind: "hand-over"; handOver: HandOver }
  | { kind: "check-denied"; check: string; command: string; rule: string };

export interface Card {
  id: string;
  task: string;
  question: Question;
  filedAt: number;
  /** How it was answered. Absent while it is open. */
  answer?: string;
}

/** A lost hand-over is about another intent, so it never stops the task that it was given to. */
export function blocks(question: Question): boolean {
  return question.kind !== "hand-over";
}
