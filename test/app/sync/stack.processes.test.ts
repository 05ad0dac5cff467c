import { expect, test } from "vitest";
import { lines, stackRepo } from "./support.js";

test("a stack is cleared from the top, follows a change of its first task, and lands as one commit each", async () => {
  const repo = stackRepo();
  const a = await repo.proposed("a", "one", "A");
  const refused = await repo.ambit("claim", "b", "-w", "f.txt");
  expect([refused.code, refused.options[0].name]).toEqual([10, "stack"]);
  const b = await repo.proposed("b", "two", "B");
  const c = await repo.proposed("c", "three", "C");
  expect(c.parents).toEqual([a.id, b.id]);
  expect(await repo.changedLines("b")).toEqual(["-two", "+B"]);
  expect(await repo.ambit("land", "c")).toMatchObject({ code: 0, outcome: "queued" });

  repo.edit(a, "A", "A2");
  await repo.ambit("propose", "a");
  expect(repo.read("f.txt", c.workspace)).toBe(lines("A2", "B", "C"));
  // It was read before it was carried, and its own change is the same.
  expect(await repo.ambit("land", "b")).toMatchObject({ outcome: "queued" });
  expect(repo.subjects()).toEqual([]);

  expect(await repo.ambit("land", "a")).toMatchObject({ outcome: "landed" });
  expect(repo.subjects()).toEqual(["a", "b", "c"]);
  expect(repo.git("show", "main~2:f.txt")).toBe(lines("A2", "two", "three").trim());
  expect(repo.read("f.txt")).toBe(lines("A2", "B", "C"));
  expect(await repo.events("batch.started")).toHaveLength(1);
});

test("the child of a released task waits for a person, and lands none of that task's lines", async () => {
  const repo = stackRepo();
  const a = await repo.proposed("a", "one", "A");
  const b = await repo.proposed("b", "two", "B", []);
  expect(await repo.ambit("land", "b")).toMatchObject({ outcome: "queued" });
  expect((await repo.ambit("release", "a")).notes).toEqual([
    `${b.id} was built on ${a.id}, and keeps only its own change. It then needs a person: ambit show ${b.id}`,
  ]);
  expect(await repo.task("b")).toMatchObject({ phase: "held", parents: [], state: expect.stringContaining(a.id) });
  expect(repo.read("f.txt", b.workspace)).toBe(lines("one", "B", "three"));
  expect(await repo.ambit("land", "b")).toMatchObject({ outcome: "landed" });
  expect(repo.read("f.txt")).toBe(lines("one", "B", "three"));
});

test("a child that merges the target does not take its parent's work for its own", async () => {
  const repo = stackRepo();
  await repo.proposed("a", "one", "A");
  const b = await repo.claim("b", ["--name", "b", "-w", "f.txt", "--stack"]);
  repo.edit(b, "two", "B");
  repo.commit({ "a.txt": "newer\n" });
  repo.sh("git commit -qam mine; git merge -q --no-edit main", b.workspace);
  expect(await repo.changedLines("b")).toEqual(["-two", "+B"]);
  await repo.ambit("release", "a");
  await repo.ambit("land", "b");
  expect(await repo.ambit("land", "b")).toMatchObject({ outcome: "landed" });
  expect([repo.read("f.txt"), repo.read("a.txt")]).toEqual([lines("one", "B", "three"), "newer\n"]);
});

test("only a proposal that changed the wanted paths becomes a parent", async () => {
  const repo = stackRepo();
  await repo.proposed("a", "one", "A", ["--land", "review", "-w", "a.txt"]);
  const b = await repo.claim("b", ["-w", "a.txt", "--stack"], { "a.txt": "b\n" });
  expect(b.parents).toEqual([]);
  expect(await repo.ambit("land", b.id)).toMatchObject({ outcome: "landed" });
  expect(repo.read("f.txt")).toBe(lines("one", "two", "three"));
});

test("a failure is blamed on the task that brought it, and only the tasks below it land", async () => {
  const repo = stackRepo();
  await repo.proposed("a", "one", "A", []);
  await repo.proposed("b", "two", "BAD", []);
  await repo.proposed("c", "three", "C", []);
  const { results } = await repo.ambit("land", "c", "b", "a");
  expect(results.map(({ outcome }) => outcome)).toEqual(["queued", "check-failed", "landed"]);
  expect(repo.read("f.txt")).toBe(lines("A", "two", "three"));
});

test("landing a parent names the cleared child that failed a check", async () => {
  const repo = stackRepo();
  const a = await repo.proposed("a", "one", "A");
  const b = await repo.proposed("b", "two", "BAD", []);
  await repo.ambit("land", "b");
  const { outcome, notes } = await repo.ambit("land", "a");
  expect(outcome).toBe("landed");
  expect(notes).toContain(`${b.id} was built on ${a.id}, and failed a check. See why: ambit show ${b.id}`);
});
