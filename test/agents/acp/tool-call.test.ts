import { expect, test } from "vitest";
import { changesOf, commandOf } from "../../../src/agents/acp/tool-call.js";

test.each([
  [{ kind: "move", rawInput: { source: "a", destination: "b" } }, ["a", "b"]],
  [{ kind: "move", locations: [{ path: "a" }], rawInput: { old_path: "a", newPath: "b" } }, ["a", "b"]],
  [{ kind: "delete", rawInput: { paths: ["a", "b", 3] } }, ["a", "b"]],
  [{ kind: "edit", rawInput: { target_file: "a", old: "text", new: "words" } }, ["a"]],
  [{ rawInput: { file_path: "/w/a", content: "" } }, ["/w/a"]],
  [{ rawInput: { file_path: "/w/a" } }, []],
  [{ rawInput: { repository: "on a server", path: "a", content: "text" } }, []],
  [{ kind: "read", rawInput: { path: "/w/a", content: "text" } }, []],
])("the call %j changes %j", (call, paths) => {
  expect(changesOf(call, "/w").map(({ path }) => path)).toEqual(paths);
});

test("a call without a kind runs the command in its input", () => {
  expect(commandOf({ title: "Bash", rawInput: { command: "ambit undo x" } })).toBe("ambit undo x");
});
