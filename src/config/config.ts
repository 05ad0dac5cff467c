export interface ConfiguredCheck {
  name: string;
  /** With `forge`, this only describes the check. */
  command: string;
  /** The statuses that the forge's CI must report, or true for those that the target requires. */
  forge?: string[] | true;
  timeoutMs?: number;
  report?: string;
  paths?: string[];
}

export interface Setup {
  /** The shell command, or "" for no set-up. */
  command: string;
  /** The files that the set-up's result depends on. */
  inputs?: string[];
  timeoutMs?: number;
  /** Whether worktrees may get a copy of its result. If absent, that depends on the command. */
  share?: boolean;
}

export interface Formatter {
  command: string;
  timeoutMs?: number;
}

/** The settings of an agent whose command speaks the Agent Client Protocol. */
export interface AcpConfig {
  /** What it may write in the sandbox. Each path is absolute, or starts with `~/`. */
  state: string[];
  startTimeoutMs: number;
  idleTimeoutMs: number;
}

interface CommitConfig {
  /** If absent, it depends on the agent. */
  message?: "agent" | "intent";
  signoff?: boolean;
  hooks?: boolean;
}

export type ForgeKind = "github" | "gitea";

export interface ForgeConfig {
  kind?: ForgeKind;
  url?: string;
  /** `owner/name` */
  repo?: string;
  remote: string;
  /** The login of the token's user. Needed if the token is not allowed to look that up. */
  user?: string;
  resolveBots?: boolean;
}

/** The parsed `ambit.toml`. Ambit detects the optional settings that are missing. */
export interface Config {
  target?: string;
  land: "auto" | "review" | "pr";
  agent?: string;
  repairTurns?: number;
  jobs: number;
  stackDepth: number;
  checkJobs: number;
  setup?: Setup;
  setupJobs?: number;
  copy: string[];
  openPaths?: string[];
  protectedPaths: string[];
  watch: string[];
  push: boolean;
  /** A shell command, or true for the desktop. */
  notify?: string | boolean;
  /** The timeout for git commands that depend on another program or host: signing, hooks, fetching and pushing. */
  gitTimeoutMs: number;
  checks?: ConfiguredCheck[];
  format?: Formatter;
  commit: CommitConfig;
  agents: Map<string, { command: string; acp?: AcpConfig }>;
  deny: string[];
  forge: ForgeConfig;
}

export const configFile = "ambit.toml";

export const defaultConfig: Config = {
  land: "auto",
  jobs: 10,
  stackDepth: 8,
  checkJobs: 1,
  copy: [],
  protectedPaths: [],
  watch: [],
  push: false,
  gitTimeoutMs: 60_000,
  commit: {},
  agents: new Map(),
  deny: [],
  forge: { remote: "origin" },
};
