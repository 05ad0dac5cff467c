import { expect, test } from "vitest";
import { change, gatedRepo, land } from "../support/queue.js";

test.each([
  ["to a file of its work, with the same size and time", "cp -p a $CUES/a; echo two > a; touch -r $CUES/a a", "a"],
  ["to a file that it had left alone", "echo two > other", "other"],
  ["in a new file", "echo two > new", "new"],
  ["that is committed", "echo two > other; git commit -qm Late other", "other"],
])("an edit after a task has landed is saved before its workspace is freed: one %s", async (_, script, path) => {
  const repo = gatedRepo({ other: "one\n" });
  const task = await change(repo, { a: "one\n" });
  await land(repo, task);
  repo.sh(script, task.workspace);
  await repo.ambit("gc");
  expect(repo.saved(task.id, path)).toBe("two");
});

test("what a set-up writes outside a reused workspace is not put down to the agent", async () => {
  const repo = gatedRepo({}, `setup = 'echo "$PWD" >> "$HOME/../projects/app/.git/hooks/made"'`);
  expect(await repo.run("Add", ["-w", "a"], "touch a").done).toMatchObject({ code: 0 });
  repo.commit({ "package.json": "{}" });
  expect(await repo.run("Add", ["-w", "b"], "touch b").done).toMatchObject({ code: 0 });
  expect(await repo.events("outside.seen")).toEqual([]);
});
