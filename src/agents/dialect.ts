import type { EditReader } from "./hooks/edits.js";
import type { Fields } from "./hooks/fields.js";

/** Ambit's names for hook events. `tool` comes before a tool runs, and `result` after it. */
export type HookEvent = "start" | "prompt" | "tool" | "result" | "stop";

/** What to tell the CLI about one hook call. A field is set only if it applies to the event. */
export interface HookAnswer {
  event: HookEvent | "other";
  /** The reason for refusing a tool call or a prompt. */
  deny?: string;
  /** Extra text for the model. */
  context?: string;
  /** The reason why the agent should not stop yet. */
  keepGoing?: string;
}

/**
 * The hook protocol of one agent CLI. Ambit uses it both to register hooks and to read their calls, so the two always
 * agree. Dialects are loaded for every edit, so they may import only from `hooks/`. All else belongs in the `Adapter`.
 */
export interface Dialect<Name extends string = string> {
  /** The name for `--agent`, which is also the name of the CLI's program. */
  name: Name;
  /** The CLI's name for each event. */
  events: Record<HookEvent, string>;
  /** The tools that write files, by name. */
  editTools: Record<string, EditReader>;
  shellTool: string;
  /** The shell tool's parameter for the folder to run in. */
  shellFolder?: string;
  /** The prefix that the CLI puts before the names of Ambit's MCP tools. */
  mcpPrefix: string;
  /** The fields of a tool's result that hold its text, if they differ from the defaults in `resultText`. */
  resultKeys?: string[];
  /** True if a hook can add text for the model only after a tool has run, not before. */
  contextAfterTool?: boolean;
  /** True if text reaches the model only by interrupting it. A denial then carries none. */
  interruptsForContext?: boolean;
  /** True if the CLI's settings give a hook's timeout in milliseconds, not seconds. */
  timeoutInMs?: boolean;
  /** The environment variable in which the CLI gives hooks the project's folder. */
  projectVariable?: string;
  /** The environment variables in which the CLI gives shell commands the id of the session. */
  sessionVariables?: string[];
  /** Whether a payload comes from this CLI. Used only when `ambit hook` is called without a name. */
  recognizes?(payload: Fields): boolean;
  /** The JSON that the hook prints, or undefined to print nothing. */
  reply(answer: HookAnswer): object | undefined;
}
