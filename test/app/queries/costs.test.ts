import { expect, test } from "vitest";
import { blockagesAmong, costliestPaths } from "../../../src/app/queries/time/costs.js";
import { parseScope } from "../../../src/scope/parse.js";

const rules = { ignoreCase: false, open: [], protected: [] };
const scope = (pattern: string) =>
  parseScope(
    { write: [pattern] },
    { root: "/", cwd: "" },
    new Map([[pattern.split("#")[0], "file"]].filter(([path]) => !path.includes("*"))),
  );
const holds = (id, pattern, from, to, isFrozen = false) => ({
  task: { id, target: "main" },
  periods: [{ from, to, held: scope(pattern), isFrozen }],
});
const waits = (id, pattern, from, to, more = {}) => ({
  task: { id, target: "main", ...more },
  periods: [{ from, to, wanted: scope(pattern), isFrozen: false }],
});
const costs = (tasks, since = 0) => costliestPaths(blockagesAmong(tasks, rules), since, 100);

test.each([
  ["src/**", "src/a.ts", false, "src/a.ts", "narrow"],
  ["src/a.ts", "src/a.ts#one", false, "src/a.ts", "symbols"],
  ["src/a.ts#one", "src/a.ts#one", false, "src/a.ts#one", "together"],
  ["notes.txt", "notes.txt", false, "notes.txt", "share"],
  ["src/a.ts", "src/a.ts", true, "src/a.ts", "stack"],
])("a wait for %s by %s (frozen: %s) is put down to %s, with the help %s", (held, wanted, isFrozen, path, help) => {
  expect(costs([holds("a", held, 0, 30, isFrozen), waits("b", wanted, 10, 50)])).toEqual([
    { path, help, waitedMs: 20, tasks: 1 },
  ]);
});

test("a waiter's time counts once for a path, and only from the start of the day until now", () => {
  const holders = [holds("a", "x.ts#one", 0, Infinity), holds("b", "x.ts#two", 0, 60)];
  const found = costs([...holders, waits("c", "x.ts", 0, Infinity), waits("d", "x.ts", 50, 70)], 40);
  expect(found).toMatchObject([{ path: "x.ts", waitedMs: 80, tasks: 2 }]);
});

test("a path costs nothing while it is lent, or held on another target", () => {
  const holder = holds("a", "x.ts", 0, 50, true);
  expect(
    costs([holder, waits("b", "x.ts", 0, 50, { stack: {} }), waits("c", "x.ts", 0, 50, { target: "next" })]),
  ).toEqual([]);
});
