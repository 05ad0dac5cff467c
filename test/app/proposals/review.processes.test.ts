import { expect, test } from "vitest";
import { change, filesOn, gatedRepo, land, noted } from "../../support/queue.js";
import { isRunning, scratchRepo, until } from "../../support/repo.js";

const review = (repo, file, script = `echo 1 > ${file}`, flags = []) =>
  repo.run(`Add ${file}`, ["-w", file, "--land", "review", ...flags], script);

/** Starts a review, and returns once its check is waiting for the cue `go`. */
async function beingChecked(repo, file = "a") {
  repo.cue("hold");
  const running = review(repo, file);
  await repo.awaitCue("checking");
  const task = (await repo.ambit("status")).tasks.find(({ intent }) => intent === `Add ${file}`);
  return { running, task, pid: noted(repo, "pid")[0] };
}

test("a review that fails stays proposed with exit 0, and nothing queues it", async () => {
  const repo = gatedRepo();
  const result = await review(repo, "bad").done;
  expect(result).toMatchObject({ code: 0, outcome: "proposed", checked: false, checks: [{ status: "failed" }] });
  expect(result.message).toMatch(/Merged with main \(\w+\), it fails test\./);
  const shown = await repo.ambit("show", result.task.id);
  expect(shown).toMatchObject({ review: { result: "fail" }, checks: [{ output: expect.stringContaining("broken") }] });
  expect(await repo.events("task.queued")).toEqual([]);
});

test("a failure goes back to an agent with repair turns, and its repair waits for review", async () => {
  const fixer = 'if grep -q "bad is broken"; then rm bad; echo 1 > good; else echo 1 > bad; fi';
  const repo = gatedRepo({}, `repair_turns = 1\n[agents.fixer]\ncommand = '${fixer}'`);
  const result = await repo.ambit("run", "Add", "-w", "bad", "-w", "good", "--land", "review", "--agent", "fixer");
  expect(result).toMatchObject({ outcome: "proposed", checked: true, task: { spent: { turns: 2 } } });
  expect(await repo.events("task.queued")).toEqual([]);
});

test("a review on a red target does not land when another task fixes the target", async () => {
  const repo = gatedRepo({ bad: "1\n" });
  const { task, message } = await review(repo, "a").done;
  expect(message).toContain("already fails without it");
  expect(await repo.run("Fix", ["-w", "bad"], "rm bad").done).toMatchObject({ outcome: "landed" });
  expect(await repo.task(task.id)).toMatchObject({ phase: "proposed" });
  expect(filesOn(repo)).not.toContain("a");
});

test("a result says when the target has moved, and a new check says that it conflicts", async () => {
  const repo = gatedRepo();
  const { id } = (await review(repo, "a").done).task;
  repo.commit({ a: "mine\n" });
  expect((await repo.ambit("show", id)).review).toMatchObject({ result: "pass", targetMoved: true });
  expect((await repo.ambit("status")).tasks[0].state).toMatch(/passed test on \w+; main has moved since$/);
  await repo.ambit("check", id);
  expect((await repo.ambit("show", id)).review).toMatchObject({ conflicts: true, checked: false, targetMoved: false });
  expect(await repo.ambit("propose", id)).toMatchObject({
    checked: false,
    message: expect.stringMatching(/It conflicts with main .* By itself, it passed test\./),
  });
});

test("a denied check leaves the review proposed, and says why it was not checked", async () => {
  const repo = gatedRepo({}, '[permissions]\ndeny = ["./check"]');
  const result = await review(repo, "a").done;
  expect(result).toMatchObject({ code: 0, outcome: "proposed", checked: false, checks: [] });
  expect(result.message).toMatch(/It was not checked\. The rule .* denies the check test/);
});

test("a review that a person proposes by hand is checked too", async () => {
  const repo = gatedRepo();
  const { id } = await repo.claim("Add", ["-w", "bad", "--land", "review"], { bad: "1\n" });
  expect(await repo.ambit("propose", id)).toMatchObject({ code: 0, checks: [{ status: "failed" }] });
});

test.each([
  ["land", "landed"],
  ["stop", "proposed"],
  ["release", "released"],
])("%s ends a review's running check, and leaves the task %s", async (verb, phase) => {
  const repo = gatedRepo();
  const { running, task, pid } = await beingChecked(repo);
  expect(task.state).toBe("waiting for review; being checked");
  expect((await repo.ambit(verb, task.id)).code).toBe(0);
  expect((await running.done).task.phase).toBe(phase);
  expect(isRunning(repo, pid)).toBe(false);
  expect(await repo.events("proposal.checked")).toEqual([]);
});

