import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { cli, until } from "../../support/repo.js";
import { withAgent } from "./scripted.js";

const definitions = {
  initialize: "InitializeRequest",
  "session/new": "NewSessionRequest",
  "session/load": "LoadSessionRequest",
  "session/prompt": "PromptRequest",
};

function schemaErrors(messages) {
  const file = new URL("../../../node_modules/@agentclientprotocol/sdk/schema/v1/schema.json", import.meta.url);
  const { $defs } = JSON.parse(readFileSync(file, "utf8"));
  const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema({ $id: "acp", $defs });
  return messages.flatMap(({ method, params }) =>
    !method || ajv.validate(`acp#/$defs/${definitions[method]}`, params) ? [] : `${method}: ${ajv.errorsText()}`,
  );
}

test("an agent drafts without writing, works, takes a note in its conversation, and lands with its message", async () => {
  const { repo, run, heard, methods, prompts, answers, stillRunning } = withAgent(`
    console.log("A banner of its launcher");
    on.prompt = async (text) => {
      const usage = { inputTokens: 100, cachedReadTokens: 40, outputTokens: 20, totalTokens: 120 };
      if (text.startsWith("Draft")) {
        await write("a.txt", "early");
        await permit({ kind: "execute", title: "touch b.txt" });
        await permit({ kind: "read" });
        say('Here it is: {"write":["a.txt"],"share":[],"read":[]}');
        return {};
      }
      const isNote = text.includes("Use digits");
      update("something_new", { content: 7 });
      send({ method: "_vendor/ping" });
      update("tool_call", { toolCallId: "t", kind: "edit", locations: [{ path: at("a.txt") }] });
      await write("a.txt", isNote ? "1\\n" : "uno\\n");
      update("usage_update", { used: 1, size: 9, cost: { amount: isNote ? 0.75 : 0.5, currency: "USD" } });
      if (isNote) say("Now with digits.");
      else ["I changed", " it.\\n<commit-message>Count anew</commit-message>"].forEach(say);
      return { usage };
    };`);
  const { task } = await run("--land", "review");
  expect(task).toMatchObject({ phase: "proposed", answer: "I changed it." });
  expect(answers().slice(0, 3)).toEqual([expect.stringContaining("only drafting"), "reject_once", "allow_once"]);

  await repo.ambit("resume", task.id, "Use digits");
  expect(await repo.ambit("land", task.id)).toMatchObject({ outcome: "landed" });
  expect([repo.read("a.txt"), repo.git("log", "-1", "--format=%s")]).toEqual(["1\n", "Count anew"]);
  expect(methods().slice(-3)).toEqual(["initialize", "session/load", "session/prompt"]);
  expect(prompts().at(-1)).not.toContain("Change it");
  const turns = (await repo.events("turn.ended")).map(({ data }) => data.usage);
  expect(turns).toEqual(
    [0.5, 0.25].map((costUsd) => ({ inputTokens: 60, cachedTokens: 40, outputTokens: 20, costUsd })),
  );

  const { stdout } = await repo.start(["logs", task.id], { json: false }).done;
  expect(stdout).toMatch(/edit a\.txt.*I changed it\..*Now with digits\./s);
  expect(stdout).not.toMatch(/Replayed|jsonrpc|something_new|Error/);
  const servers = heard().flatMap(({ params }) => (params?.mcpServers ? [params.mcpServers] : []));
  const ambit = { args: [cli, "mcp"], env: expect.arrayContaining([{ name: "AMBIT_TASK", value: task.id }]) };
  expect(servers).toMatchObject([[], [ambit], [ambit]]);
  expect([schemaErrors(heard()), stillRunning()]).toEqual([[], []]);
});

