export interface ConfiguredCheck {
  name: string;
  command: string;
  timeoutMs?: number;
  report?: string;
  paths?: string[];
}

export interface Setup {
  /** Empty for no set-up at all. */
  command: string;
  /** The files that decide what it makes. */
  inputs?: string[];
  timeoutMs?: number;
}

export type ForgeKind = "github" | "gitea";

export interface ForgeConfig {
  kind?: ForgeKind;
  url?: string;
  /** `owner/name` */
  repo?: string;
  remote: string;
  /** The login that the token writes as, for a token that may not ask. */
  user?: string;
}

/** `ambit.toml`. What is absent here is detected. */
export interface Config {
  target?: string;
  land: "auto" | "review" | "pr";
  agent?: string;
  repairTurns?: number;
  setup?: Setup;
  copy: string[];
  openPaths?: string[];
  protectedPaths: string[];
  watch: string[];
  push: boolean;
  /** For git commands that wait on something else: signing, fetching and pushing. */
  gitTimeoutMs: number;
  checks?: ConfiguredCheck[];
  agents: Map<string, { command: string }>;
  deny: string[];
  forge: ForgeConfig;
}

export const configFile = "ambit.toml";

export const defaultConfig: Config = {
  land: "auto",
  copy: [],
  protectedPaths: [],
  watch: [],
  push: false,
  gitTimeoutMs: 60_000,
  agents: new Map(),
  deny: [],
  forge: { remote: "origin" },
};
