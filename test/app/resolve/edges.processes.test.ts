import { expect, test } from "vitest";
import { conflictRepo, endings, keepBoth } from "../../support/conflict.js";
import { until } from "../../support/repo.js";

const quinces = "start\nplums grow in summer\nquinces ripen late\nend\n";
const pears = "start\nplums grow in summer\npears are green\nend\n";
const both = "start\nplums grow in summer\npears are green\nquinces ripen late\nend\n";
const byHand = both.replace("end\n", "by hand\nend\n");
const writeBoth = `printf '${both.replaceAll("\n", "\\n")}' > list.txt`;
const slowly = `touch "$CUES/began"; await-cue go; ${writeBoth}`;
const isMerge = "grep -q apples list.txt && grep -q plums list.txt";

async function inConflict(turns, flags = [], options = undefined) {
  const made = conflictRepo(turns, options);
  const task = await made.repo.claim("Add quinces", ["-s", "list.txt", ...flags], { "list.txt": quinces });
  const tip = made.repo.commit({ "list.txt": pears }, "Add pears");
  const { reconciliation } = await made.repo.ambit("land", task.id);
  return { ...made, task, tip, folder: reconciliation.workspace };
}

async function beingResolved(flags = [], options = undefined) {
  const made = await inConflict([slowly], flags, options);
  const resolving = made.repo.start(["resolve", made.task.id]);
  await made.repo.awaitCue("began");
  return { ...made, resolving };
}

test("a person who reconciles by hand meanwhile goes first", async () => {
  const { repo, task, tip, folder, resolving } = await beingResolved();
  repo.write({ "list.txt": byHand }, folder);
  repo.cue("go");
  expect(await resolving.done).toMatchObject({ code: 20, card: { state: "closed" } });
  expect(repo.tip()).toBe(tip);
  await repo.ambit("check", task.id);
  await repo.ambit("land", task.id);
  expect(repo.read("list.txt")).toBe(byHand);
});

test("work done in the first workspace since the conflict lands too", async () => {
  const { repo, task } = await inConflict([writeBoth], ["-w", "more.txt"]);
  repo.write({ "more.txt": "more\n" }, task.workspace);
  expect((await repo.ambit("resolve", task.id)).outcome).toBe("landed");
  expect([repo.read("list.txt"), repo.read("more.txt")]).toEqual([both, "more\n"]);
});

test("a reconciliation that was given up is saved, and the result says so", async () => {
  const { repo, task, folder } = await inConflict([writeBoth]);
  repo.write({ "list.txt": byHand }, folder);
  const { outcome, notes } = await repo.ambit("resolve", task.id);
  expect([outcome, notes.join(), `${repo.saved(task.id, "list.txt")}\n`]).toEqual([
    "landed",
    expect.stringContaining("are saved under"),
    byHand,
  ]);
});

test("the resolver does not land what somebody else proposed for review meanwhile", async () => {
  const { repo, task, tip, folder, resolving } = await beingResolved(["--land", "review"]);
  repo.write({ "list.txt": byHand }, folder);
  await repo.ambit("check", task.id);
  await repo.ambit("propose", task.id);
  expect([(await resolving.done).outcome, repo.tip()]).toEqual(["proposed", tip]);
});

test("a landing by hand ends the resolver, and goes through", async () => {
  const check = "test ! -e $CUES/slow || await-cue checked";
  const { repo, task, folder, resolving } = await beingResolved([], { checks: `test = "${check}"` });
  repo.write({ "list.txt": byHand }, folder);
  await repo.ambit("check", task.id);
  repo.commit({ "other.txt": "moved on\n" });
  repo.cue("slow");
  const landing = repo.start(["land", task.id]);
  await until(async () => (await repo.events("card.left")).length > 0);
  repo.cue("checked");
  expect([(await landing.done).outcome, (await resolving.done).outcome]).toEqual(["landed", "landed"]);
  expect(repo.read("list.txt")).toBe(byHand);
});

test("`resume` is refused while a card is worked, and `stop` ends the resolver", async () => {
  const { repo, task, tip, resolving } = await beingResolved();
  expect((await repo.ambit("resume", task.id, "--", "true")).error.code).toBe("task-busy");
  expect((await repo.ambit("stop", task.id)).outcome).toBe("ok");
  expect(await resolving.done).toMatchObject({ code: 20, card: { state: "closed" } });
  expect(repo.tip()).toBe(tip);
  repo.cue("go");
  expect((await repo.ambit("resolve", task.id)).outcome).toBe("landed");
});

test("a red suite in which no test passes vouches for nothing", async () => {
  const report = "<testsuite><testcase name='loads'><failure message='no'/></testcase></testsuite>";
  const { resolve } = conflictRepo([keepBoth], {
    base: { "red.xml": report },
    checks: 'test = { command = "cp red.xml out.xml; false", report = "out.xml" }',
  });
  expect((await resolve()).card.labels).toContain("checkpoint:not-checked");
});

test("a side whose set-up fails does not excuse a broken build", async () => {
  const { resolve } = conflictRepo([keepBoth], {
    config: 'setup = "grep -q plums list.txt"',
    checks: 'build = "! grep -q apples list.txt"\ntest = "true"',
  });
  expect((await resolve()).card.labels).toContain("checkpoint:not-checked");
});

test("old findings do not excuse a merge that breaks the linter itself", async () => {
  const lint = `if ${isMerge}; then echo bad config; else echo 'a.py:1:1: F401 unused'; echo 'Found 1 error.'; fi; false`;
  const { resolve } = conflictRepo([keepBoth, "echo 'AMBIT-QUESTION: which?'"], {
    checks: `lint = "${lint}"\ntest = "true"`,
  });
  expect(endings(await resolve())).toEqual(["lint failed (lint)"]);
});

test("a configured check whose tool is missing is named as not run", async () => {
  const { resolve } = conflictRepo([keepBoth], {
    checks: 'build = "true"\nlint = "no-such-linter"\ntest = "no-such-runner"',
  });
  expect(await resolve()).toMatchObject({
    outcome: "resolved",
    checks: [{ status: "passed" }, { status: "not-run" }, { status: "not-run" }],
  });
});

test("an outage does not excuse a broken rule, and an answer outlasts its round", async () => {
  const asks = "echo 'AMBIT-QUESTION: which?'";
  const { repo, resolve, prompt } = conflictRepo(["git commit -qam mine; exit 75", asks, asks, keepBoth]);
  const first = await resolve();
  expect(endings(first)).toEqual([expect.stringContaining("rules failed")]);
  await repo.ambit("cards", "retry", first.card.id, "keep both fruits");
  await resolve();
  await repo.ambit("cards", "retry", first.card.id);
  await resolve();
  expect(prompt(4)).toContain("keep both fruits");
});

test("an attempt that crashes its worker counts", async () => {
  const { repo, resolve } = conflictRepo(['touch "$(git rev-parse --git-dir)/HEAD.lock"', keepBoth]);
  await resolve();
  const [card] = (await repo.ambit("cards")).cards;
  expect(card.notes.join()).toContain("Postponed");
  expect(endings(await resolve())).toEqual(["agent failed (its worker died)", "passed"]);
});
