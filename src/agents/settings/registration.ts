import { join as shellJoin } from "shlex";
import type { Dialect } from "../dialect.js";

export interface HookGroup {
  matcher?: string;
  hooks: { type: "command"; command: string; timeout: number }[];
}

/** Claude Code and Codex allow a call whose hook times out, so the hook's own deadline must be shorter. */
export const hookTimeoutMs = 60_000;

export const guardFailure = "Ambit's write guard failed, so the call was refused. Tell the user to run: ambit doctor";

/** A comment at the end of each hook command, which distinguishes Ambit's hooks from the user's. */
const mark = " # added by ambit";

export function isAmbitHook(group: unknown): boolean {
  const hooks = (group as Partial<HookGroup> | null)?.hooks;
  return Array.isArray(hooks) && hooks.length === 1 && String(hooks[0]?.command).endsWith(mark);
}

/** The `hooks` setting for a CLI that runs hooks as shell commands, keyed by the CLI's event names. */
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
  // If the hook fails, block the tool. Only exit status 2 does that, and Codex also needs a reason on stderr.
  const failClosed = `${call} || { echo "${guardFailure}" >&2; exit 2; }`;
  // For other events, status 2 would refuse every prompt or never let the agent stop. Gemini treats any status above 1
  // as 2.
  const failOpen = `${call} || exit 1`;
  const commands = [shellTool, `${mcpPrefix}.*`];
  const all = [...Object.keys(editTools), ...commands];
  return {
    [events.start]: group(failOpen),
    [events.prompt]: group(failOpen),
    [events.tool]: group(failClosed, all),
    [events.result]: group(failOpen, contextAfterTool ? all : commands),
    [events.stop]: group(failOpen),
  };
}
