import { expect, test } from "vitest";
import { scratchRepo } from "../support/repo.js";
import { served } from "./served.js";

const config = `[agents.scribe]\ncommand = 'grep -o "word-[a-z]*" > notes.txt'\n`;

test("a task is started and told over HTTP, and outlives the server", async () => {
  const repo = scratchRepo({ "ambit.toml": config });
  const holder = await repo.claim("Hold", ["-w", "notes.txt"]);
  const server = await served(repo);
  const request = { intent: "Write word-one", write: ["notes.txt"], agent: "scribe", name: "notes" };
  expect(await server.post("/v1/tasks", request)).toMatchObject({ status: 200, outcome: "started" });
  expect(await server.post("/v1/tasks/notes/tell", { message: "And word-two" })).toMatchObject({ status: 200 });
  server.running.child.kill("SIGTERM");
  await server.running.done;
  await repo.ambit("release", holder.id);
  expect(await repo.ambit("wait", "notes")).toMatchObject({ outcome: "landed" });
  expect(repo.read("notes.txt")).toBe("word-one\nword-two\n");
});

test("no route takes a command", async () => {
  const repo = scratchRepo({ "ambit.toml": config });
  const server = await served(repo);
  const request = { intent: "Write", write: ["notes.txt"] };
  for (const more of [{ command: ["true"] }, { agent: "scribe", command: ["x"] }])
    expect(await server.post("/v1/tasks", { ...request, ...more })).toMatchObject({ status: 400 });
  expect(await server.post("/v1/tasks", { ...request, agent: "sh" })).toMatchObject({ error: { code: "no-agent" } });
  expect((await repo.ambit("status")).tasks).toEqual([]);
});
