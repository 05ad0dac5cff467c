import { expect, test } from "vitest";
import { gitTrap } from "../../support/git-trap.js";
import { lines, stackRepo } from "./support.js";

const review = ["--land", "review"];
const write = (...words: string[]) => `printf '${lines(...words)}' > f.txt`;
const both = ["-w", "f.txt", "-w", "g.txt", "--stack"];

test("a child that keeps a released parent's line in a conflict is held, until its agent has taken the line out", async () => {
  const repo = stackRepo();
  const { task: a } = await repo.withAgent("run", "a", [...both, ...review], write("one\nA", "two", "three"));
  const kept = write("one\nA\nB", "two", "three");
  await repo.withAgent("run", "b", both, kept, kept, write("one\nB", "two", "three"));
  await repo.ambit("release", "a");
  const held = await repo.ambit("wait", "b");
  expect(repo.prompt("b", 2)).toContain(`- Take out the work of ${a.id}, "a", which was released.`);
  expect(held.task.state).toContain(`would land work of ${a.id} that was released or taken back, in f.txt`);
  expect(repo.subjects()).toEqual([]);

  expect((await repo.ambit("resume", "b")).outcome).toBe("landed");
  expect(repo.prompt("b", 3)).toContain("in f.txt. Take that work out.");
  expect(repo.read("f.txt")).toBe(lines("one\nB", "two", "three"));
});

test.each([
  ["line", "echo A > g.txt"],
  ["binary file", "printf 'A\\000' > g.txt"],
])("a copy of a released grandparent's %s lands only when a person accepts it", async (_, make) => {
  const repo = stackRepo();
  await repo.withAgent("run", "a", [...both, ...review], make);
  await repo.withAgent("run", "b", ["-w", "f.txt", "--stack", "--after", "a"], write("B", "two", "three"));
  await repo.withAgent("run", "c", ["-w", "copy.txt", "--stack", "--after", "b"], "cp g.txt copy.txt");
  await repo.ambit("release", "a");
  await repo.ambit("wait", "b", "c");
  expect([repo.subjects(), (await repo.task("c")).phase]).toEqual([["b"], "held"]);
  expect((await repo.ambit("land", "c")).outcome).toBe("landed");
});

test("a line that a parent took back after a note does not land through its child", async () => {
  const repo = stackRepo();
  await repo.withAgent("run", "a", [...both, ...review], write("A", "two", "three"), write("A2", "two", "three"));
  await repo.withAgent("run", "b", both, "head -1 f.txt > g.txt");
  await repo.ambit("resume", "a", "Not that");
  await repo.ambit("land", "a");
  await repo.ambit("wait", "b");
  expect([repo.subjects(), (await repo.task("b")).phase]).toEqual([["a"], "held"]);
});

test("a line that a child shares with a released parent is no concern if the target has it somewhere", async () => {
  const repo = stackRepo("", { "licence.txt": "Free for all\n" });
  await repo.withAgent("run", "a", [...both, ...review], write("Free for all", "two", "three"));
  await repo.withAgent("run", "b", both, "echo 'Free for all' > g.txt");
  await repo.ambit("release", "a");
  expect((await repo.ambit("wait", "b")).outcome).toBe("landed");
});

test.each([
  ["resets to the target", "git reset -q --hard main; echo B >> f.txt"],
  ["rebases its own commit onto it", "echo B >> f.txt; git commit -qam b; git rebase -q --onto main HEAD~1"],
  ["rebases the whole stack onto it", "echo B >> f.txt; git commit -qam b; git rebase -q main"],
  ["resets only the index to it", "echo B >> f.txt; git reset -q main"],
])("a child whose agent %s reverts neither its parent nor newer work", async (_, git) => {
  const repo = stackRepo();
  await repo.withAgent("run", "a", [...both, ...review], `${write("A", "two", "three")}; echo A > g.txt`);
  await repo.withAgent("start", "b", ["-w", "f.txt", "-w", "g.txt"], `touch "$CUES/began"; await-cue go; ${git}`);
  await repo.awaitCue("began");
  repo.commit({ "a.txt": "newer\n" });
  repo.cue("go");
  expect((await repo.ambit("wait", "b")).outcome).toBe("queued");
  expect(await repo.changedLines("b")).toEqual(["+B"]);
  await repo.ambit("land", "a");
  const files = ["f.txt", "g.txt", "a.txt"].map((file) => repo.read(file));
  expect(files).toEqual([lines("A", "two", "three\nB"), "A\n", "newer\n"]);
});

test("a child that resets to a target that has not moved keeps its own change when its parent is released", async () => {
  const repo = stackRepo();
  await repo.withAgent("run", "a", [...both, ...review], write("A", "two", "three"));
  await repo.withAgent("run", "b", both, "git reset -q --hard main; echo B >> f.txt");
  expect(await repo.changedLines("b")).toEqual(["+B"]);
  await repo.ambit("release", "a");
  expect((await repo.ambit("wait", "b")).outcome).toBe("landed");
  expect(repo.read("f.txt")).toBe(lines("one", "two", "three\nB"));
});

async function killedInCarry() {
  const repo = stackRepo();
  const a = await repo.proposed("a", "one", "A");
  const b = await repo.proposed("b", "two", "B");
  repo.edit(a, "A", "A2");
  const env = gitTrap(repo, "read-tree --reset", "kill -9 $PPID");
  expect((await repo.start(["propose", "a"], { env }).done).code).toBe(null);
  expect(repo.read("f.txt", b.workspace)).toBe(lines("A", "B", "three"));
  return { repo, b };
}

test("the next command gives a child the files of a carry that was killed", async () => {
  const { repo, b } = await killedInCarry();
  expect((await repo.ambit("wait", "b")).outcome).toBe("proposed");
  expect(repo.read("f.txt", b.workspace)).toBe(lines("A2", "B", "three"));
});

test("edits to the files of a carry that was killed are saved, and the command that finishes it says so", async () => {
  const { repo, b } = await killedInCarry();
  repo.edit(b, "three", "late");
  const { notes } = await repo.ambit("release", "a");
  expect(notes.join("\n")).toContain(`Its files as they were are saved under refs/ambit/${b.id}/work`);
  expect(repo.git("log", "-p", "-m", `refs/ambit/${b.id}/work`)).toContain("+late");
});

test("a child whose conflict with its parent has gone still waits for its review", async () => {
  const repo = stackRepo();
  const a = await repo.proposed("a", "one", "A");
  await repo.proposed("b", "A", "A B");
  repo.edit(a, "A", "A2");
  await repo.ambit("propose", "a");
  expect((await repo.task("b")).phase).toBe("reconciling");
  repo.edit(a, "A2", "A");
  await repo.ambit("propose", "a");
  await repo.ambit("land", "a");
  expect((await repo.ambit("resolve", "b", "--agent", "scripted")).outcome).toBe("proposed");
  expect(repo.subjects()).toEqual(["a"]);
  expect((await repo.ambit("land", "b")).outcome).toBe("landed");
  expect(repo.read("f.txt")).toBe(lines("A B", "two", "three"));
});
