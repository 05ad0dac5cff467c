import { expect, test } from "vitest";
import { gitTrap } from "../../support/git-trap.js";
import { commandOf, scratchRepo, until } from "../../support/repo.js";

const lines = (first, last) => `${first}\n2\n3\n4\n5\n6\n${last}\n`;

/** `stable` is behind `main`, which has a commit that must never reach it. `onStable` runs on that branch. */
function twoBranches(onStable = "") {
  const repo = scratchRepo({ "a.txt": lines(1, 7), "b.txt": "b\n", "ambit.toml": '[checks]\nmain = "true"\n' });
  repo.sh(
    `git switch -qc stable; ${onStable || ":"}; git add -A; git commit -q --allow-empty -m Stable; git switch -q main`,
  );
  repo.commit({ "a.txt": lines("main", 7), "only-main.txt": "new\n" });
  return repo;
}

const landedOnStable = (repo) => repo.git("diff", "--name-only", "stable^", "stable");
const editLast = "sed -i.bak s/^7$/task/ a.txt; rm a.txt.bak";

test("only the task's own change lands on the new target, under that target's checks", async () => {
  const repo = twoBranches(`printf '[checks]\\nstable = "test ! -e only-main.txt"\\n' > ambit.toml`);
  const task = await repo.claim("Edit the end", ["-w", "."]);
  repo.commit({ "later.txt": "later\n" });
  repo.sh(`${editLast}; git commit -qam Edit; git merge -q --no-edit main; echo new > c.txt`, task.workspace);
  const main = repo.tip();

  const moved = await repo.ambit("retarget", task.name, "stable");
  expect(moved).toMatchObject({ code: 0, task: { target: "stable", phase: "working", claim: "live" } });
  expect(repo.read("a.txt", moved.task.workspace)).toBe(lines(1, "task"));
  expect(repo.saved(task.id, "c.txt")).toBe("new");
  expect((await repo.ambit("claim", "On main", "-w", "a.txt")).code).toBe(0);
  expect((await repo.ambit("claim", "On stable", "-w", "a.txt", "--target", "stable")).code).toBe(10);
  expect((await repo.ambit("doctor")).stdout).not.toContain("--rebuild");

  expect(await repo.ambit("land", task.id)).toMatchObject({ outcome: "landed", checks: [{ name: "stable" }] });
  expect(landedOnStable(repo)).toBe("a.txt\nc.txt");
  expect(repo.git("show", "stable:a.txt")).toBe(lines(1, "task").trim());
  expect(repo.tip()).toBe(main);
  const before = await repo.task(task.id);
  expect((await repo.ambit("doctor", "--rebuild")).code).toBe(0);
  expect(await repo.task(task.id)).toEqual(before);
});

test("a claim on the new target refuses the move, and the task stays as it was", async () => {
  const repo = twoBranches();
  const holder = await repo.claim("Backport the fix", ["-w", "b.txt", "--target", "stable"]);
  const task = await repo.claim("Edit b", ["-w", "b.txt"], { "b.txt": "mine\n" });
  const refused = await repo.ambit("retarget", task.id, "stable");
  expect(refused).toMatchObject({ code: 10, task: { target: "main", workspace: task.workspace, claim: "live" } });
  expect(refused.message).toContain("Backport the fix");
  await repo.ambit("release", holder.id);
  expect((await repo.paste(commandOf(refused.options, "retarget")).done).task.target).toBe("stable");
});

test("a conflict with the new target is prepared, and lands once it is resolved", async () => {
  const repo = twoBranches();
  const task = await repo.claim("Edit the start", ["-w", "a.txt"], { "a.txt": lines("task", 7) });
  const { outcome, reconciliation } = await repo.ambit("retarget", task.id, "stable");
  expect(outcome).toBe("conflict");
  expect(repo.sh("ls", reconciliation.workspace)).not.toContain("only-main.txt");
  repo.write({ "a.txt": lines("resolved", 7) }, reconciliation.workspace);
  expect((await repo.ambit("land", task.id)).outcome).toBe("landed");
  expect(landedOnStable(repo)).toBe("a.txt");
});

