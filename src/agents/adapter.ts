import type { Exit } from "../base/spawn.js";
import type { Usage } from "../model/outcome.js";

export interface TurnSpec {
  /** A draft is read-only, and gets neither the hooks nor the MCP server. */
  purpose: "work" | "draft";
  interactive: boolean;
  prompt: string;
  /** The user's, after `--`. */
  args: string[];
  /** The resolved path of the CLI. */
  program: string;
  workspace: string;
  /** A private folder for this turn, deleted afterwards. */
  scratch: string;
  /** What the agent will get. Every `AMBIT_*` in it reaches the hook and the MCP server. */
  env: NodeJS.ProcessEnv;
  /** The argv that starts Ambit. */
  ambit: string[];
  /** The JSON Schema of a draft. OpenAI's API wants every property required, and no additional ones. */
  answerSchema?: object;
  /** It runs inside Ambit's sandbox, where the CLI's own cannot nest. */
  sandboxed: boolean;
  /** What `ambit` must write from the agent's shell, for a CLI that confines its shell to the workspace. */
  writable?: string[];
}

export interface TurnLaunch {
  argv: string[];
  env: NodeJS.ProcessEnv;
  input?: string;
  /** To be called once the CLI has ended: removes what it cannot be kept from writing. */
  cleanUp?(): void;
}

export type { Usage };

export interface TurnReport {
  /** The cause, worded to follow "The agent". */
  failure?: string;
  usage?: Usage;
  /** The final text, or a draft's JSON. */
  answer?: string;
}

export interface TurnReader {
  /** Takes a line of output, and gives short lines that show a person what the agent is doing. */
  line(raw: string): string[];
  end(exit: Exit, stderr: string): TurnReport;
}

export interface InstallOptions {
  ambit: string[];
  /** The folder that holds the repository's workspaces. */
  writable: string;
  instructions: string;
}

export interface SettingsChange {
  /** Relative to the checkout. */
  changed: string[];
  notes: string[];
}

/** A project's own agent settings, for sessions that users start themselves. */
export interface ProjectSettings {
  install(checkout: string, options: InstallOptions): SettingsChange;
  remove(checkout: string): SettingsChange;
}

/** How to install, start and configure one agent CLI, and how to read its output. */
export interface Adapter {
  /** The same as the name of its `Dialect`. */
  name: string;
  /** The package that the `conflict-fix` workflow installs. */
  npmPackage: string;
  /** The environment variable from which the CLI reads its API key. */
  apiKeyVariable: string;
  launch(spec: TurnSpec): Promise<TurnLaunch>;
  reader(spec: TurnSpec): TurnReader;
  /** For interactive turns, whose output cannot be read. The hook is told the path. */
  transcriptUsage?(transcript: string): Usage | undefined;
  /** The files and folders that it must be able to write in a sandbox. Some may not exist. */
  stateFolders(env: NodeJS.ProcessEnv): string[];
  settings: ProjectSettings;
}