test("the guard answers permissions, reads and writes, and the agent is told each reason", async () => {
  const source = "export function f() {\n  return 1;\n}\nexport function g() {\n  return 2;\n}\n";
  const { repo, run, answers, prompts } = withAgent(
    `on.prompt = async (_, count) => {
      if (count > 1) return say("Understood.");
      const before = fs.readFileSync("m.ts", "utf8");
      fs.symlinkSync(process.env.CUES, "out");
      fs.symlinkSync("b.txt", "link.txt");
      await permit(diff("b.txt", "b\\n", "stray\\n"));
      await permit(diff("m.ts", before, before.replace("2", "3")));
      await permit(diff("m.ts", "return 2", "return 4"));
      update("tool_call", { toolCallId: "known", kind: "delete", locations: [{ path: "ambit.toml" }] });
      await permit({ toolCallId: "known" });
      await permit({ kind: "execute", rawInput: { command: ["sh", "-c", "ambit undo x"] } });
      await permit(diff("a.txt", "one", "1"), ["allow_always", "reject_always"]);
      await permit(diff("m.ts", "return 1", "return 5"));
      await permit({ kind: "execute", title: "ls" });
      await write("m.ts", before.replace("2", "3"));
      await write("link.txt", "stray\\n");
      await write("out/escaped", "stray\\n");
      await write(".git", "stray\\n");
      await read("out/agent.cjs");
      await read("missing.txt");
      await ask("terminal/create", { command: "true" });
      await read("m.ts", { line: 2, limit: 1 });
      await write("new/deep.txt", "new\\n");
      await write("m.ts", before.replace("1", "5"));
      ["out", "link.txt"].forEach((link) => fs.unlinkSync(link));
      say("Done.");
    };`,
    { files: { "m.ts": source } },
  );
  const result = await run("-w", "m.ts#f", "-w", "a.txt", "-w", "new/**", "--land", "review");
  expect(answers()).toEqual([
    ...Array(5).fill("reject_once"),
    "cancelled",
    "allow_once",
    "allow_once",
    ...[/m\.ts#g is outside the claim/, /b\.txt is outside the claim.*ambit widen/s].map((it) =>
      expect.stringMatching(it),
    ),
    ...Array(3).fill(expect.stringContaining("is outside your workspace")),
    expect.stringContaining("Resource not found"),
    expect.stringContaining("Method not found"),
    { content: "  return 1;\n" },
    {},
    {},
  ]);
  expect(prompts()).toHaveLength(2);
  expect(prompts()[1]).toMatch(
    /b\.txt is outside the claim.*ambit\.toml is protected.*Only a person may run `ambit undo`/s,
  );
  expect(result.task.answer).toBe("Done.\n\nUnderstood.");
  expect(repo.git("diff", "--name-only", "main", `refs/ambit/${result.task.id}/work`)).toBe("m.ts\nnew/deep.txt");
  expect(repo.hasCue("escaped")).toBe(false);
  const [{ data }] = await repo.events("turn.ended");
  expect(data.denied).toEqual([expect.stringMatching(/edit a\.txt.*one action at a time/)]);
});

test("the exit check holds the task of an agent that writes without asking", async () => {
  const { repo, run } = withAgent(`on.prompt = () => void fs.writeFileSync("b.txt", "stray\\n");`);
  const result = await run("-w", "a.txt");
  expect(result).toMatchObject({ outcome: "scope-violation", task: { phase: "held" } });
  expect(result.stdout + result.stderr).toContain("mine never asked to write");
  expect(repo.read("b.txt")).toBe("b\n");
});

test.each([
  ["offers no way to go on", "on.initialize = () => ({ protocolVersion: 1 });"],
  ["has lost its conversation", `on["session/load"] = () => { throw new Error("No such session"); };`],
])("an agent that %s gets the history in a new one", async (_, script) => {
  const { repo, run, prompts } = withAgent(`${script}
    on.prompt = async (text) => { await write("a.txt", text.length + "\\n"); say("First words."); };`);
  const { task } = await run("-w", "a.txt", "--land", "review");
  expect(await repo.ambit("resume", task.id, "Use digits")).toMatchObject({ task: { phase: "proposed" } });
  expect(prompts()).toHaveLength(2);
  expect(prompts()[1]).toMatch(/Change it.*First words\..*Use digits/s);
});

test("a running agent's words are in the log, it hears a message next, and stop cancels its prompt", async () => {
  const { repo, methods, prompts, stillRunning } = withAgent(`
    on.initialize = () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true, sessionCapabilities: { resume: {} } } });
    on["session/resume"] = () => ({});
    process.on("SIGTERM", () => {});
    on.prompt = async (text) => {
      if (!text.includes("One more thing")) return say("Thinking it over"), awaitCue("told");
      await write("a.txt", "half\\n");
      cue("working");
      await never();
    };`);
  const { task } = await repo.ambit("start", "Change it", "-w", "a.txt");
  await until(async () => (await repo.ambit("logs", task.id)).stdout.includes("Thinking it over"));
  await repo.ambit("tell", task.id, "One more thing");
  repo.cue("told");
  await repo.awaitCue("working");
  await repo.ambit("stop", task.id);
  await until(async () => (await repo.events("turn.ended")).length === 2 && stillRunning().length === 0);
  expect(methods().slice(-3)).toEqual(["session/resume", "session/prompt", "session/cancel"]);
  expect(prompts()[1]).not.toContain("Change it");
  expect(repo.saved(task.id, "a.txt")).toBe("half");
});

