import { expect, test } from "vitest";
import { hideAgentClis } from "../../support/no-agent-clis.js";
import { until } from "../../support/repo.js";
import { withAgent } from "./scripted.js";

const needsLogin = `
  on.initialize = () => ({ protocolVersion: 1, authMethods: [{ id: "a", name: "A", description: "Run mine login" }] });
  on["session/new"] = () => { throw { code: -32000, message: "Authentication required" }; };`;

test.each([
  ["needs a login", needsLogin, /needs a login \(.*Run mine login\): Authentication required/],
  ["speaks another version", "on.initialize = () => ({ protocolVersion: 7 });", /speaks version 7 .* version 1/],
  ["opens a nameless session", `on["session/new"] = () => [1];`, /session\/new without a sessionId: \[1\]/],
  ["only prints its usage", `console.log("Usage: mine [options]"); process.exit();`, /not JSON: Usage: mine/],
  ["hangs in the handshake", "on.initialize = never;", /did not answer within 1s/, 'start_timeout = "1s"'],
])("an agent that %s fails with the cause", async (_, script, cause, keys?) => {
  const { run, stillRunning } = withAgent(script, { keys });
  expect(await run("-w", "a.txt")).toMatchObject({ code: 13, message: expect.stringMatching(cause) });
  expect(stillRunning()).toEqual([]);
});

test.each([
  ["sends what is not JSON", `console.log("<html>"); await never();`, /a line that is not JSON: <html>/],
  ["answers what nobody asked", "send({ id: 99, result: {} }); await never();", /neither a request nor a valid answer/],
  ["sends an error of its own form", `send({ id: 2, error: "boom" }); await never();`, /valid answer.*boom/],
  ["sends a huge line", `process.stdout.write("x ".repeat(17e6)); await never();`, /a line of more than 32 MB/],
  ["gives no stop reason", "return { stopReason: 5 };", /without a known stopReason/],
  ["dies", `console.error("Error: out of luck"); process.exit(3);`, /exited with status 3: Error: out of luck/],
  ["hangs", "await never();", /sent nothing for 1s/, 'idle_timeout = "1s"'],
  ["refuses", `return { stopReason: "refusal" };`, /refused to go on/],
  ["runs out of tokens", `return { stopReason: "max_tokens" };`, /limit of tokens/],
])(
  "an agent that %s in its turn fails with the cause, keeps its work and leaves nothing",
  async (_, end, cause, keys?) => {
    const { repo, run, stillRunning } = withAgent(
      `fs.writeFileSync("a.txt", "half\\n");
    note({ pid: require("node:child_process").spawn("await-cue", ["never"], { stdio: "inherit" }).pid });
    on.prompt = async () => { ${end} };`,
      { keys },
    );
    const result = await run("-w", "a.txt");
    expect(result).toMatchObject({ code: 13, message: expect.stringMatching(cause) });
    expect([repo.saved(result.task.id, "a.txt"), stillRunning()]).toEqual(["half", []]);
  },
);

test("a usage limit is reported with the time of its reset", async () => {
  const { run } = withAgent(`on.prompt = () => {
    throw { code: -32603, message: "Internal error", data: { details: "You have hit your usage limit. Try again in 2h" } };
  };`);
  expect(await run("-w", "a.txt")).toMatchObject({
    code: 13,
    message: expect.stringContaining("reached a usage limit"),
    resetsAt: expect.any(String),
  });
});

test("an agent does not outlive a client that is killed", async () => {
  const { repo, run, stillRunning } = withAgent(`on.prompt = () => (cue("working"), never());`);
  const running = run("-w", "a.txt");
  await repo.awaitCue("working");
  const [{ data }] = await repo.events("turn.started");
  process.kill(data.process.pid, "SIGKILL");
  expect(await running).toMatchObject({ code: 13, message: expect.stringContaining("SIGKILL") });
  await until(() => stillRunning().length === 0);
});

test("doctor says what an agent lacks, sends no prompt, and tries the login only with --deep", async () => {
  const { repo, setScript, methods, stillRunning } = withAgent(needsLogin);
  hideAgentClis(repo);
  const finding = async (...flags) =>
    (await repo.ambit("doctor", ...flags)).findings.find(({ name }) => name === "agent mine");
  expect(await finding()).toMatchObject({ status: "warning", detail: expect.stringContaining("no session/load") });
  expect(await finding("--deep")).toMatchObject({
    status: "problem",
    detail: expect.stringContaining("needs a login"),
  });
  setScript("");
  expect(await finding()).toMatchObject({ status: "ok", detail: expect.stringContaining("scripted 1.2 speaks") });
  expect([methods(), stillRunning()]).toEqual([["initialize", "initialize", "session/new", "initialize"], []]);
});
