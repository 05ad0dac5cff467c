import { text } from "node:stream/consumers";
import { guessAgent } from "../agents/dialects.js";
import { type HookCall, readHookCall } from "../agents/hooks/call.js";
import { logGuardDenial } from "../agents/hooks/guard-log.js";
import { hookReply } from "../agents/hooks/reply.js";
import { hookTimeoutMs } from "../agents/settings/registration.js";
import { connect } from "../api/connect.js";
import { messageOf } from "../base/errors.js";
import { placeOf } from "./place.js";

function failClosed(why: string, call?: HookCall): never {
  const reason = `Ambit's write guard could not decide: ${why}`;
  logGuardDenial(reason);
  process.stderr.write(`${reason}\n`);
  // Status 2 blocks a tool. For other events it would refuse the user's prompt, or not let the agent stop.
  process.exit(!call || call.event === "tool" ? 2 : 1);
}

/** Reads one hook call of an agent CLI from stdin, and answers it in that CLI's protocol. */
export async function answerHook(agentName: string | undefined): Promise<void> {
  let call: HookCall | undefined;
  // A CLI allows the tool call if its hook times out, so refuse the call before that happens.
  setTimeout(() => failClosed("it took too long.", call), hookTimeoutMs * 0.75).unref();
  try {
    const payload: unknown = JSON.parse(await text(process.stdin));
    const agent = agentName || guessAgent(payload);
    call = readHookCall(agent, payload);
    const place = placeOf(call);
    if (!place && call.edits.length > 0) failClosed(`${call.cwd} is in no git repository.`, call);
    const ambit = place && (await connect({ cwd: place.cwd, asAgent: true }));
    const decision = await ambit?.guard({ agent, payload }).finally(() => ambit.close());
    logGuardDenial(decision?.deny);
    process.stdout.write(hookReply(agent, call, decision ?? {}).stdout);
  } catch (error) {
    failClosed(messageOf(error), call);
  }
}
