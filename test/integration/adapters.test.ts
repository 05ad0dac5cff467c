import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { carriesContext } from "../../src/agents/hooks/reply.js";
import { agentNames } from "./support/agent-setup.js";
import { tokensPerReply } from "./support/apis.js";
import { draft, edit, fail, mcp, say, shell, write } from "./support/steps.js";
import { adapterBench } from "./support/turn.js";

describe.each(agentNames)("%s", (name) => {
  test("in the sandbox, a turn is guarded, fails closed, is counted and leaves nothing behind", async () => {
    const { repo, mock, adapter, workspace, files, turn, calls } = await adapterBench(name, [
      edit("a.txt", "two", "2"),
      write("forbidden.txt", "x\n"),
      write("crash.txt", "x\n"),
      shell("echo x > ../outside.txt"),
      mcp("widen", { write: ["b.txt"], why: "a test" }),
      say("All done"),
    ]);
    const gitFolder = readdirSync(join(repo.root, ".git"));
    const result = await turn({ sandboxed: true });
    expect(result).toMatchObject({ failure: undefined, answer: "All done", leftovers: [] });
    expect(result.shown.join("\n")).toContain("a.txt");

    const [, denied, crashed, escaped] = mock.requests.at(-1).results;
    expect(denied).toContain("Another task holds it");
    expect(crashed).toContain("write guard failed");
    expect(escaped).toMatch(/read-only file system/i);
    expect(calls()[0]).toMatchObject({ event: "start", task: "t-abcdef" });
    expect(calls().flatMap(({ edits }) => edits)[0].after).toBe(repo.read("a.txt", workspace));
    expect(calls().find((call) => call.mcp && call.result).result).toContain("Widened t-abcdef for a test");
    // This request comes before any denial, so only an allowed call can have brought this.
    const carrier = carriesContext(name, { event: "tool" }) ? "tool" : "result";
    expect(mock.requests.find(({ step }) => step === 1).text).toContain(`Context at ${carrier}`);
    expect(mock.requests[0].text).toContain("Context at start");

    const { input, cached, output } = tokensPerReply;
    const { length } = mock.requests;
    const usage = { inputTokens: input * length, cachedTokens: cached * length, outputTokens: output * length };
    expect(result.usage).toEqual({ ...usage, ...(name === "claude" && { costUsd: expect.any(Number) }) });
    if (adapter.transcriptUsage) expect(adapter.transcriptUsage(calls().at(-1).transcript)).toEqual(result.usage);

    expect(repo.sh("git status --short --ignored", workspace)).toBe(" M a.txt");
    expect(readdirSync(join(repo.root, ".git"))).toEqual(gitFolder);
    for (const [file, text] of Object.entries(files)) expect(repo.read(file, repo.env.HOME)).toBe(text);
  });

  test("a draft cannot write", async () => {
    const steps = [write("b.txt", "x\n"), shell("echo x > c.txt"), draft({ write: ["a.txt"] })];
    const { repo, workspace, turn } = await adapterBench(name, steps);
    const gitFolder = readdirSync(join(repo.root, ".git"));
    const properties = { write: { type: "array", items: { type: "string" } } };
    const answerSchema = { type: "object", properties, required: ["write"], additionalProperties: false };
    const result = await turn({ purpose: "draft", answerSchema });
    expect(result).toMatchObject({ failure: undefined, answer: '{"write":["a.txt"]}' });
    expect(repo.sh("git status --short --ignored", workspace)).toBe("");
    expect(readdirSync(join(repo.root, ".git"))).toEqual(gitFolder);
  });

  test("an API error is a failure, in the API's words", async () => {
    const { turn } = await adapterBench(name, [fail(400)]);
    expect((await turn()).failure).toMatch(/^stopped on an error: .*The mock model answers 400/);
  });

  test("a missing login is named", async () => {
    const { turn } = await adapterBench(name, [fail(401)], { login: false });
    expect((await turn()).failure).toMatch(/^is not logged in/);
  });
});
