// Ambit's client for the Agent Client Protocol is a program of its own, `main.ts`. To the rest of Ambit it looks like any
// agent CLI: it reads a `Job` on stdin, and prints one `Event` on each line.

import type { Exit } from "../../base/spawn.js";
import type { Usage } from "../adapter.js";

export interface Job {
  /** A `handshake` only asks what the agent offers. A `login` also opens a conversation. Neither sends a prompt. */
  purpose: "work" | "draft" | "handshake" | "login";
  /** Starts the agent. */
  argv: string[];
  workspace: string;
  prompt: string;
  resume?: string;
  /** The argv that starts Ambit. */
  ambit: string[];
  startTimeoutMs: number;
  idleTimeoutMs: number;
}

/** What an agent says about itself. */
export interface Offer {
  name?: string;
  version?: string;
  /** The method that opens an earlier conversation, if it has one. */
  reopensWith?: "session/resume" | "session/load";
  /** Its ways to log in, in its own words. */
  logins: string[];
}

/** Why a job failed. */
export type Cause =
  /** `words` are the rest of a sentence that starts with "The agent". */
  { kind: "protocol"; words: string } | { kind: "error"; code: number; message: string } | { kind: "exit"; exit: Exit };

export type Event =
  | { type: "offer"; offer: Offer }
  | { type: "conversation"; id: string }
  | { type: "text"; text: string }
  | { type: "tool"; tool: string; subject?: string }
  /** `call` is given if the guard had no objection, so that the agent may have needed it. */
  | { type: "denied"; reason: string; call?: { tool: string; subject?: string } }
  /** `replies` has the last text of each reply. The cost in `usage` is that of the whole conversation. */
  | { type: "end"; cause?: Cause; replies: string[]; usage: Usage[] };

export type Emit = (event: Event) => void;

export const errorCodes = { needsLogin: -32_000, quotaExceeded: -32_003, refused: -32_603 };

export class AgentFailure extends Error {
  readonly why: Cause;

  constructor(why: Cause | string) {
    super("The agent failed.");
    this.why = typeof why === "string" ? { kind: "protocol", words: why } : why;
  }
}
