import { expect, test } from "vitest";
import { lines, stackRepo } from "../sync/support.js";

const replace = (from, to) => `sed s/${from}/${to}/ f.txt > new && mv new f.txt`;
const chain = [
  { name: "a", intent: "a", write: ["f.txt"], command: replace("one", "A") },
  { name: "b", intent: "b", write: ["f.txt"], command: replace("A", "AB"), after: ["a"] },
  { name: "c", intent: "c", write: ["c.txt"], command: "head -n 1 f.txt > c.txt", after: ["b"] },
];

function planRepo(tasks, config = "") {
  const repo = stackRepo(config);
  repo.write({ "plan.json": JSON.stringify({ tasks }) }, repo.env.CUES);
  return Object.assign(repo, { plan: (...flags) => repo.ambit("plan", `${repo.env.CUES}/plan.json`, ...flags) });
}

const outcomes = ({ results }) => results.map(({ outcome }) => outcome);

test("a stacked plan proposes every level before any review, and a second run starts nothing new", async () => {
  const repo = planRepo([...chain, { name: "d", intent: "d", write: ["f.txt"], command: replace("three", "D") }]);
  const first = await repo.plan("--stack", "--land", "review");
  expect([first.code, outcomes(first)]).toEqual([0, ["proposed", "proposed", "proposed", "proposed"]]);
  expect(repo.subjects()).toEqual([]);

  await repo.ambit("land", "c");
  expect(outcomes(await repo.plan("--stack", "--land", "review"))).toEqual([
    "proposed",
    "proposed",
    "queued",
    "proposed",
  ]);
  expect(await repo.events("turn.started")).toHaveLength(4);
  expect(await repo.ambit("land", "--all")).toMatchObject({ outcome: "landed" });
  expect([repo.read("f.txt"), repo.read("c.txt")]).toEqual([lines("AB", "two", "D"), "AB\n"]);
  expect(await repo.plan("--stack")).toMatchObject({ message: "4 tasks: 4 had landed earlier." });
});

test("without --stack, a plan stops at the first review, and with it a second run goes on from there", async () => {
  const repo = planRepo(chain);
  expect(outcomes(await repo.plan("--land", "review"))).toEqual(["proposed", "error", "error"]);
  expect(outcomes(await repo.plan("--land", "review", "--stack"))).toEqual(["proposed", "proposed", "proposed"]);
});

test("a stacked plan without review lands each task as its own commit", async () => {
  const repo = planRepo(chain);
  expect(await repo.plan("--stack")).toMatchObject({ code: 0, outcome: "landed" });
  expect(repo.subjects()).toEqual(["a", "b", "c"]);
});

test("a plan takes a cleared child up again when its parent has been repaired", async () => {
  const repo = planRepo([
    { name: "a", intent: "a", write: ["f.txt"], agent: "scripted" },
    { name: "b", intent: "b", write: ["b.txt"], command: 'echo b > b.txt; touch "$CUES/b"', after: ["a"] },
  ]);
  // The check cannot fail before the child has begun on the first proposal.
  const check = `until [ -e '${repo.env.CUES}/b' ]; do sleep 0.05; done; ! grep BAD f.txt`;
  repo.commit({ "ambit.toml": `[checks]\nwords = "${check}"\n[agents.scripted]\ncommand = "scripted"\n` });
  repo.write({ "script-a-1": replace("one", "BAD"), "script-a-2": replace("BAD", "A") }, repo.env.CUES);
  expect(await repo.plan("--stack")).toMatchObject({ code: 0, outcome: "landed" });
  expect(repo.subjects().slice(-2)).toEqual(["a", "b"]);
  expect([repo.read("f.txt"), repo.read("b.txt")]).toEqual([lines("A", "two", "three"), "b\n"]);
});

test("a stacked plan ends when a task fails, or when only a review could make room in the stack", async () => {
  const failing = planRepo([{ ...chain[0], command: "false" }, chain[1]]);
  const failed = await failing.plan("--stack");
  expect([failed.code, failed.results[1].message]).toEqual([3, 'Not started, since "a" has no work to build on.']);

  const repo = planRepo(chain, "stack_depth = 2");
  const deep = await repo.plan("--stack", "--land", "review");
  expect([deep.code, outcomes(deep)]).toEqual([3, ["proposed", "proposed", "error"]]);
  expect(deep.results[2].message).toContain("deeper than stack_depth");
  await repo.ambit("land", "a");
  expect(outcomes(await repo.plan("--stack", "--land", "review"))).toEqual(["landed", "proposed", "proposed"]);
});

test("a stacked plan runs in the background, and its dry run says what stacks on what", async () => {
  const repo = planRepo(chain);
  const { steps } = await repo.plan("--stack", "--dry-run");
  expect(steps[1]).toMatchObject({ round: 2, waitsFor: [{ name: "a", stacks: true }] });
  expect((await repo.plan("--dry-run")).steps[1].waitsFor).toEqual([{ name: "a", why: "it is listed in `after`" }]);

  expect(await repo.plan("--stack", "--detach", "--land", "review")).toMatchObject({ outcome: "started" });
  expect(outcomes(await repo.ambit("wait", "a", "b", "c"))).toEqual(["proposed", "proposed", "proposed"]);
  await repo.ambit("land", "c");
  const again = await repo.plan("--stack", "--detach", "--land", "review");
  expect(again.results.map(({ task }) => task.name)).toEqual(["a", "b", "c"]);
  expect(await repo.ambit("land", "a", "b")).toMatchObject({ outcome: "landed" });
  await repo.ambit("wait", "c");
  expect(repo.subjects()).toEqual(["a", "b", "c"]);
});

test("a task that stacks after another can name the folders and symbols that only its proposal has", async () => {
  const repo = stackRepo();
  const files = { "lib.js/cart.ts": "export class Cart {\n  add() {}\n}\n" };
  await repo.claim("a", ["--name", "a", "-w", "lib.js/**", "--land", "review"], files);
  await repo.ambit("propose", "a");
  const scopeOf = async (pattern) =>
    (await repo.ambit("run", "b", "-w", pattern, "--after", "a", "--stack", "--dry-run", "--", "true")).scope;
  expect(await scopeOf("lib.js/cart.ts#add")).toMatchObject([{ pattern: "lib.js/cart.ts", symbols: ["Cart.add"] }]);
  expect(await scopeOf("lib.js")).toMatchObject([{ pattern: "lib.js/**" }]);
});
