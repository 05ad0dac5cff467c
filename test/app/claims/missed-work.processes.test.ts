import { expect, test } from "vitest";
import { until } from "../../support/repo.js";
import { stackRepo } from "../sync/support.js";

/** The task `a` waits for review, and has changed f.txt but not a.txt. Its claim has lapsed. */
async function inReview() {
  const repo = stackRepo();
  const a = await repo.proposed("a", "one", "A", ["-w", "a.txt", "--land", "review", "--lease", "1s"]);
  await until(async () => (await repo.task("a")).claim === "lapsed");
  return { repo, missed: expect.stringContaining(`does not have the work of ${a.id}, "a", which changes f.txt`) };
}

test.each([[[]], [["--detach"]]])(
  "a waiter that gets the paths of a lapsed review is told that it lacks that work (%j)",
  async (flags) => {
    const { repo, missed } = await inReview();
    const result = await repo.run("b", ["--name", "b", "-w", "f.txt", "--wait", ...flags], "echo B >> f.txt").done;
    const { notes } = flags.length > 0 ? await repo.ambit("wait", "b") : result;
    expect(notes).toEqual([missed]);
    expect(notes[0]).toContain("With --stack");
  },
);

test("a widening is told of a lapsed task's work only if that changes the paths", async () => {
  const { repo, missed } = await inReview();
  await repo.claim("b", ["--name", "b", "-w", "b.txt"]);
  const widen = (path) => repo.ambit("widen", "b", "-w", path, "--why", "Needed");
  expect((await widen("a.txt")).notes).toBeUndefined();
  expect(await widen("f.txt")).toMatchObject({ outcome: "granted", notes: [missed] });
});

test("a task that stacks on a lapsed review has that work, and is told of no loss", async () => {
  const { repo } = await inReview();
  const { notes } = await repo.ambit("claim", "b", "-w", "f.txt", "--stack");
  expect(notes).toEqual([expect.stringContaining("begins on the work of")]);
});