test("a review's check gives way to a landing, and then runs on the new tip", async () => {
  const repo = gatedRepo();
  const { running } = await beingChecked(repo);
  expect(await land(repo, await change(repo, { b: "1\n" }))).toMatchObject({ outcome: "landed" });
  const { task, checked } = await running.done;
  expect(checked).toBe(true);
  expect((await repo.ambit("show", task.id)).review).toMatchObject({ tip: repo.tip(), targetMoved: false });
});

test("the checks of several reviews run one at a time", async () => {
  const check = '#!/bin/sh\nmkdir "$CUES/busy" || exit 1\nawait-cue go\nrmdir "$CUES/busy"\n';
  const repo = scratchRepo({ "ambit.toml": '[checks]\ntest = "./check"\n', check });
  const runs = ["a", "b", "c"].map((file) => review(repo, file));
  await until(() => runs.filter(({ stderr }) => stderr.includes("Waiting for another check")).length === 2);
  repo.cue("go");
  for (const { done } of runs) expect((await done).checks).toMatchObject([{ status: "passed" }]);
});

test("a review whose process is killed in its check holds up no other review", async () => {
  const repo = gatedRepo();
  const { running, task, pid } = await beingChecked(repo);
  running.child.kill("SIGKILL");
  await running.done;
  expect(await review(repo, "b").done).toMatchObject({ checked: true });
  expect(isRunning(repo, pid)).toBe(false);
  expect((await repo.task(task.id)).state).toBe("waiting for review; not checked yet");
});

test("land checks a conflict that was resolved by hand, and proposes it only on a pass", async () => {
  const repo = gatedRepo({ a: "0\n", b: "0\n" });
  const task = await repo.claim("Edit", ["-s", "a", "-s", "b", "-s", "bad"], { a: "1\n", b: "1\n" });
  repo.commit({ a: "2\n", b: "2\n" });
  const { workspace } = (await land(repo, task)).reconciliation;
  repo.write({ a: "3\n" }, workspace);
  expect((await land(repo, task)).reconciliation.conflicts.map(({ path }) => path)).toEqual(["b"]);
  repo.write({ b: "3\n", bad: "1\n" }, workspace);
  expect(await land(repo, task)).toMatchObject({ code: 22, task: { phase: "reconciling" } });
  repo.sh("rm bad", workspace);
  expect(await land(repo, task)).toMatchObject({ outcome: "landed", checks: [{ reused: true }] });
  expect(repo.read("a")).toBe("3\n");
});

test("in the background, a review is checked after a trim, and again after a note that came during its check", async () => {
  const repo = gatedRepo();
  const agent = ["sh", "-c", "if [ -e a ]; then echo 2 > a; rm stray; else touch a stray; fi"];
  const { id } = (await repo.ambit("start", "Add", "-w", "a", "--land", "review", "--", ...agent)).task;
  expect((await repo.ambit("wait", id)).outcome).toBe("scope-violation");
  repo.cue("hold");
  expect(await repo.ambit("trim", id)).toMatchObject({ outcome: "proposed", checked: false });
  await repo.awaitCue("checking");
  expect((await repo.ambit("tell", id, "Write 2")).code).toBe(0);
  expect(await repo.ambit("wait", id)).toMatchObject({ outcome: "proposed", checked: true });
  expect(await repo.events("proposal.checked")).toHaveLength(1);
  expect((await repo.ambit("diff", id, "--since-review")).diff).toMatch(/^--- a\/a\n.*\+2\n$/ms);
});

test.each([
  ["its own task", "", ["--land", "review"], ""],
  ["ambit.toml", 'land = "review"', ["--land", "auto"], "--land auto"],
])("an agent cannot avoid the review that %s asks for by starting another task", async (_, config, flags, asked) => {
  const repo = scratchRepo({ "ambit.toml": config });
  const tip = repo.tip();
  const plan = { tasks: [{ name: "planned", intent: "Planned", write: ["d"], command: "touch d" }] };
  repo.write({ "plan.json": JSON.stringify(plan) }, repo.cues);
  const script = `ambit start Started --name started -w b ${asked} -- touch b
    ambit run Ran --name ran -w c ${asked} -- touch c
    ambit plan "$CUES/plan.json" ${asked} --detach`;
  await repo.run("Parent", ["-w", "a", ...flags], script).done;
  const { results } = await repo.ambit("wait", "started", "ran", "planned");
  expect(results.map(({ outcome }) => outcome)).toEqual(["proposed", "proposed", "proposed"]);
  expect(repo.tip()).toBe(tip);
});
