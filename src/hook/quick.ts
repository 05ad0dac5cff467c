import { readFileSync } from "node:fs";
import { guessAgent } from "../agents/dialects.js";
import { readHookCall } from "../agents/hooks/call.js";
import { fileOfEdit, pathIn } from "../agents/hooks/paths.js";
import { hookReply } from "../agents/hooks/reply.js";
import { readSession } from "../agents/session-file.js";
import { type GuardFile, readGuardFile } from "../context/guard-file.js";
import { mayWrite, writableSymbols } from "../scope/judge.js";
import { placeOf } from "./place.js";

// The fast path of the write guard. It is a separate small bundle, because it runs on every edit. It can only allow a
// call, and leaves every other case to the full guard in `hook.ts`.

function allows({ workspace, scope, rules }: GuardFile, file: string): boolean {
  const path = pathIn(workspace, file);
  return path !== undefined && mayWrite(scope, path, rules) && !writableSymbols(scope, path, rules);
}

function quickReply(agentName: string | undefined, input: string): string | undefined {
  const payload: unknown = JSON.parse(input);
  const agent = agentName || guessAgent(payload);
  const call = readHookCall(agent, payload);
  const place = placeOf(call);
  const concernsAmbit = call.mcp !== undefined || /\bambit\b/.test(call.shell ?? "");
  if (!place || concernsAmbit || (call.event !== "tool" && call.event !== "result")) return undefined;

  const { AMBIT_TASK } = process.env;
  const tasks = AMBIT_TASK ? [AMBIT_TASK] : readSession(place.stateDir, agent, call.session)?.tasks;
  const guards = tasks?.flatMap((task) => readGuardFile(place.stateDir, task) ?? []);
  if (!guards || guards.length !== tasks?.length) return undefined;
  const isAllowed = call.edits.every((edit) => guards.some((guard) => allows(guard, fileOfEdit(call.cwd, edit))));
  return isAllowed ? hookReply(agent, call, {}).stdout : undefined;
}

/** Answers the hook call on stdin and returns true. If it cannot, it puts the input back on stdin and returns false. */
export function answerQuickly(agent: string | undefined): boolean {
  let input = "";
  try {
    input = readFileSync(0, "utf8");
    const reply = quickReply(agent, input);
    if (reply) process.stdout.write(reply);
    if (reply !== undefined) return true;
  } catch {
    // The full guard will hit the same error, and refuse the call with an explanation.
  }
  if (input) process.stdin.unshift(input);
  return false;
}
