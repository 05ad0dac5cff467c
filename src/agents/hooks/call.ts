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
  /** What a `tool` call is about to write. */
  edits: Edit[];
  shell?: string;
  /** Only Ambit's own tools, by their bare names. */
  mcp?: { tool: string; input: unknown };
  /** What the tool gave back, in a `result` call. */
  result?: string;
  /** The agent is going on because a stop hook told it to. */
  stopActive?: boolean;
}

function withTool(call: HookCall, dialect: Dialect, payload: Fields): HookCall {
  const tool = requiredText(payload, "tool_name");
  const input = payload.tool_input;
  if (tool.startsWith(dialect.mcpPrefix))
    return { ...call, mcp: { tool: tool.slice(dialect.mcpPrefix.length), input } };
  if (!isRecord(input)) throw new Error(`The hook's input has no "tool_input".`);
  const ahead = call.event === "tool";
  if (tool === dialect.shellTool) {
    const shell = requiredText(input, "command");
    const folder = dialect.shellFolder && optionalText(input, dialect.shellFolder);
    return { ...call, cwd: resolve(call.cwd, folder ?? ""), shell, edits: ahead ? shellEdits(shell) : [] };
  }
  const read = dialect.editTools[tool];
  if (!read) throw new Error(`Ambit does not know what the tool "${tool}" writes.`);
  return { ...call, edits: ahead ? read(input) : [] };
}

/** Throws on what it cannot understand, so that the guard fails closed. */
export function readHookCall(agent: string, payload: unknown): HookCall {
  const dialect = dialectOf(agent);
  if (!isRecord(payload)) throw new Error("The hook's input is not a JSON object.");
  const name = requiredText(payload, "hook_event_name");
  const known = Object.entries(dialect.events).find(([, theirs]) => theirs === name)?.[0];
  const call: HookCall = {
    event: (known ?? "other") as HookCall["event"],
    session: requiredText(payload, "session_id"),
    cwd: requiredText(payload, "cwd"),
    transcript: optionalText(payload, "transcript_path") || undefined,
    edits: [],
  };
  if (call.event === "tool") return withTool(call, dialect, payload);
  if (call.event === "result")
    return { ...withTool(call, dialect, payload), result: resultText(payload.tool_response, dialect.resultKeys) };
  return call.event === "stop" ? { ...call, stopActive: payload.stop_hook_active === true } : call;
}
