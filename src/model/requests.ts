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
  land?: "auto" | "review" | "pr";
}

export interface AgentRequest {
  /** `claude`, `codex`, `gemini`, `opencode`, or a name from `[agents]` in `ambit.toml`. */
  agent?: string;
  /** A program and its arguments. With `agent`, only arguments for that agent. */
  command?: string[];
  /** Let the agent write only its workspace, its own state and a private temporary folder. */
  sandbox?: boolean;
  /** For each turn, such as "45m". */
  timeout?: string;
}

export interface TurnRequest extends AgentRequest {
  /** Run the agent's own terminal UI. */
  interactive?: boolean;
}

/** With no scope, the agent drafts one, if it is one of the four that Ambit knows. */
export interface RunRequest extends ClaimRequest, TurnRequest {
  /** Stop once the scope is known, and claim nothing. */
  dryRun?: boolean;
}

export interface OneTask {
  /** An id, or a unique prefix of one. The default is the task whose workspace the caller stands in. */
  task?: string;
}

export interface WidenRequest extends OneTask, ScopeRequest {
  why: string;
}

export interface ResumeRequest extends OneTask, TurnRequest {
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

/** For a task, with `branch` for a local branch, or with `pr` for a pull request. The default `base` is the target. */
export interface ResolveRequest extends OneTask, AgentRequest {
  branch?: string;
  base?: string;
  pr?: number;
}

export interface WorkerRequest extends AgentRequest {
  /** Stop when no card is left to take. */
  once?: boolean;
  /** Ask the forge for pull requests that conflict: every `interval`, by default "60s". */
  poll?: boolean;
  interval?: string;
  /** Work no fork's card, even if a person has cleared it. */
  skipForks?: boolean;
  jobs?: number;
}
