import { resolve } from "node:path";
import type { Dialect, HookEvent } from "../dialect.js";
import { dialectOf } from "../dialects.js";
import type { Edit } from "./edits.js";
import { type Fields, isRecord, optionalText, requiredText, resultText } from "./fields.js";
import { shellEdits } from "./shell.js";

export interface HookCall {
  event: HookEvent | "other";
  session: string;
  cwd: string;
  transcript?: string;
  /** True if a subagent makes the call. */
  isSubagent?: boolean;
  /** For a `tool` call: the edits that the tool is about to make. */
  edits: Edit[];
  shell?: string;
  /** Set if the tool is one of Ambit's MCP tools. The name has no prefix. */
  mcp?: { tool: string; input: unknown };
  /** For a `result` call: the tool's output. */
  result?: string;
  /** True if the agent is still running because a stop hook told it to continue. */
  stopActive?: boolean;
}

function withTool(call: HookCall, dialect: Dialect, payload: Fields): HookCall {
  const tool = requiredText(payload, "tool_name");
  const input = payload.tool_input;
  if (tool.startsWith(dialect.mcpPrefix))
    return { ...call, mcp: { tool: tool.slice(dialect.mcpPrefix.length), input } };
  if (!isRecord(input)) throw new Error(`The hook's input has no "tool_input".`);
  const isBeforeTool = call.event === "tool";
  if (tool === dialect.shellTool) {
    const shell = requiredText(input, "command");
    const folder = dialect.shellFolder && optionalText(input, dialect.shellFolder);
    return { ...call, cwd: resolve(call.cwd, folder ?? ""), shell, edits: isBeforeTool ? shellEdits(shell) : [] };
  }
  const read = dialect.editTools[tool];
  if (!read) throw new Error(`Ambit does not know what the tool "${tool}" writes.`);
  return { ...call, edits: isBeforeTool ? read(input) : [] };
}

/** Parses a hook's payload. Throws on anything unknown, so that the write guard refuses the call. */
export function readHookCall(agent: string, payload: unknown): HookCall {
  const dialect = dialectOf(agent);
  if (!isRecord(payload)) throw new Error("The hook's input is not a JSON object.");
  const name = requiredText(payload, "hook_event_name");
  const known = Object.entries(dialect.events).find(([, cliName]) => cliName === name)?.[0];
  const call: HookCall = {
    event: (known ?? "other") as HookCall["event"],
    session: requiredText(payload, "session_id"),
    cwd: requiredText(payload, "cwd"),
    transcript: optionalText(payload, "transcript_path") || undefined,
    ...(typeof payload.agent_id === "string" && { isSubagent: true }),
    edits: [],
  };
  if (call.event === "tool") return withTool(call, dialect, payload);
  if (call.event === "result")
    return { ...withTool(call, dialect, payload), result: resultText(payload.tool_response, dialect.resultKeys) };
  return call.event === "stop" ? { ...call, stopActive: payload.stop_hook_active === true } : call;
}
