import { expect, test } from "vitest";
import { chooseLabels } from "../../../src/app/proposals/allow-some.js";
import { gatedRepo, noted } from "../../support/queue.js";

test("a review is checked while it waits, and landing it after a look at its size reuses the pass", async () => {
  const repo = gatedRepo();
  const proposed = await repo.run("Add", ["-w", "a", "--land", "review"], "echo 1 > a").done;
  expect(proposed).toMatchObject({ code: 0, outcome: "proposed", checked: true, checks: [{ status: "passed" }] });
  const { id, state } = proposed.task;
  expect(state).toBe(`waiting for review; passed test on ${repo.tip().slice(0, 8)}`);
  expect((await repo.ambit("diff", id, "--stat")).files).toEqual([{ path: "a", added: 1, removed: 0, binary: false }]);
  expect(await repo.ambit("land", id)).toMatchObject({ outcome: "landed", checks: [{ reused: true }] });
  expect(noted(repo, "runs")).toHaveLength(1);
});

const undeclared = ["NOTES.md", "src/a.ts#one", "src/a.ts#two", "test/a.ts", "tests.txt"];
const choose = (cwd, ...paths) => chooseLabels({ root: "/repo", cwd }, "t-1", undeclared, paths);

test.each([
  ["", "test/", ["test/a.ts"]],
  ["", "src/a.ts", ["src/a.ts#one", "src/a.ts#two"]],
  ["src", "a.ts#two", ["src/a.ts#two"]],
  ["src", "NOTES.md", ["NOTES.md"]],
  ["src", "/repo/tests.txt", ["tests.txt"]],
])("in the folder '%s', allowing %s chooses %j", (cwd, path, labels) => {
  expect(choose(cwd, path)).toEqual(labels);
});

test("a path that is not in the violation cannot be allowed", () => {
  expect(() => choose("", "NOTES.md", "tes")).toThrow("tes is not among the undeclared changes");
  expect(() => choose("", "../NOTES.md")).toThrow("outside the repository");
});