test("moving back from a conflict carries the work, and saves the half-made resolution", async () => {
  const repo = twoBranches();
  const task = await repo.claim("Edit the start", ["-w", "a.txt"], { "a.txt": lines("task", 7) });
  const { reconciliation } = await repo.ambit("retarget", task.id, "stable");
  repo.write({ "a.txt": "half\n" }, reconciliation.workspace);
  expect(await repo.ambit("retarget", task.id, "main")).toMatchObject({ code: 0, task: { phase: "proposed" } });
  expect(repo.saved(task.id, "a.txt")).toBe("half");
  await repo.ambit("land", task.id);
  expect(repo.read("a.txt")).toBe(lines("task", 7));
});

test("a change outside the scope is still held after a move, also one that conflicts", async () => {
  const repo = twoBranches();
  const task = await repo.claim("Edit b", ["-w", "b.txt"], { "b.txt": "mine\n", "a.txt": lines("stray", 7) });
  await repo.ambit("propose", task.id);
  expect(await repo.ambit("retarget", task.id, "stable")).toMatchObject({ code: 11, undeclared: ["a.txt"] });
  expect((await repo.ambit("trim", task.id)).outcome).toBe("landed");
  expect(landedOnStable(repo)).toBe("b.txt");
});

test("an edit follows a file that has another name on the new target, though the old target is deleted", async () => {
  const repo = twoBranches("git mv a.txt old-a.txt");
  const task = await repo.claim("Edit the end", ["-w", "a.txt"], { "a.txt": lines("main", "task") });
  repo.sh("git switch -q stable; git branch -qD main");
  expect((await repo.ambit("retarget", task.id, "stable")).code).toBe(0);
  expect((await repo.ambit("land", task.id)).outcome).toBe("landed");
  expect(repo.read("old-a.txt")).toBe(lines(1, "task"));
});

test("a review and its check do not count for the new target", async () => {
  const repo = twoBranches(`printf '[checks]\\nstable = "! grep task a.txt"\\n' > ambit.toml`);
  const { task, checked } = await repo.run("Edit the end", ["-w", "a.txt", "--land", "review"], editLast).done;
  expect(checked).toBe(true);
  await repo.ambit("diff", task.id);
  const moved = await repo.ambit("retarget", task.id, "stable");
  expect(moved).toMatchObject({ outcome: "proposed", checks: [{ name: "stable", status: "failed" }] });
  expect((await repo.ambit("land", task.id)).error.code).toBe("head_moved");
});

test("a waiter on the old target starts, and so does a waiter that is moved", async () => {
  const repo = twoBranches();
  repo.git("branch", "other");
  const holder = await repo.claim("Hold b", ["-w", "b.txt"]);
  const waiting = async (name) => {
    const run = repo.run(name, ["-w", "b.txt", "--wait", "--name", name], `echo ${name} > b.txt`);
    await until(async () => (await repo.task(name))?.claim === "waiting");
    return run;
  };
  const [stays, moves] = [await waiting("stays"), await waiting("moves")];
  expect((await repo.ambit("retarget", "moves", "other")).code).toBe(0);
  expect(await moves.done).toMatchObject({ outcome: "landed", task: { target: "other" } });
  await repo.ambit("retarget", holder.id, "stable");
  expect(await stays.done).toMatchObject({ outcome: "landed", task: { target: "main" } });
});

