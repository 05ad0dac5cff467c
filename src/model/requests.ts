// What callers ask for. Fields may be added, never renamed or removed.

/** Patterns, relative to the current directory. */
export interface ScopeRequest {
  write?: string[];
  share?: string[];
  read?: string[];
}

export interface ClaimRequest extends ScopeRequest {
  intent: string;
  /** At most one of these four says what to do if the paths are not free. */
  split?: boolean;
  wait?: boolean;
  handOver?: boolean;
  escalate?: boolean;
  /** Such as "90s". The default is 30 minutes. */
  lease?: string;
  target?: string;
  land?: "auto" | "review";
}

export interface AgentRequest {
  /** A name from `[agents]` in `ambit.toml`. */
  agent?: string;
  /** A program and its arguments. With `agent`, only arguments for that agent. */
  command?: string[];
}

export interface RunRequest extends ClaimRequest, AgentRequest {}

export interface OneTask {
  /** An id, or a unique prefix of one. The default is the task whose workspace the caller stands in. */
  task?: string;
}

export interface WidenRequest extends OneTask, ScopeRequest {
  why: string;
}

export interface ResumeRequest extends OneTask, AgentRequest {
  message?: string;
  /** For a task that was never granted: join the line if its paths are still not free. */
  wait?: boolean;
}

export interface PlanRequest extends AgentRequest, Pick<ClaimRequest, "lease" | "target" | "land"> {
  file: string;
  /** How many agents may run at once. The default is 4. */
  jobs?: number;
  dryRun?: boolean;
}
