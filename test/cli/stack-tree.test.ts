import pc from "picocolors";
import { expect, test } from "vitest";
import { baseText, stackTree } from "../../src/cli/output/stack-tree.js";
import { ChangeLines } from "../../src/cli/watch/changes.js";
import { frameOf } from "../../src/cli/watch/frame.js";

const since = new Date(0).toISOString();
const task = (name, parents = [], more = {}) => ({
  id: `t-${name}`,
  name,
  target: "main",
  parents: parents.map((parent) => `t-${parent}`),
  activity: { text: "agent running", since },
  spent: {},
  ...more,
});
const statusOf = (tasks) => ({ tasks, cards: [], totals: {} });
const frame = (tasks, columns) => frameOf(pc.createColors(false), statusOf(tasks), { columns, rows: 60 }, 0);

test("a child is drawn once, below its deepest parent, and names the parents that the tree does not show", () => {
  const tasks = [
    task("a"),
    task("x"),
    task("b", ["a"]),
    task("c", ["a", "x", "b"]),
    task("d", ["a"]),
    task("e", ["z"]),
  ];
  expect(stackTree(tasks).map((row) => `${row.branch}${row.task.name} ${baseText(row)}`)).toEqual([
    "a on main",
    "├ b on a",
    "│ └ c on b, x",
    "└ d on a",
    "x on main",
    "e on t-z",
  ]);
});

test("the live view keeps a stack together under its most urgent task, and counts each task by itself", () => {
  const review = { activity: { text: "waiting for review", since }, needs: [{ command: "ambit land rate" }] };
  const tasks = [task("other"), task("rate", [], review), task("round", ["rate"])];
  expect(frame(tasks, 40).map((line) => line.trimEnd())).toEqual([
    "main · 1 needs you · 2 running",
    "",
    "Needs you",
    "  rate     waiting for review",
    "  │ ambit land rate",
    "  └ round  agent running",
    "",
    "Running",
    "  other    agent running",
  ]);
  expect(new ChangeLines().linesFor(statusOf(tasks))[1]).toMatch(/ {2}round agent running · on rate$/);
});

test.each([20, 80])("a deep stack fits %i columns, and every task keeps its name", (columns) => {
  const tasks = Array.from({ length: 20 }, (_, at) => task(`n${at}`, at > 0 ? [`n${at - 1}`] : []));
  const lines = frame(tasks, columns);
  expect(Math.max(...lines.map((line) => line.length))).toBeLessThanOrEqual(columns);
  expect(lines.at(-1)).toMatch(/n19 +\[on n18\]/);
});
