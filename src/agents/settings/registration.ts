import { join as shellJoin } from "shlex";
import type { Dialect } from "../dialect.js";

export interface HookGroup {
  matcher?: string;
  hooks: { type: "command"; command: string; timeout: number }[];
}

/** Claude Code and Codex allow a call whose hook times out, so the hook's own deadline must be shorter. */
export const hookTimeoutMs = 60_000;

export const guardFailure = "Ambit's write guard failed, so the call was refused. Tell the user to run: ambit doctor";

/** Ends each command, so that Ambit's hooks can be told from the user's. */
const mark = " # added by ambit";

export function isAmbitHook(group: unknown): boolean {
  const hooks = (group as Partial<HookGroup> | null)?.hooks;
  return Array.isArray(hooks) && hooks.length === 1 && String(hooks[0]?.command).endsWith(mark);
}

/** The `hooks` setting that Claude Code, Codex and Gemini share, by the CLI's names for its events. */
export function hookGroups(dialect: Dialect, ambit: string[]): Record<string, HookGroup[]> {
  const { events, editTools, shellTool, mcpPrefix, contextAfterTool } = dialect;
  const call = shellJoin([...ambit, "hook", dialect.name]);
  const timeout = dialect.timeoutInMs ? hookTimeoutMs : hookTimeoutMs / 1000;
  const group = (command: string, tools?: string[]): HookGroup[] => [
    {
      ...(tools && { matcher: `^(${tools.join("|")})$` }),
      hooks: [{ type: "command", command: command + mark, timeout }],
    },
  ];
  // Only status 2 blocks, and under Codex only with a reason.
  const closed = `${call} || { echo "${guardFailure}" >&2; exit 2; }`;
  // Here status 2 would refuse every prompt, or keep the agent from ever stopping. Gemini takes all above 1 for 2.
  const open = `${call} || exit 1`;
  const commands = [shellTool, `${mcpPrefix}.*`];
  const all = [...Object.keys(editTools), ...commands];
  return {
    [events.start]: group(open),
    [events.prompt]: group(open),
    [events.tool]: group(closed, all),
    [events.result]: group(open, contextAfterTool ? all : commands),
    [events.stop]: group(open),
  };
}
