import type { CheckResult } from "../outcome.js";

/** The name under which a rejection by the repository's hook is listed among the checks. */
export const hookCheck = "commit-msg hook";

/** What a task's commit will say in place of its intent. */
export interface CommitMessage {
  text?: string;
  /** `person` and `agent` gave it with `-m`. The others are the agent's closing words and its own commits. */
  source?: "person" | "agent" | "words" | "commits";
  /** How many turns the task had begun when the text was set. */
  turn?: number;
  /** The agent's commits that have been read already. */
  commits?: string[];
  /** Changes whenever an agent changes the text. It is part of the version that a reviewer clears. */
  mark?: number;
  /** The hook has rejected the message, or a commit has been made with it. The next message then replaces it. */
  state?: "rejected" | "used";
}

export function isRejectedByHook(checks: CheckResult[]): boolean {
  return checks.some(({ name }) => name === hookCheck);
}

export function afterChecks(message: CommitMessage | undefined, checks: CheckResult[]): CommitMessage | undefined {
  return isRejectedByHook(checks) ? { ...message, state: "rejected" } : message;
}

export function afterUse(message: CommitMessage | undefined): CommitMessage | undefined {
  return message && { ...message, state: "used" };
}
