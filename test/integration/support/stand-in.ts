// Stands in for `ambit`, so that the protocols are tested apart from the guard's decisions.
// The hook denies what has "forbidden" in it, crashes on "crash", and logs every call to its first argument.
import { appendFileSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { readHookCall } from "../../../src/agents/hooks/call.js";
import { hookReply } from "../../../src/agents/hooks/reply.js";
import { readText } from "../../../src/base/files.js";
import { serveMcp } from "../../../src/mcp/server.js";

const [log, command, agent] = process.argv.slice(2);
const task = process.env.AMBIT_TASK;

if (command === "mcp") {
  const widen = async ({ why }) => ({ outcome: "granted", message: `Widened ${task} for ${why}` });
  await serveMcp(async () => ({ widen, close: async () => {} }));
} else {
  const call = readHookCall(agent, JSON.parse(readFileSync(0, "utf8")));
  const edits = call.edits.map(({ path, apply }) => {
    const file = resolve(call.cwd, path);
    return { file, after: apply?.(readText(file)) };
  });
  appendFileSync(log, `${JSON.stringify({ ...call, edits, task })}\n`);
  const touches = (word) => edits.some(({ file }) => file.includes(word));
  if (touches("crash")) process.exit(1);
  const reply = hookReply(agent, call, {
    deny: touches("forbidden") ? "Another task holds it" : undefined,
    context: `Context at ${call.event}`,
    keepGoing: process.env.AMBIT_REMIND && !call.stopActive ? "Land before you stop" : undefined,
  });
  process.stdout.write(reply.stdout);
}
