import type { Exit } from "../base/spawn.js";
import type { Usage } from "../model/outcome.js";

export interface TurnSpec {
  /** A draft turn is read-only, and gets neither the hooks nor the MCP server. */
  purpose: "work" | "draft";
  interactive: boolean;
  prompt: string;
  /** The CLI's id of the conversation to continue. */
  resume?: string;
  /** True if that conversation was last in another folder. The CLI must work in `workspace` all the same. */
  hasMoved?: boolean;
  /** The arguments that the user gave after `--`. */
  args: string[];
  /** The resolved path of the CLI. */
  program: string;
  workspace: string;
  /** A private folder for this turn, deleted afterwards. */
  scratch: string;
  /** The agent's environment. Every `AMBIT_*` variable in it must reach the hook and the MCP server. */
  env: NodeJS.ProcessEnv;
  /** The argv that starts Ambit. */
  ambit: string[];
  /** The JSON Schema of a draft. OpenAI's API wants every property required, and no additional ones. */
  answerSchema?: object;
  /** True if the CLI runs in Ambit's sandbox. The CLI's own sandbox cannot run inside that one. */
  sandboxed: boolean;
  /**
   * The folders that `ambit` writes when the agent's shell runs it. For a CLI that limits its shell to the workspace.
   */
  writable?: string[];
}

export interface TurnLaunch {
  argv: string[];
  env: NodeJS.ProcessEnv;
  input?: string;
  /** Removes files that the CLI cannot be stopped from writing. Call it after the CLI has exited. */
  cleanUp?(): void;
}

export type { Usage };

/** A tool call that the CLI did not let the model make. */
export interface Denial {
  /** The tool and its main argument, as far as the CLI tells them. */
  call: string;
  reason: string;
}

export interface TurnReport {
  /** Why the turn failed, as the rest of a sentence that starts with "The agent". */
  failure?: string;
  usage?: Usage;
  /** The final text, or a draft's JSON. */
  answer?: string;
  /** The last lines of the stdout of an agent that is a plain command. */
  lastLines?: string;
  /** When the usage limit that ended the turn is reset, if the CLI said so. */
  resetsAt?: number;
  denials?: Denial[];
}

/** One thing in a CLI's output that a person wants to read: a text in full, or a tool call with its main argument. */
export interface Said {
  kind: "text" | "tool";
  text: string;
}

export interface TurnReader {
  /** Takes one line of the CLI's output, and returns what it says. */
  line(raw: string): Said[];
  /** Returns a text that had only begun to arrive when the output ended. */
  rest?(): Said[];
  /** The id of the conversation, once the CLI has begun or resumed it. */
  conversation(): string | undefined;
  /** If the model has given its final result, the background commands for which the CLI still stays open. */
  lingersFor?(): string[];
  end(exit: Exit, stderr: string): TurnReport;
}

export interface InstallOptions {
  ambit: string[];
  /** The folder that holds the repository's workspaces. */
  writable: string;
  instructions: string;
}

export interface SettingsChange {
  /** The files that were changed, relative to the checkout. */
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
  /** True if the usage that the CLI reports includes the earlier turns of the conversation. */
  countsEarlierTurns?: boolean;
  launch(spec: TurnSpec): Promise<TurnLaunch>;
  /** What the CLI needs for the guard and the MCP tools when an `acp` command starts it. */
  overAcp?(spec: TurnSpec): Pick<TurnLaunch, "env" | "cleanUp">;
  reader(spec: TurnSpec): TurnReader;
  /** Reads token usage from a transcript file. Used for interactive turns, whose output Ambit cannot read. */
  transcriptUsage?(transcript: string): Usage | undefined;
  /** The files and folders that the CLI must be able to write in a sandbox. Some may not exist. */
  stateFolders(env: NodeJS.ProcessEnv): string[];
  settings: ProjectSettings;
}

/** What a turn needs of an adapter. An agent that speaks the Agent Client Protocol has only this. */
export interface TurnAdapter extends Omit<Adapter, "npmPackage" | "apiKeyVariable" | "settings"> {
  /** Such an agent reports the cost of the whole conversation, and cannot take a conversation to another folder. */
  isAcp?: boolean;
}
