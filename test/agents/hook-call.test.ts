import { expect, test } from "vitest";
import { readHookCall } from "../../src/agents/hooks/call.js";

const before = (tool_name, tool_input) => ({
  hook_event_name: "PreToolUse",
  session_id: "s",
  cwd: "/w",
  tool_name,
  tool_input,
});

test.each([
  ["claude", null],
  ["claude", {}],
  ["claude", { ...before("Bash", { command: "ls" }), cwd: undefined }],
  ["claude", before("Write", { content: "x" })],
  ["claude", before("Teleport", { file_path: "a" })],
  ["codex", before("apply_patch", { command: "nonsense" })],
  ["constructor", before("Bash", { command: "ls" })],
])("an invalid payload from %s is rejected: %j", (agent, payload) => {
  expect(() => readHookCall(agent, payload)).toThrow();
});

test.each([
  [{ old_string: "b", new_string: "$&" }, "a b", "a $&"],
  [{ old_string: "a", new_string: "c" }, "a a", undefined],
  [{ old_string: "a", new_string: "c", replace_all: true }, "a a", "c c"],
  [{ old_string: "a\nb", new_string: "c\nd" }, "a\r\nb\r\n", "c\r\nd\r\n"],
  [{ old_string: "", new_string: "new" }, undefined, "new"],
  [{ old_string: "z", new_string: "c" }, "a", undefined],
])("the edit %j turns %j into %j", (input, text, after) => {
  expect(readHookCall("claude", before("Edit", { file_path: "f", ...input })).edits[0].apply(text)).toBe(after);
});

test("a shell tool's folder parameter sets the call's folder", () => {
  expect(readHookCall("opencode", before("bash", { command: "ls", workdir: "src" })).cwd).toBe("/w/src");
});
