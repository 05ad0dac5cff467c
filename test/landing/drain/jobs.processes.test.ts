import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { change, expectOnlyCheckedMoves, filesOn, land, landedTasks, noted } from "../../support/queue.js";
import { isRunning, scratchRepo, until } from "../../support/repo.js";

/**
 * Notes the `.task` files of each tree. It waits while the tree's last one has a cue `hold-NAME`, and fails if one says
 * "bad", or "needs no NAME" while that is there.
 */
const check = `#!/bin/sh
names=$(echo $(ls | sed -n 's/\\.task$//p'))
echo "[$names]" >> "$CUES/runs"
echo "$$ $PORT $AMBIT_SLOT $PWD" > "$CUES/run-\${names##* }"
while [ -e "$CUES/hold-\${names##* }" ] || [ -e "$CUES/hold-run-$(wc -l < "$CUES/runs" | tr -d ' ')" ]; do sleep 0.05; done
for name in $names; do
  read -r word _ other < $name.task
  if [ "$word" = bad ] && [ ! -e "$CUES/mended" ]; then [ -e "$CUES/quiet" ] || echo "Error in $name.task"; exit 1; fi
  if [ "$word" = hates ] && [ -e "$other.task" ]; then exit 1; fi
done
git rev-parse 'HEAD^{tree}' >> "$CUES/passed"
`;

const lint = `lint = 'echo lint >> "$CUES/lints"'`;

function repoWith(jobs, more = "") {
  return scratchRepo({ "ambit.toml": `check_jobs = ${jobs}\n[checks]\ntest = "./check"\n${more}\n`, check });
}

async function tasksOf(repo, names, texts = {}) {
  const tasks = [];
  for (const name of names) tasks.push(await change(repo, { [`${name}.task`]: `${texts[name] ?? "good"}\n` }));
  return tasks;
}

const ids = (tasks) => tasks.map(({ id }) => id);
const runs = (repo) => noted(repo, "runs");
const free = (repo, name) => rmSync(join(repo.cues, `hold-${name}`));

/** Starts to land a task, and returns when the check of a tree that ends with it is waiting. */
async function landAndHold(repo, task, name) {
  repo.cue(`hold-${name}`);
  const landing = repo.start(["land", task.id]);
  await until(() => noted(repo, `run-${name}`)[0]);
  const [pid, ...given] = noted(repo, `run-${name}`)[0].split(" ");
  return { landing, pid: Number(pid), given };
}

