import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { adapters } from "../../../src/agents/adapters.js";
import { LogCursor } from "../../../src/app/queries/logs/cursor.js";
import { scratchRepo } from "../../support/repo.js";

function logWith(text) {
  const folder = mkdtempSync(join(tmpdir(), "ambit-log-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "turn.log"), text);
  return join(folder, "turn.log");
}

const lines = (events) => events.map((event) => `${JSON.stringify(event)}\n`).join("");
const text = `First line.\n\n${"A long second paragraph. ".repeat(20).trim()}`;
const streams = {
  claude: [
    { type: "system", subtype: "init" },
    { type: "assistant", message: { content: [{ type: "tool_use", name: "Bash", input: { command: "ls\nsrc" } }] } },
    { type: "assistant", message: { content: [{ type: "text", text }] } },
    { type: "result", result: text },
  ],
  codex: [
    { type: "item.started", item: { type: "command_execution", command: "ls\nsrc" } },
    { type: "item.completed", item: { type: "agent_message", text } },
  ],
  // It was killed, so no event ends the message.
  gemini: [
    { type: "message", role: "user", content: "The prompt" },
    { type: "tool_use", tool_name: "run_shell_command", parameters: { command: "ls\nsrc" } },
    { type: "message", role: "assistant", content: text.slice(0, 30) },
    { type: "message", role: "assistant", content: text.slice(30) },
  ],
  opencode: [
    { type: "tool_use", part: { tool: "bash", state: { input: { command: "ls\nsrc" } } } },
    { type: "text", part: { text } },
  ],
};

test.each(Object.entries(streams))("the log of %s gives its text in full, and a line for a tool", (name, events) => {
  const file = logWith(`A warning\n${lines(events)}{"type":"assis`);
  expect(new LogCursor(file, adapters.get(name)).read(true)).toEqual([
    { kind: "output", text: "A warning" },
    { kind: "tool", text: expect.stringMatching(/ls src$/) },
    { kind: "agent", text },
  ]);
});

test("a secret that arrived in two pieces is redacted, and so is one that an escape had split", () => {
  const key = `ghp_${"a1B2".repeat(9)}`;
  const piece = (content) => ({ type: "message", role: "assistant", content });
  const split = logWith(lines([piece(key.slice(0, 9)), piece(key.slice(9))]));
  const colored = logWith(`${key.slice(0, 9)}\x1b[1m${key.slice(9)}\n`);
  for (const cursor of [new LogCursor(split, adapters.get("gemini")), new LogCursor(colored)])
    expect(cursor.read(true)).toEqual([expect.objectContaining({ text: expect.not.stringContaining("a1B2a1B2") })]);
});

test("a growing log is read in whole lines, each once, without terminal escapes", () => {
  const file = logWith("\x1b]0;title\x07\x1b[31mred\x1b[0m\x08\r\n10%\r100%\nhalf");
  const cursor = new LogCursor(file);
  expect(cursor.read()).toEqual([{ kind: "output", text: "red\n100%" }]);
  expect(cursor.read()).toEqual([]);
  appendFileSync(file, " a line\n");
  expect(cursor.read()).toEqual([{ kind: "output", text: "half a line" }]);
});

test("logs gives the intent, the set-up, each turn, a person's note and the checks, in order", async () => {
  const config = `setup = "echo installing"\n[checks]\ntest = "echo testing; grep -q good a.txt"\n`;
  const repo = scratchRepo({ "a.txt": "good\n", "ambit.toml": config });
  await repo.run("Change a", ["-w", "a.txt", "--name", "one"], "echo first try; echo bad >a.txt").done;
  await repo.ambit("resume", "one", "Keep it good", "--", "sh", "-c", "echo second try; echo good too >a.txt");

  const { entries } = await repo.ambit("logs", "one");
  expect(entries.filter(({ kind }) => kind !== "event").map(({ kind, text }) => `${kind}: ${text}`)).toEqual([
    "person: Change a",
    "output: installing",
    "output: first try",
    // It fails twice, and passes on the target.
    ...Array(3).fill("output: testing"),
    "person: Keep it good",
    "output: second try",
    "output: testing",
  ]);
  expect(entries.at(-1).text).toMatch(/^Landed as/);
});
