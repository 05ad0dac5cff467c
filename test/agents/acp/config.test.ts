import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { adapterOf, builtInAgentOf } from "../../../src/agents/adapters.js";
import { parseConfig } from "../../../src/config/parse.js";

test.each([
  ['acp = "a"\ncommand = "b"', "agents.mine.acp cannot go with a command"],
  ['acp = " "', "agents.mine.acp must not be empty"],
  ["acp = true", "agents.mine.acp must be text in quotes"],
  ["", 'give acp = "…" instead'],
  ['command = "a"\nidle_timeout = "1m"', "agents.mine.idle_timeout is only for an agent with acp"],
  ['acp = "a"\nstate = [".mine"]', 'agents.mine.state[1] must start with "/" or "~/"'],
])("an agent's table with %j is refused", (keys, message) => {
  expect(() => parseConfig(`[agents.mine]\n${keys}`)).toThrow(message);
});

test("acp replaces a built-in agent of that name, and keeps the state folders of a known program", () => {
  const config = parseConfig(`[agents.gemini]\nacp = "A='b c' /bin/gemini --acp"\nstate = ["~/.more"]`);
  const adapter = adapterOf(config, "gemini");
  expect([adapter.isAcp, adapter.stateFolders({ HOME: "/h" })]).toEqual([true, ["/h/.gemini", "/h/.more"]]);
});

test.each([
  ["npx -y @google/gemini-cli@latest --acp", "gemini"],
  ["bunx opencode-ai acp", "opencode"],
  ["other --model gemini", undefined],
])("%s starts the built-in agent %s", (command, name) => {
  expect(builtInAgentOf(command)?.name).toBe(name);
});

test.each([
  [{}, {}, "true"],
  [{ GEMINI_CLI_TRUST_WORKSPACE: "false" }, {}, "false"],
  [{}, { "/code/repo": "DO_NOT_TRUST" }, undefined],
  [{}, { "/spaces": "DO_NOT_TRUST" }, undefined],
  [{}, { "/code": "DO_NOT_TRUST", "/code/repo": "TRUST_FOLDER" }, "true"],
])("with the variables %j and the rules %j, Gemini's trust in the workspace is %s", async (variables, rules, trust) => {
  const folder = mkdtempSync(join(tmpdir(), "ambit-trust-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const env = { ...variables, GEMINI_CLI_TRUSTED_FOLDERS_PATH: join(folder, "rules.json") };
  writeFileSync(env.GEMINI_CLI_TRUSTED_FOLDERS_PATH, JSON.stringify(rules));
  const spec = { env, workspace: "/spaces/one", writable: ["/code/repo/.git/objects"], ambit: [], args: [] };
  const launch = await adapterOf(parseConfig('[agents.g]\nacp = "gemini --acp"'), "g").launch(spec);
  expect(launch.env.GEMINI_CLI_TRUST_WORKSPACE).toBe(trust);
});
