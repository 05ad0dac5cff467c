import { expect, test } from "vitest";
import { isMade } from "../../../src/workspace/own/commits.js";
import { namedPath } from "../../../src/workspace/own/left-out.js";
import { presenceOfLines } from "../../../src/workspace/own/lines.js";

test.each([
  ["lines that were added are found next to later edits", "a\n", "a\nb\n", "x\na\nb\nc\n", "all"],
  ["a part of them is told from all", "a\n", "a\nb\nc\n", "a\nc\n", "some"],
  ["a line that was there before is no trace of a second copy", "a\n", "a\na\n", "a\nx\n", "none"],
  ["a brace alone is no trace", "", "f() {\n}\n", "g() {\n}\n", "none"],
  ["a removal is found", "a\nb\n", "a\n", "a\nx\n", "all"],
  ["a removal that was not made is not", "a\nb\n", "a\n", "a\nb\nx\n", "none"],
])("%s", (_, before, after, now, presence) => {
  expect(presenceOfLines(before, after, now)).toBe(presence);
});

test("a reflog's steps that make a commit are told from those that go to one", () => {
  const made = ["commit: x", "commit (amend): x", "merge main: Merge made by the 'ort' strategy.", "rebase (pick): x"];
  const visited = [
    "checkout: moving from a to b",
    "reset: moving to a",
    "merge main: Fast-forward",
    "rebase (start): checkout main",
  ];
  const all = [...made, ...visited, "pull --rebase (finish): returning to x", "cherry-pick: fast-forward"];
  expect(all.filter((action) => isMade({ id: "", time: 0, action }))).toEqual(made);
});

test("a claim names the path before its first wildcard", () => {
  const named = (pattern) => namedPath({ pattern, kind: "files", mode: "write" });
  expect(["src/build/*.js", "**", String.raw`app/\[id\]/page.js`].map(named)).toEqual([
    "src/build",
    "",
    "app/[id]/page.js",
  ]);
});
