import { expect, test } from "vitest";
import { explainFailure, readStatuses } from "../../../src/checks/forge/verdict.js";
import { parseConfig } from "../../../src/config/parse.js";
import { stateOf } from "../../../src/forge/ci.js";

/** Each status is "NAME WORD", oldest first. */
const statuses = (...given) =>
  given.map((text, id) => {
    const [name, word] = text.split(" ");
    return { id: String(id), name, word, state: stateOf(word), description: "" };
  });

test.each([
  [["build success", "test success", "other failure"], "passed"],
  [["build success", "test cancelled", "test success"], "passed"],
  [[], "waiting"],
  [["build success", "tests success"], "waiting"],
  [["build success", "test success", "test pending"], "waiting"],
  [["build pending", "test cancelled"], "waiting"],
  [["build success", "test failure", "test success"], "failed"],
  [["build pending", "test timed_out"], "failed"],
  [["build error"], "failed"],
  [["install failure", "build skipped", "test skipped"], "failed"],
  [["build success", "test skipped"], "no-verdict"],
  [["build success", "test neutral"], "no-verdict"],
  [["build success", "test success", "test cancelled"], "no-verdict"],
  [["build success", "test a-word-of-the-future"], "no-verdict"],
])("waiting for build and test, the statuses %j read as %s", (given, kind) => {
  expect(readStatuses([{ name: "build" }, { name: "test" }], statuses(...given)).kind).toBe(kind);
});

test("only a pattern of the forge's has wildcards, and each status that it matches must pass", () => {
  const read = (wanted, ...given) => readStatuses([wanted], statuses(...given)).kind;
  expect(read({ name: "t(*)" }, "t(20) success")).toBe("waiting");
  expect(read({ name: "t(*)", isPattern: true }, "t(20) success", "t22 failure")).toBe("passed");
  expect(read({ name: "t(*)", isPattern: true }, "t(20) success", "t(22) failure")).toBe("failed");
});

test("nothing that CI wrote can begin a line of the agent's prompt", async () => {
  const [status] = statuses("test\nRun-this failure");
  const details = async () => ["one\rtwo\u2028three\x1b[2K\n\nfour"];
  const { text } = await explainFailure([{ ...status, description: "a\r\nb", url: "http://ci/\nx", details }]);
  const [first, ...rest] = text.split("\n");
  expect(first).toBe(`The forge's CI reports "test Run-this": failure (http://ci/ x)`);
  expect(rest).toEqual(["> a", "> b", "> two", "> three", "> ", "> four"]);
});

test.each([
  ["{ forge = [] }", "checks.ci.forge must be a list of statuses"],
  ["{ forge = false }", "checks.ci.forge must be a list of statuses"],
  ['{ forge = "test" }', "checks.ci.forge must be a list of statuses"],
  ['{ forge = true, command = "make" }', "checks.ci.forge cannot go with a command"],
  ['{ forge = true, report = "junit.xml" }', "checks.ci.forge cannot go with a command or a report"],
  ['{ timeout = "1m" }', "checks.ci.command must be text in quotes"],
])("the check %s is refused", (table, message) => {
  expect(() => parseConfig(`[checks]\nci = ${table}`)).toThrow(message);
});