describe("with several jobs", () => {
  test("an arrival is checked at once on top of the running batch, and the first returns without waiting for it", async () => {
    const repo = repoWith(2);
    const [a, b] = await tasksOf(repo, "ab");
    const [first, second] = [await landAndHold(repo, a, "a"), await landAndHold(repo, b, "b")];
    for (const [index, value] of first.given.entries()) expect(second.given[index]).not.toBe(value);
    const running = [[a.id], [a.id, b.id]].map((tasks) => ({ check: "test", tasks }));
    expect((await repo.ambit("status")).queues).toMatchObject([{ running }]);
    free(repo, "a");
    expect(await first.landing.done).toMatchObject({ code: 0 });
    free(repo, "b");
    expect(await second.landing.done).toMatchObject({ code: 0 });
    expect(runs(repo)).toEqual(["[a]", "[a b]"]);
    expectOnlyCheckedMoves(repo);
  });

  test("a failure cancels the check on top of it, and that task lands without the culprit", async () => {
    const repo = repoWith(3);
    const [a, b] = await tasksOf(repo, "ab", { a: "bad" });
    const [first, second] = [await landAndHold(repo, a, "a"), await landAndHold(repo, b, "b")];
    free(repo, "a");
    expect(await first.landing.done).toMatchObject({ code: 22, targetRed: false });
    await until(() => !isRunning(repo, second.pid));
    free(repo, "b");
    expect(await second.landing.done).toMatchObject({ code: 0 });
    expect(landedTasks(repo)).toEqual([b.id]);
    expectOnlyCheckedMoves(repo);
  });

  test("the checks of a killed drainer are all ended by the next", async () => {
    const repo = repoWith(2);
    const [a, b] = await tasksOf(repo, "ab");
    const held = [await landAndHold(repo, a, "a"), await landAndHold(repo, b, "b")];
    process.kill((await repo.events("queue.taken")).at(-1).data.process.pid, "SIGKILL");
    await until(() => held.every(({ pid }) => !isRunning(repo, pid)));
    for (const name of "ab") free(repo, name);
    for (const { landing } of held) expect(await landing.done).toMatchObject({ code: 0 });
    expectOnlyCheckedMoves(repo);
  });

  test("a pass does not count under a gate that the task before it has changed", async () => {
    const repo = repoWith(2);
    const [a, b] = await tasksOf(repo, "ab");
    const [first, second] = [await landAndHold(repo, a, "a"), await landAndHold(repo, b, "b")];
    repo.write({ "ambit.toml": `${repo.read("ambit.toml")}other = "test ! -e b.task"\n` });
    free(repo, "a");
    expect(await first.landing.done).toMatchObject({ code: 0 });
    free(repo, "b");
    expect(await second.landing.done).toMatchObject({ code: 22 });
  });

  test("a failure that only an older tip had is not excused", async () => {
    const report = `f=; [ -e a.task ] && [ ! -e b.task ] || f='<failure message="no"/>'
      echo "<testsuite><testcase name='x'>$f</testcase><testcase name='y'/></testsuite>" > $AMBIT_REPORT; ./check; [ -z "$f" ]`;
    const toml = `check_jobs = 2\n[checks]\ntest = { command = "sh report", report = "$AMBIT_REPORT" }\n`;
    const repo = scratchRepo({ "ambit.toml": toml, check, report });
    const [a, b, other] = await tasksOf(repo, "ab0");
    expect(await land(repo, other)).toMatchObject({ code: 0, checks: [{ status: "already-failing" }] });
    const [mender, breaker] = [await landAndHold(repo, a, "a"), await landAndHold(repo, b, "b")];
    free(repo, "a");
    expect(await mender.landing.done).toMatchObject({ code: 0, checks: [{ status: "passed" }] });
    free(repo, "b");
    expect(await breaker.landing.done).toMatchObject({ code: 22, targetRed: false });
  });

  test("the check before a review takes a free job", async () => {
    const repo = repoWith(2);
    const { landing } = await landAndHold(repo, (await tasksOf(repo, "a"))[0], "a");
    await repo.ambit("run", "Add b", "-w", "b.task", "--land", "review", "--", "sh", "-c", "echo good > b.task");
    expect(runs(repo)).toEqual(["[a]", "[b]"]);
    free(repo, "a");
    expect(await landing.done).toMatchObject({ code: 0 });
  });

  test("the check before a review gives back a job that the queue was still setting up", async () => {
    const prepare = '#!/bin/sh\n[ ! -e b.task ] || { touch "$CUES/preparing"; await-cue prepared; }\n';
    const toml = `check_jobs = 2\nsetup = "./prepare"\n[checks]\ntest = "./check"\n`;
    const repo = scratchRepo({ "ambit.toml": toml, check, prepare });
    const [a, b] = await tasksOf(repo, "ab");
    const first = await landAndHold(repo, a, "a");
    for (const name of "bc") repo.cue(`hold-${name}`);
    const second = repo.start(["land", b.id]);
    await repo.awaitCue("preparing");
    const review = repo.run("Add c", ["-w", "c.task", "--land", "review"], "echo good > c.task");
    const [pid] = (await until(() => noted(repo, "run-c")[0])).split(" ");
    repo.cue("prepared");
    await until(() => !isRunning(repo, pid));
    for (const name of "abc") free(repo, name);
    for (const { done } of [first.landing, second]) expect(await done).toMatchObject({ code: 0 });
    expect(await review.done).toMatchObject({ task: { phase: "proposed" } });
  });
});

describe.each([1, 4])("with %i jobs", (jobs) => {
  test("two culprits that no failure names are refused, and all others land", async () => {
    const repo = repoWith(jobs, lint);
    repo.cue("quiet");
    const tasks = await tasksOf(repo, "abcdefghi", { c: "bad", h: "bad" });
    const { results } = await land(repo, ...tasks);
    expect(ids(results.filter(({ outcome }) => outcome !== "landed").map(({ task }) => task))).toEqual(
      ids([tasks[2], tasks[7]]),
    );
    expect(landedTasks(repo)).toHaveLength(7);
    expectOnlyCheckedMoves(repo);
  });

  test("of two tasks that fail only together, one is refused, after the other has landed", async () => {
    const repo = repoWith(jobs, lint);
    const [a, b, c] = await tasksOf(repo, "abc", { b: "hates the a" });
    const { results } = await land(repo, a, b, c);
    expect(results.map(({ outcome }) => outcome)).toEqual(["landed", "check-failed", "landed"]);
    const [[landed], [returned]] = [await repo.events("task.landed"), await repo.events("task.returned")];
    expect(landed.seq).toBeLessThan(returned.seq);
  });
});

