import pc from "picocolors";
import { expect, test } from "vitest";
import { ChangeLines } from "../../src/cli/watch/changes.js";
import { clip, widthOf } from "../../src/cli/watch/columns.js";
import { frameOf } from "../../src/cli/watch/frame.js";
import type { Status } from "../../src/model/outcome.js";

const now = Date.parse("2030-01-01T12:00:00Z");
const since = new Date(now - 125_000).toISOString();
const task = (name, more = {}) => ({
  ...{ id: `t-${name}`, name, phase: "working", target: "main", state: "agent running", spent: { costUsd: 0.42 } },
  activity: { text: "running claude", since, action: "Edit src/a.ts" },
  ...more,
});
const statusOf = (tasks) =>
  ({ tasks, cards: [], queues: [], totals: { costUsd: 1.5 }, message: "" }) as unknown as Status;
const frame = (tasks, columns = 80, rows = 24) =>
  frameOf(pc.createColors(false), statusOf(tasks), { columns, rows }, now);
const asking = task("asking", {
  activity: { text: "asks: Which port?", since },
  needs: [{ command: "ambit resume asking ANSWER" }],
});

test("what needs a person comes first, with its command, and then what runs and what waits", () => {
  const waitsFor = [{ kind: "path", task: "t-busy", name: "busy", path: "src/a.ts" }];
  const waiting = task("later", { activity: { text: "waiting", since }, waitsFor, spent: {} });
  expect(frame([waiting, task("busy"), asking], 64).map((line) => line.trimEnd())).toEqual([
    "main · 1 needs you · 1 running · 1 waiting · $1.50 in this repo…",
    "",
    "Needs you",
    "  asking  asks: Which port?                            2m  $0.42",
    "    ambit resume asking ANSWER",
    "",
    "Running",
    "  busy    running claude: Edit src/a.ts                2m  $0.42",
    "",
    "Waiting",
    "  later   waiting for busy to land its work on src/…   2m",
  ]);
});

test.each([
  [80, 24],
  [40, 10],
  [12, 2],
])("a hundred tasks with wide text fit %i columns and %i rows", (columns, rows) => {
  const activity = { text: "running claude", since, action: "請求書を編集 👩‍💻\n".repeat(20) };
  const tasks = Array.from({ length: 99 }, (_, index) => task(`task-with-a-very-long-name-${index}`, { activity }));
  const lines = frame([...tasks, asking], columns, rows);
  expect(lines.length).toBeLessThanOrEqual(rows);
  expect(Math.max(...lines.map(widthOf))).toBeLessThanOrEqual(columns);
  expect(lines.at(-1)).toMatch(/^… and \d+/);
  if (rows >= 10) expect(lines).toContain("    ambit resume asking ANSWER");
});

test("wide letters take two columns, and a cut splits none", () => {
  expect(["abc", "日本", "e\u0301", "👩‍💻"].map(widthOf)).toEqual([3, 4, 1, 2]);
  expect(clip("日本語です", 6)).toBe("日本…");
});

test("a pipe gets a line only for a task that has changed", () => {
  const changes = new ChangeLines();
  expect(changes.linesFor(statusOf([task("a"), task("b")]))).toHaveLength(2);
  expect(changes.linesFor(statusOf([task("a"), task("b")]))).toEqual([]);
  const landed = task("b", { phase: "landed", state: "as 1234abcd", activity: undefined });
  expect(changes.linesFor(statusOf([task("a"), landed]))).toEqual([
    expect.stringMatching(/^\d\d:\d\d:\d\d +b +landed as 1234abcd · \$0\.42$/),
  ]);
});
