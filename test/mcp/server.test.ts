import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { cli, scratchRepo, until } from "../support/repo.js";

async function connect(repo, cwd = repo.root) {
  const child = spawn(process.execPath, [cli, "mcp"], { cwd, env: repo.env, stdio: ["pipe", "pipe", "inherit"] });
  const closed = once(child, "close");
  onTestFinished(async () => {
    child.kill();
    await closed;
  });
  const messages = [];
  createInterface({ input: child.stdout }).on("line", (line) => messages.push(JSON.parse(line)));
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let count = 0;
  async function ask(method, params) {
    const id = ++count;
    send({ id, method, params });
    return (await until(() => messages.find((message) => message.id === id))).result;
  }
  await ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "t", version: "0" } });
  send({ method: "notifications/initialized" });
  const call = async (name, input) => JSON.parse((await ask("tools/call", { name, arguments: input })).content[0].text);
  return { child, messages, send, ask, call };
}

test("a model claims, is refused, errs and lands", async () => {
  const repo = scratchRepo();
  const { ask, call } = await connect(repo);
  const { tools } = await ask("tools/list");
  expect(tools.map(({ name }) => name).join(" ")).toBe(
    "claim widen narrow sync ask who status check land release start wait logs",
  );
  expect(tools[0].inputSchema.required).toEqual(["intent"]);

  const granted = await call("claim", { intent: "Add a note", write: ["a.txt"] });
  expect(Object.keys(granted)[0]).toBe("message");
  expect((await call("claim", { intent: "A rival", write: ["a.txt"] })).outcome).toBe("not-granted");
  expect((await call("widen", { write: "b.txt" })).error.code).toBe("usage");
  expect((await call("status")).tasks).toHaveLength(1);
  repo.write({ "a.txt": "hi\n" }, granted.task.workspace);
  expect((await call("land", { tasks: [granted.task.id] })).outcome).toBe("landed");
});

test("a model starts a named agent in its own name, waits for it and reads its log, but gives no command", async () => {
  const repo = scratchRepo({ "ambit.toml": `[agents.scribe]\ncommand = "echo noted; echo hi > a.txt"\n` });
  const { call } = await connect(repo);
  const request = { intent: "Add a note", name: "note", write: ["a.txt"] };
  expect((await call("start", { ...request, command: ["true"] })).error.code).toBe("usage");
  expect((await call("start", { ...request, agent: "scribe" })).task.holder).toMatch(/^an agent of/);
  expect((await call("wait", { tasks: ["note"] })).outcome).toBe("landed");
  expect((await call("logs", { task: "note" })).entries).toContainEqual(expect.objectContaining({ text: "noted" }));
});

test("outside a repository, the model is told so", async () => {
  const repo = scratchRepo();
  const { call } = await connect(repo, repo.cues);
  expect((await call("status", {})).outcome).toBe("error");
});

test.each(["cancels", "hangs up"])("a check reports progress, and ends when the client %s", async (how) => {
  const repo = scratchRepo();
  const task = await repo.claim("Add a note", ["-w", "a.txt"], { "a.txt": "hi\n" });
  const { child, messages, send } = await connect(repo);
  const command = ["sh", "-c", `trap 'touch "$CUES/ended"; exit 1' TERM; touch "$CUES/began"; await-cue never`];
  const params = { name: "check", arguments: { task: task.id, command }, _meta: { progressToken: "p" } };
  send({ id: "long", method: "tools/call", params });
  await repo.awaitCue("began");
  await until(() => messages.some((message) => message.params?.progressToken === "p"));
  const exit = once(child, "exit");
  if (how === "cancels") send({ method: "notifications/cancelled", params: { requestId: "long" } });
  else child.stdin.end();
  await repo.awaitCue("ended");
  child.stdin.end();
  expect(await exit).toEqual([0, null]);
});
