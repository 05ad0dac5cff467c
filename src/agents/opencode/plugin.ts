import { mcpTimeoutMs } from "../launch.js";
import { guardFailure, hookTimeoutMs } from "../settings/registration.js";

export const pluginHeader = "// Written by Ambit. `ambit init --agent opencode --remove` takes it out.";

/** With this variable set, the plugin prints its name when it is loaded. */
export const loadedMark = "AMBIT_SAY_LOADED";

/** OpenCode waits out a limit by itself only if that is reset within this time. */
const maxOwnWaitMs = 60_000;

/**
 * OpenCode has no command hooks. This plugin calls `ambit hook opencode` with payloads shaped like Claude Code's, and
 * reads back `{deny, context, keepGoing}`. With `writable`, OpenCode may also edit in that folder.
 */
export function opencodePlugin(ambit: string[], writable?: string): string {
  return `${pluginHeader}
import { execFile } from "node:child_process";

const ambit = ${JSON.stringify(ambit)};
const writable = ${JSON.stringify(writable ?? null)};
const guarded = /^(write|edit|apply_patch|bash|ambit_.*)$/;

function callHook(payload) {
  return new Promise((resolve, reject) => {
    const done = (error, stdout, stderr) => (error ? reject(new Error(stderr || error.message)) : resolve(stdout));
    const child = execFile(ambit[0], [...ambit.slice(1), "hook", "opencode"], { timeout: ${hookTimeoutMs} }, done);
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  }).then(JSON.parse);
}

export const Ambit = async ({ client, directory }) => {
  if (process.env.${loadedMark}) process.stderr.write("${loadedMark}\\n");
  const [parents, contexts] = [new Map(), new Map()];
  const [started, reminded] = [new Set(), new Set()];
  // A subagent works on its parent's task.
  const rootOf = (session) => (parents.has(session) ? rootOf(parents.get(session)) : session);
  const ask = (event, session, more) =>
    callHook({ hook_event_name: event, session_id: rootOf(session), agent_id: parents.has(session) ? session : undefined, cwd: directory, ...more });
  const tell = (event, session, more) => ask(event, session, more).catch(() => ({}));

  return {
    async config(config) {
      config.mcp ??= {};
      config.mcp.ambit ??= { type: "local", command: [...ambit, "mcp"], timeout: ${mcpTimeoutMs} };
      if (!writable) return;
      config.permission ??= {};
      const rules = config.permission.external_directory;
      const earlier = typeof rules === "string" ? { "*": rules } : rules;
      config.permission.external_directory = { ...earlier, [writable + "/*"]: "allow" };
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      if (parents.has(sessionID)) return;
      const events = started.has(sessionID) ? ["UserPromptSubmit"] : ["SessionStart", "UserPromptSubmit"];
      started.add(sessionID);
      for (const event of events) {
        const { deny, context: text } = await tell(event, sessionID);
        if (deny) throw new Error(deny);
        const id = parts.at(-1).id + "a";
        if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
      }
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      if (!guarded.test(tool)) return;
      const { deny, context } = await ask("PreToolUse", sessionID, { tool_name: tool, tool_input: args }).catch(
        (error) => ({ deny: error.message + "\\n" + ${JSON.stringify(guardFailure)} }),
      );
      if (deny) throw new Error(deny);
      if (context) contexts.set(callID, context);
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      const call = { tool_name: tool, tool_input: args, tool_response: result?.content ?? result?.output };
      const reply = /^(bash|ambit_.*)$/.test(tool) ? await tell("PostToolUse", sessionID, call) : {};
      const text = [contexts.get(callID), reply.context].filter(Boolean).join("\\n");
      contexts.delete(callID);
      if (!text || !result) return;
      if (result.content) result.content.push({ type: "text", text });
      else result.output += "\\n\\n" + text;
    },

    async event({ event: { type, properties } }) {
      if (type === "session.created" && properties.info.parentID) parents.set(properties.info.id, properties.info.parentID);
      const id = properties.sessionID;
      // OpenCode would sleep until a usage limit is reset. In a turn of Ambit's, Ambit does the waiting.
      const { next, message } = type === "session.status" ? properties.status : {};
      const isLimited = next > Date.now() + ${maxOwnWaitMs} && /limit|quota|too many requests/i.test(message);
      if (isLimited && process.env.AMBIT_TASK && process.argv.includes("run")) {
        process.stdout.write(JSON.stringify({ type: "ambit_limit", sessionID: rootOf(id), limit: { resetsAt: next, message } }) + "\\n");
        await client.session.abort({ path: { id: rootOf(id) } });
      }
      // After an error or the user's Escape, it must stay stopped.
      if (type === "session.error") reminded.add(id);
      // "opencode run" exits without waiting for an answer.
      if (type !== "session.idle" || parents.has(id) || process.argv.includes("run")) return;
      const { keepGoing: text } = await tell("Stop", id, { stop_hook_active: reminded.delete(id) });
      if (!text) return;
      reminded.add(id);
      await client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", text }] } });
    },
  };
};
`;
}
