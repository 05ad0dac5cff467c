import { expect, test } from "vitest";
import { until } from "../../support/repo.js";
import { lines, stackRepo } from "./support.js";

const review = ["-w", "f.txt", "--land", "review"];
const replace = (from, to) => `sed 's/^${from}$/${to}/' f.txt > "$CUES/$$"; cat "$CUES/$$" > f.txt`;
const outcomes = async (repo, ...names) => (await repo.ambit("wait", ...names)).results.map(({ outcome }) => outcome);

test("three tasks are proposed before any review, follow a note on the first, and land as three commits", async () => {
  const repo = stackRepo();
  await repo.withAgent("start", "a", review, replace("one", "A"), replace("A", "A2"));
  await repo.withAgent("start", "b", review, replace("two", "B"));
  await repo.withAgent("start", "c", review, replace("three", "C"));
  expect(await outcomes(repo)).toEqual(["proposed", "proposed", "proposed"]);

  await repo.ambit("tell", "a", "Make it A2");
  expect(await outcomes(repo)).toEqual(["proposed", "proposed", "proposed"]);
  const c = await repo.task("c");
  expect(repo.read("f.txt", c.workspace)).toBe(lines("A2", "B", "C"));
  expect([c.spent.turns, c.state]).toEqual([1, expect.stringContaining("passed words")]);
  expect(await repo.ambit("land", "--all")).toMatchObject({ outcome: "landed" });
  expect(repo.subjects()).toEqual(["a", "b", "c"]);
});

test("a parent's turn waits for its child's, and a child that then conflicts is repaired and reviewed again", async () => {
  const repo = stackRepo();
  await repo.withAgent("start", "a", review, replace("one", "A"), `touch "$CUES/again"; ${replace("A", "A2")}`);
  const resolve = `printf '${lines("A2 B", "two", "three")}' > f.txt`;
  await repo.withAgent("start", "b", review, `touch "$CUES/began"; await-cue go; ${replace("A", "A B")}`, resolve);
  await repo.awaitCue("began");
  await repo.ambit("tell", "a", "Make it A2");
  await until(async () => /its turn waits/.test((await repo.task("a")).state));
  expect(repo.hasCue("again")).toBe(false);
  repo.cue("go");
  expect(await outcomes(repo)).toEqual(["proposed", "proposed"]);
  expect(await repo.changedLines("b")).toEqual(["-A2", "+A2 B"]);
  await repo.ambit("land", "a");
  expect((await repo.task("b")).phase).toBe("proposed");
});

test("a cleared child whose own change differs after a conflict does not land without a new review", async () => {
  const repo = stackRepo();
  await repo.withAgent("start", "a", review, replace("one", "A"), replace("A", "A2"));
  await repo.withAgent("start", "b", review, replace("A", "A B"), `printf '${lines("A2 B", "two", "three")}' > f.txt`);
  await repo.ambit("wait");
  expect((await repo.ambit("land", "b")).outcome).toBe("queued");
  await repo.ambit("resume", "a", "Make it A2");
  await repo.ambit("land", "a");
  expect((await repo.ambit("wait", "b")).outcome).toBe("proposed");
  expect(repo.subjects()).toEqual(["a"]);
});

test("the agent of a child is told what was released, also after its own command has ended", async () => {
  const repo = stackRepo();
  await repo.withAgent("run", "a", review, replace("one", "A"));
  const turns = [replace("two", "B"), `cp f.txt "$CUES/seen"; ${replace("B", "B2")}`];
  expect((await repo.withAgent("run", "b", ["-w", "f.txt", "--stack"], ...turns)).outcome).toBe("queued");
  await repo.ambit("release", "a");
  expect((await repo.ambit("wait", "b")).outcome).toBe("landed");
  expect(repo.prompt("b", 2)).toMatch(/released and will never land:\n- "a"/);
  expect(repo.read("seen", repo.env.CUES)).toBe(lines("one", "B", "three"));
  expect(repo.read("f.txt")).toBe(lines("one", "B2", "three"));
});

test("a task whose lease has lapsed in review is a parent all the same, and still lands", async () => {
  const repo = stackRepo();
  const a = await repo.proposed("a", "one", "A", ["--land", "review", "--lease", "1s"]);
  await until(async () => (await repo.task("a")).claim === "lapsed");
  const b = await repo.claim("b", ["-w", "f.txt", "--stack"]);
  expect(b.parents).toEqual([a.id]);
  expect((await repo.ambit("land", "a")).outcome).toBe("landed");
});

test("a request waits while its chain would be too deep, and starts when the lowest task lands", async () => {
  const repo = stackRepo("stack_depth = 2");
  await repo.proposed("a", "one", "A");
  const b = await repo.proposed("b", "two", "B");
  await repo.withAgent("start", "c", review, replace("three", "C"));
  expect((await repo.ambit("wait", "a", "b", "c")).results[2].outcome).toBe("not-granted");
  await repo.ambit("land", "a");
  expect(await repo.ambit("wait", "c")).toMatchObject({ outcome: "proposed", task: { parents: [b.id] } });
});

test("--after stacks on a task that shares no path, and the child lands with it", async () => {
  const repo = stackRepo();
  await repo.withAgent("start", "a", review, replace("one", "A"));
  await repo.withAgent("start", "b", ["-w", "a.txt", "--after", "a"], "head -1 f.txt > a.txt");
  expect(await outcomes(repo)).toEqual(["proposed", "queued"]);
  await repo.ambit("land", "a");
  expect([repo.subjects(), repo.read("a.txt")]).toEqual([["a", "b"], "A\n"]);
});

test("a repair runs on the tree that failed", async () => {
  const repo = stackRepo();
  const first = `touch "$CUES/began"; await-cue go; ${replace("one", "BAD")}`;
  await repo.withAgent("start", "a", ["-w", "f.txt"], first, `${replace("BAD", "A")}; cp a.txt "$CUES/seen"`);
  await repo.awaitCue("began");
  repo.commit({ "a.txt": "newer\n" });
  repo.cue("go");
  expect((await repo.ambit("wait", "a")).outcome).toBe("landed");
  expect(repo.read("seen", repo.env.CUES)).toBe("newer\n");
});
