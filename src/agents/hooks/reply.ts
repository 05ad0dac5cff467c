import { dialectOf } from "../dialects.js";
import type { HookCall } from "./call.js";

export interface HookDecision {
  /** The reason for refusing a `tool` call or a prompt. */
  deny?: string;
  /** Extra text for the model. It is sent only if `carriesContext` is true or the call is denied. */
  context?: string;
  /** At `stop`: why the agent should not stop yet. */
  keepGoing?: string;
}

export interface HookReply {
  stdout: string;
  stderr: string;
  code: number;
}

/** Whether the reply to this call, if allowed, can carry `context`. If not, the reply to the tool's `result` can. */
export function carriesContext(agent: string, { event }: HookCall): boolean {
  if (event === "tool") return !dialectOf(agent).contextAfterTool;
  return event === "start" || event === "prompt" || event === "result";
}

function replyBody(agent: string, call: HookCall, decision: HookDecision): object | undefined {
  const { event } = call;
  const refused = decision.deny !== undefined && (event === "tool" || event === "prompt");
  // A denial always gets a reason. Without one, Codex treats the hook as broken and allows the call.
  const deny = refused
    ? [decision.deny || "Refused by Ambit.", decision.context].filter(Boolean).join("\n")
    : undefined;
  const context = !refused && carriesContext(agent, call) ? decision.context : undefined;
  const keepGoing = event === "stop" ? decision.keepGoing : undefined;
  return dialectOf(agent).reply({ event, deny, context, keepGoing });
}

export function hookReply(agent: string, call: HookCall, decision: HookDecision): HookReply {
  const body = replyBody(agent, call, decision);
  return { stdout: body ? `${JSON.stringify(body)}\n` : "", stderr: "", code: 0 };
}
