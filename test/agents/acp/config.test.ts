import { expect, test } from "vitest";
import { adapterOf } from "../../../src/agents/adapters.js";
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