test.each([
  ["a stop reason", `return { stopReason: "cancelled" };`],
  ["an error", `throw new Error("Aborted");`],
])("a message interrupts an agent at its next request, which ends its reply with %s", async (_, end) => {
  const { repo, run, methods, prompts, answers } = withAgent(`on.prompt = async (_, count) => {
    if (count > 1) return say("Heard."), write("a.txt", "1\\n");
    say("I will write words.");
    cue("working");
    await awaitCue("told");
    await permit(diff("a.txt", "one", "uno"));
    ${end}
  };`);
  const running = run("-w", "a.txt");
  await repo.awaitCue("working");
  const [{ id: task }] = (await repo.ambit("status")).tasks;
  await repo.ambit("tell", task, "Use digits");
  repo.cue("told");
  expect(await running).toMatchObject({ outcome: "landed", task: { answer: "Heard." } });
  expect(methods().slice(2)).toEqual(["session/prompt", "session/cancel", "session/prompt"]);
  expect([answers()[0], prompts()[1]]).toEqual(["cancelled", expect.stringMatching(/Use digits.*may not have run/s)]);
});

test("a write after the last reply is kept, and no message is lost to it", async () => {
  const { repo, run, prompts } = withAgent(`on.prompt = async (text) => {
    if (text.includes("Use digits")) return;
    cue("working");
    await awaitCue("told");
    process.stdout.cork();
    send({ id: 2, result: { stopReason: "end_turn" } });
    write("a.txt", "late\\n");
    process.stdout.uncork();
    await new Promise(() => {});
  };`);
  const running = run("-w", "a.txt", "--land", "review");
  await repo.awaitCue("working");
  const [{ id: task }] = (await repo.ambit("status")).tasks;
  await repo.ambit("tell", task, "Use digits");
  repo.cue("told");
  await running;
  await repo.ambit("wait", task);
  expect([repo.saved(task, "a.txt"), prompts()[1]]).toEqual(["late", expect.stringContaining("Use digits")]);
});

test("text that is not UTF-8 is not served, a subagent's words are not the answer, and a null error is none", async () => {
  const { run, answers } = withAgent(`on.prompt = async () => {
    fs.writeFileSync("a.txt", Buffer.from("caf\\xe9", "latin1"));
    await read("a.txt");
    await write("a.txt", "\\ufeffé\\r\\nb\\r\\n");
    await read("a.txt", { limit: 1 });
    say("Mine.");
    const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text: "Not mine." } };
    send({ method: "session/update", params: { sessionId: "other", update } });
    send({ id: 2, result: { stopReason: "end_turn" }, error: null });
    await never();
  };`);
  expect(await run("-w", "a.txt")).toMatchObject({ outcome: "landed", task: { answer: "Mine." } });
  expect(answers()).toEqual([expect.stringContaining("a.txt is not UTF-8 text"), {}, { content: "\ufeffé\r\n" }]);
});

test("an agent can be the resolver", async () => {
  const { repo, answers } = withAgent(`on.prompt = async () => {
    await write(process.env.CUES + "/escaped", "stray");
    await write("a.txt", "apples are red\\nplums grow in summer\\n");
  };`);
  const task = await repo.claim("Add apples", ["-w", "a.txt"], { "a.txt": "apples are red\n" });
  repo.commit({
    "a.txt": "plums grow in summer\n",
    "ambit.toml": `${repo.read("ambit.toml")}[checks]\ntest = "true"\n`,
  });
  await repo.ambit("land", task.id);
  const result = await repo.ambit("resolve", task.id);
  expect(answers()).toEqual([expect.stringContaining("outside the worktree in which you resolve"), {}]);
  expect(repo.read("a.txt"), result.stdout).toBe("apples are red\nplums grow in summer\n");
});

test("an agent drafts a plan, and is offered by completion", async () => {
  const tasks = [{ name: "first", intent: "Change a", write: ["a.txt"], share: [], read: [], after: [] }];
  const { repo } = withAgent(`on.prompt = () => say(${JSON.stringify(JSON.stringify({ tasks }))});`);
  expect(await repo.ambit("plan", "--draft", "Change all")).toMatchObject({ code: 0 });
  expect(repo.read("plan.toml")).toContain("Change a");
  expect(repo.sh("ambit completion bash -- run --agent m")).toMatch(/^mine/);
});

test("only the client's own script has the protocol's SDK", () => {
  const dist = dirname(cli);
  const scripts = readdirSync(dist).filter((name) => /\.c?js$/.test(name));
  const hasSdk = (name) => readFileSync(join(dist, name), "latin1").includes("ACP connection closed");
  expect(scripts.filter(hasSdk)).toEqual(["acp.cjs"]);
});