test("background tasks go on by themselves, and one that is moved to a branch with reviews waits for one", async () => {
  const repo = twoBranches(`printf 'land = "review"\\n[checks]\\nstable = "true"\\n' > ambit.toml`);
  repo.commit({ "ambit.toml": '[checks]\nmain = "! grep task a.txt"\n' });
  const start = (name, path, script) =>
    repo.ambit("start", name, "--name", name, "-w", path, "--", "sh", "-ec", script);
  await start("fails", "a.txt", editLast);
  expect((await repo.ambit("wait", "fails")).outcome).toBe("check-failed");
  await repo.claim("Hold b", ["-w", "b.txt"]);
  await start("waits", "b.txt", "echo waits > b.txt");
  for (const name of ["fails", "waits"]) {
    expect((await repo.ambit("retarget", name, "stable")).code).toBe(0);
    expect(await repo.ambit("wait", name)).toMatchObject({ outcome: "proposed", checks: [{ name: "stable" }] });
    expect((await repo.ambit("land", name)).outcome).toBe("landed");
  }
  expect(repo.git("diff", "--name-only", "stable~2", "stable")).toBe("a.txt\nb.txt");
});

test.each([
  ["before the claim has moved", "merge-tree", "main"],
  ["after the claim has moved", "worktree add", "stable"],
])("a kill %s loses nothing", async (_, words, target) => {
  const repo = twoBranches();
  const task = await repo.claim("Edit the end", ["-w", "a.txt"], { "a.txt": lines("main", "task") });
  const env = gitTrap(repo, words, "kill -9 $PPID");
  await repo.start(["retarget", task.id, "stable"], { env }).done;
  expect((await repo.task(task.id)).target).toBe(target);
  await repo.ambit("retarget", task.id, "stable");
  expect((await repo.ambit("land", task.id)).outcome).toBe("landed");
  expect(landedOnStable(repo)).toBe("a.txt");
  expect(repo.git("show", "stable:a.txt")).toBe(lines(1, "task").trim());
});

test("a running task is refused with commands that work, and an agent, a bad branch and an ended task are refused", async () => {
  const repo = twoBranches();
  const script =
    'echo mine > b.txt; ambit --json retarget busy stable > "$CUES/reply" || touch "$CUES/asked"; await-cue never';
  const run = repo.run("Edit b", ["-w", "b.txt", "--name", "busy"], script);
  await repo.awaitCue("asked");
  expect(JSON.parse(repo.read("reply", repo.cues)).error.code).toBe("person-only");
  for (const branch of ["missing", "stable~1"])
    expect(await repo.ambit("retarget", "busy", branch)).toMatchObject({ code: 2, error: { code: "no-target" } });

  const { error } = await repo.ambit("retarget", "busy", "stable");
  expect(error.code).toBe("agent-running");
  for (const hint of error.hints) expect((await repo.paste(hint.slice(hint.indexOf("ambit "))).done).code).toBe(0);
  await run.done;
  expect(await repo.ambit("land", "busy")).toMatchObject({ outcome: "landed", task: { target: "stable" } });
  expect((await repo.ambit("retarget", "busy", "main")).error.code).toBe("landed");
});

test("an agent's question stays open, and its next turn runs on the new target", async () => {
  const repo = twoBranches();
  const script = 'if [ -e c.txt ]; then ls *main* >> c.txt || true; else echo first > c.txt; ambit ask "Which?"; fi';
  const { task } = await repo.run("Add c", ["-w", "c.txt"], script).done;
  expect((await repo.ambit("retarget", task.id, "stable")).outcome).toBe("needs-person");
  expect((await repo.ambit("resume", task.id, "This one")).outcome).toBe("landed");
  expect(repo.git("show", "stable:c.txt")).toBe("first");
});

test("a task in the queue is refused, and lands where it was going", async () => {
  const repo = twoBranches();
  repo.commit({ "ambit.toml": `[checks]\nslow = 'touch "$CUES/checking"; await-cue go'\n` });
  const run = repo.run("Edit b", ["-w", "b.txt", "--name", "queued"], "echo mine > b.txt");
  await repo.awaitCue("checking");
  expect(await repo.ambit("retarget", "queued", "stable")).toMatchObject({ code: 2, error: { code: "task-busy" } });
  repo.cue("go");
  expect(await run.done).toMatchObject({ outcome: "landed", task: { target: "main" } });
});
