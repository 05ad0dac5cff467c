import { expect, test } from "vitest";
import { findBottleneck } from "../../src/model/bottleneck.js";
import type { Entry } from "../../src/scope/region.js";

const rules = { ignoreCase: false, open: [], protected: [] };
const file = (pattern: string, more: Partial<Entry> = {}): Entry => ({
  pattern,
  kind: "literal",
  mode: "write",
  ...more,
});
const symbol = (name: string) => [file("a.ts", { symbols: [name] })];
const folder: Entry = { pattern: "src/**", kind: "files", mode: "write" };
const shared = [file("a.ts", { mode: "share" })];

test.each([
  ["one task", [[file("a.ts")]]],
  ["different symbols of one file", [symbol("x"), symbol("y"), symbol("z")]],
  ["two pairs on two symbols", [symbol("x"), symbol("x"), symbol("y"), symbol("y")]],
  ["a shared file", [shared, shared, shared]],
  ["a file that only half of the tasks write", [[file("a.ts")], [file("a.ts")], [file("b.ts")], [file("c.ts")]]],
])("there is no bottleneck with %s", (_, scopes) => {
  expect(findBottleneck(scopes, rules)).toBeUndefined();
});

test.each([
  ["one symbol", [symbol("x"), symbol("y"), symbol("x"), symbol("x")], "a.ts", [0, 2, 3]],
  ["a file inside a folder", [[folder], [file("src/a.ts")], [file("b.ts")]], "src/a.ts", [0, 1]],
  ["a folder", [[folder], [folder]], "src/**", [0, 1]],
  ["the worse of two files", [[file("b"), file("a")], [file("b"), file("a")], [file("a")]], "a", [0, 1, 2]],
])("most tasks take turns on %s", (_, scopes, path, tasks) => {
  expect(findBottleneck(scopes, rules)).toEqual({ path, tasks });
});
