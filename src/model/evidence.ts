import type { CheckResult } from "./outcome.js";

export interface TestCount {
  ran: number;
  skipped: number;
}

/** What is kept of a check's run besides its result. */
export interface RunFacts {
  /** A hash of what the check was given besides its tree and commands: its base, variables and programs. */
  given?: string;
  /** The files that decided how it ran. */
  files?: string[];
  /** From its report. */
  tests?: TestCount;
  /** It picks its tests by what has changed, so their number says nothing. */
  isSelective?: boolean;
}

/** A tree that failed its checks, and what they said. */
export interface FailedTree {
  tree: string;
  checks: CheckResult[];
}

export type Evidence = CheckResult & { facts?: RunFacts };
