import type { Subject } from "./resolution.js";

/** An action that a card offers. Both the command to paste and the button on the page are rendered from it. */
export type CardAction = { description: string } & (
  | { kind: "diff" | "release"; task: string }
  | { kind: "allow" | "trim" | "land"; task: string; version?: string }
  | { kind: "resume"; task: string; needsAnswer: boolean }
  | { kind: "narrow"; task: string; patterns: string[] }
  | { kind: "claim"; intent: string; patterns: string[] }
  | { kind: "resolve"; subject: Subject }
  | { kind: "retry"; card: string; needsAnswer: boolean }
  | { kind: "close"; card: string }
  /** `commit` is what the person must have read: a merge for `accept`, and a fork's head for `clear`. */
  | { kind: "accept" | "clear"; card: string; commit?: string }
  | { kind: "read-merge"; commit?: string }
  /** `base` is a local ref for the pull request's target. */
  | { kind: "read-fork"; commit?: string; base: string }
);