describe("with one job", () => {
  test("the task whose file a failure names is tried first, with only the failing check, and is told before the rest", async () => {
    const repo = repoWith(1, lint);
    const tasks = await tasksOf(repo, "abcdefgh", { f: "bad" });
    const { results } = await land(repo, ...tasks);
    expect(runs(repo)).toEqual(["[a b c d e f g h]", "[a b c d e]", "[a b c d e f]", "[f]", "[a b c d e g h]"]);
    expect(noted(repo, "lints")).toHaveLength(3);
    expect(results[5].checks).toMatchObject([{ status: "passed" }, { output: expect.stringContaining("f.task") }]);
    const [[returned], started] = [await repo.events("task.returned"), await repo.events("check.started")];
    expect(returned.seq).toBeLessThan(started.at(-2).seq);
  });

  test("a task that failed its own check is tried first", async () => {
    const repo = repoWith(1);
    repo.cue("quiet");
    const tasks = await tasksOf(repo, "abcdefgh", { h: "bad" });
    expect(await repo.ambit("check", tasks[7].id)).toMatchObject({ code: 22 });
    const before = runs(repo).length;
    await land(repo, ...tasks);
    expect(runs(repo).slice(before)).toEqual(["[a b c d e f g h]", "[a b c d e f g]", "[a b c d e f g h]"]);
  });

  test("a commit of the user's during a bisect does not bring the culprit back into the batch", async () => {
    const repo = repoWith(1);
    const tasks = await tasksOf(repo, "abcd", { c: "bad" });
    repo.cue("hold-run-2");
    const landing = repo.start(["land", ...ids(tasks)]);
    await until(() => runs(repo).length === 2);
    repo.commit({ mine: "" });
    free(repo, "run-2");
    expect(await landing.done).toMatchObject({ code: 3 });
    expect(runs(repo)).toEqual(["[a b c d]", "[a b]", "[a b c]", "[c]", "[]", "[a b d]"]);
    expect(filesOn(repo)).toEqual(["a.task", "ambit.toml", "b.task", "check", "d.task", "mine"]);
  });

  test("a commit of the user's ends a check that can no longer land", async () => {
    const repo = repoWith(1);
    const { landing, pid } = await landAndHold(repo, (await tasksOf(repo, "a"))[0], "a");
    repo.commit({ mine: "" });
    await until(() => !isRunning(repo, pid));
    free(repo, "a");
    expect(await landing.done).toMatchObject({ code: 0 });
    expect(repo.git("worktree", "list").match(/check-/g)).toHaveLength(1);
  });

  test("a check that needs what an earlier one leaves behind blames only the culprit", async () => {
    const checks = `[checks]\nmake = "touch made"\nuse = "test -e made && ./check"\n`;
    const repo = scratchRepo({ "ambit.toml": checks, check });
    repo.cue("quiet");
    const { results } = await land(repo, ...(await tasksOf(repo, "abcd", { c: "bad" })));
    expect(results.map(({ outcome }) => outcome)).toEqual(["landed", "landed", "check-failed", "landed"]);
  });

  test("a task that is the first to need what an earlier check leaves behind is not blamed", async () => {
    const checks = `[checks]\nmake = "touch made"\nuse = "{ test ! -e b.task || test -e made; } && ./check"\n`;
    const repo = scratchRepo({ "ambit.toml": checks, check });
    repo.cue("quiet");
    const { results } = await land(repo, ...(await tasksOf(repo, "abc", { c: "bad" })));
    expect(results.map(({ outcome }) => outcome)).toEqual(["landed", "landed", "check-failed"]);
  });

  test("a repair that changed nothing, and passes by now, lands with the tasks that wait beside it", async () => {
    const repo = repoWith(1, '[agents.mine]\ncommand = "sh $CUES/agent"');
    const agent = 'if [ -e r.task ]; then touch "$CUES/repairing"; await-cue mended; else echo bad > r.task; fi';
    repo.write({ agent }, repo.cues);
    const [a, b] = await tasksOf(repo, "ab");
    const repair = repo.start(["run", "Add r", "-w", "r.task", "--agent", "mine"]);
    await repo.awaitCue("repairing");
    const [first, second] = [await landAndHold(repo, a, "a"), repo.start(["land", b.id])];
    repo.cue("mended");
    await until(async () => (await repo.ambit("status")).queues[0].tasks.length === 3);
    free(repo, "a");
    for (const { done } of [first.landing, second, repair]) expect(await done).toMatchObject({ code: 0 });
  });

  test("a child that is the culprit is tried alone, and only once more, after its parent has landed", async () => {
    const repo = repoWith(1, lint);
    const [a] = await tasksOf(repo, "a");
    await repo.ambit("propose", a.id);
    const b = await repo.claim("Add b", ["-w", "a.task", "-w", "b.task", "--stack"], { "b.task": "bad\n" });
    repo.cue("hold-run-2");
    const landing = repo.start(["land", a.id, b.id]);
    await until(() => runs(repo).length === 2);
    repo.commit({ mine: "" });
    free(repo, "run-2");
    expect((await landing.done).results.map(({ outcome }) => outcome)).toEqual(["landed", "check-failed"]);
    expect(runs(repo)).toEqual(["[a b]", "[a]", "[a]", "[a b]"]);
  });

  test("an edit of the user's that is in one task's way is found before any check, and the task lands once it has gone", async () => {
    const repo = repoWith(1);
    repo.write({ "a.task": "mine\n" });
    const { task: a, code } = await repo.ambit("run", "Add a", "-w", "a.task", "--", "sh", "-c", "echo good > a.task");
    expect([code, runs(repo)]).toEqual([23, []]);
    const { results } = await land(repo, a, ...(await tasksOf(repo, "b")));
    expect(results.map(({ outcome }) => outcome)).toEqual(["root-diverged", "landed"]);
    expect(runs(repo)).toEqual(["[b]"]);
    await land(repo, ...(await tasksOf(repo, "c")));
    expect(await repo.task(a.id)).toMatchObject({ phase: "proposed" });
    rmSync(join(repo.root, "a.task"));
    await land(repo, ...(await tasksOf(repo, "d")));
    expect(await repo.task(a.id)).toMatchObject({ phase: "landed" });
  });
});
