import { existsSync } from "node:fs";
import { join } from "node:path";
import { isRunning, scratchRepo } from "../../support/repo.js";

/** Speaks raw JSON-RPC lines, and notes each one that it gets. A test replaces the handlers in `on`. */
const prelude = String.raw`
const fs = require("node:fs");
const note = (what) => fs.appendFileSync(process.env.CUES + "/heard", JSON.stringify(what) + "\n");
const cue = (name) => fs.writeFileSync(process.env.CUES + "/" + name, "");
const hasCue = (name) => fs.existsSync(process.env.CUES + "/" + name);
const awaitCue = async (name) => { while (!hasCue(name)) await new Promise((go) => setTimeout(go, 30)); };
const never = () => new Promise(() => setInterval(() => fs.existsSync(process.env.CUES) || process.exit(), 200));
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const waiting = new Map();
const ask = (method, params) => new Promise((resolve) => {
  const id = "r" + waiting.size;
  waiting.set(id, resolve);
  send({ id, method, params: { sessionId: "s1", ...params } });
});
const update = (sessionUpdate, more) => send({ method: "session/update", params: { sessionId: "s1", update: { sessionUpdate, ...more } } });
const say = (text) => update("agent_message_chunk", { content: { type: "text", text } });
const at = (path) => require("node:path").resolve(path);
const write = (path, content) => ask("fs/write_text_file", { path: at(path), content });
const read = (path, more) => ask("fs/read_text_file", { path: at(path), ...more });
const kinds = ["allow_always", "reject_always", "allow_once", "reject_once"];
const permit = (toolCall, offered = kinds) => ask("session/request_permission", {
  toolCall: { toolCallId: "c" + waiting.size, ...toolCall },
  options: offered.map((kind) => ({ optionId: kind, name: kind, kind })),
});
const diff = (path, oldText, newText) => ({ kind: "edit", content: [{ type: "diff", path: at(path), oldText, newText }] });
const on = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true }, agentInfo: { name: "scripted", version: "1.2" } }),
  "session/new": () => ({ sessionId: "s1" }),
  "session/load": () => (say("Replayed words"), null),
  "session/prompt": async ({ prompt: [{ text }] }) => ({ stopReason: "end_turn", ...(await on.prompt(text, ++prompts)) }),
};
let prompts = 0;
note({ pid: process.pid });
require("node:readline").createInterface(process.stdin).on("line", async (line) => {
  const message = JSON.parse(line);
  note(message);
  if (!message.method) return waiting.get(message.id)(message);
  try {
    const result = await on[message.method]?.(message.params);
    if ("id" in message) send({ id: message.id, result });
  } catch (error) {
    send({ id: message.id, error: { code: -32603, message: error.message, ...error } });
  }
});
`;

/** A repository whose agent `mine` is this script. `keys` are more lines of its table. */
export function withAgent(script, { files = {}, keys = "" } = {}) {
  const repo = scratchRepo({
    "a.txt": "one\ntwo\n",
    "b.txt": "b\n",
    "ambit.toml": `agent = "mine"\n[agents.mine]\nacp = 'node "$CUES/agent.cjs"'\n${keys}\n`,
    ...files,
  });
  const setScript = (text) => repo.write({ "agent.cjs": `${prelude}\n${text}` }, repo.cues);
  setScript(script);
  const heard = () =>
    existsSync(join(repo.cues, "heard"))
      ? repo
          .read("heard", repo.cues)
          .trimEnd()
          .split("\n")
          .map((line) => JSON.parse(line))
      : [];
  return {
    repo,
    setScript,
    heard,
    run: (...flags) => repo.ambit("run", "Change it", ...flags),
    methods: () => heard().flatMap(({ method }) => method ?? []),
    prompts: () => heard().flatMap(({ method, params }) => (method === "session/prompt" ? params.prompt[0].text : [])),
    /** What each of the agent's requests got: the option, the error's message, or the result. */
    answers: () =>
      heard()
        .filter((message) => "id" in message && !message.method)
        .map(({ result, error }) => error?.message ?? result.outcome?.optionId ?? result.outcome?.outcome ?? result),
    stillRunning: () => heard().flatMap(({ pid }) => (pid && isRunning(repo, pid) ? pid : [])),
  };
}
