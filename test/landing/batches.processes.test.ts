import { expect, test } from "vitest";
import {
  change,
  expectOnlyCheckedMoves,
  filesOn,
  gatedRepo,
  land,
  landChange,
  landedTasks,
  landHeld,
  lines,
  noted,
  scripted,
  statuses,
} from "../support/queue.js";
import { scratchRepo, until } from "../support/repo.js";

const adding = (repo, ...names) => Promise.all(names.map((name) => change(repo, { [name]: `${name}\n` })));
const outcomes = ({ results }) => results.map(({ outcome }) => outcome);

test("a batch costs one check, and lands as one commit for each task", async () => {
  const repo = gatedRepo();
  const tasks = await adding(repo, "a", "b", "c", "d");
  const { code, results } = await land(repo, ...tasks);
  expect(code).toBe(0);
  expect(noted(repo, "runs")).toEqual([repo.tip("main^{tree}")]);
  expect(landedTasks(repo)).toEqual(tasks.map(({ id }) => id));
  expect(results.map(({ commit }) => repo.git("show", "--name-only", "--format=", commit))).toEqual([..."abcd"]);
  expect(repo.git("status", "--porcelain")).toBe("");
});

test("only the culprit of a batch is refused", async () => {
  const repo = gatedRepo();
  const tasks = await adding(repo, "a", "b", "bad", "c", "d", "e");
  const batch = await land(repo, ...tasks);
  expect(batch.code).toBe(3);
  expect(outcomes(batch)).toEqual(["landed", "landed", "check-failed", "landed", "landed", "landed"]);
  expect(batch.results[2]).toMatchObject({
    targetRed: false,
    checks: [{ output: expect.stringContaining("bad is broken") }],
  });
  // The tip twice, the target, three prefixes, the culprit again, and the rest.
  expect(noted(repo, "runs").length).toBeLessThanOrEqual(8);
  expect(landedTasks(repo)).toEqual(tasks.toSpliced(2, 1).map(({ id }) => id));
  expectOnlyCheckedMoves(repo);
});

test("arrivals during a check see their place and the check, and form the next batch", async () => {
  const repo = gatedRepo();
  const [a, ...later] = await adding(repo, "a", "b", "c");
  const landings = [await landHeld(repo, a)];
  for (const [index, { id }] of later.entries()) {
    const landing = repo.start(["land", id]);
    const place = `Place ${index + 2} of ${index + 2} in the queue for main, in the next batch. Running check: test`;
    await until(() => landing.stderr.includes(place));
    landings.push(landing);
  }
  expect((await repo.ambit("status")).queues).toMatchObject([{ batch: [a.id], check: "test", draining: true }]);
  repo.cue("go");
  for (const { done } of landings) expect(await done).toMatchObject({ code: 0 });
  expect(noted(repo, "runs")).toEqual([repo.tip("main~2^{tree}"), repo.tip("main^{tree}")]);
});

test("of two tasks that pass alone and fail together, the second is refused with the output", async () => {
  const repo = scratchRepo({
    "ambit.toml": "[checks]\ntest = 'for file in *.sh; do sh -e $file || exit; done'\n",
    "lib.sh": "greet() { :; }\n",
  });
  const rename = await change(repo, { "lib.sh": "welcome() { :; }\n" });
  const caller = await change(repo, { "caller.sh": ". ./lib.sh; greet\n" });
  expect(await repo.ambit("check", caller.id)).toMatchObject({ code: 0, checked: true });
  const { commit } = await land(repo, rename);
  const refused = await land(repo, caller);
  expect(refused).toMatchObject({ code: 22, targetRed: false, checks: [{ name: "test", status: "failed" }] });
  expect(refused.checks[0].output).toMatch(/greet.*not found/);
  expect(repo.tip()).toBe(commit);
  repo.write({ "caller.sh": ". ./lib.sh; welcome\n" }, caller.workspace);
  expect(await land(repo, caller)).toMatchObject({ code: 0 });
});

test("a check that fails once is retried, recorded as flaky, and blames nobody", async () => {
  const repo = scratchRepo({ "ambit.toml": `[checks]\ntest = 'echo >> $CUES/n; ! mkdir $CUES/failed'\n` });
  const batch = await land(repo, ...(await adding(repo, "a", "b")));
  expect(batch.code).toBe(0);
  expect(batch.results.map(statuses)).toEqual([{ test: "flaky" }, { test: "flaky" }]);
  expect((await repo.events("check.finished")).map(({ data }) => data.result.status)).toEqual(["failed", "flaky"]);
});

test.each(["release", "stop"])("after %s during the check, the others land on a tree without it", async (verb) => {
  const repo = gatedRepo();
  const [a, b, c] = await adding(repo, "a", "b", "c");
  const landing = await landHeld(repo, a, b, c);
  expect(await repo.ambit(verb, b.id)).toMatchObject({ code: 0 });
  repo.cue("go");
  expect(outcomes(await landing.done)).toEqual(["landed", "error", "landed"]);
  expect(filesOn(repo)).toEqual(["a", "ambit.toml", "c", "check"]);
  expect(repo.git("show", `refs/ambit/${b.id}/work:b`)).toBe("b");
  expectOnlyCheckedMoves(repo);
});

test("a conflict with a predecessor that never lands is no conflict", async () => {
  const repo = gatedRepo({ a: "old\n" });
  const tasks = [await change(repo, { a: "first\n", bad: "" }), await change(repo, { a: "second\n" })];
  expect(outcomes(await land(repo, ...tasks))).toEqual(["check-failed", "landed"]);
  expect(repo.read("a")).toBe("second\n");
});

test.each([
  ["separate hunks", "sed -i.x 's/^line 2$/two/' f; rm f.x", "f", { 2: "two", 19: "end" }, "100644"],
  ["a rename and an edit", "git mv f g", "g", { 19: "end" }, "100644"],
  ["a mode and an edit", "chmod +x f", "f", { 19: "end" }, "100755"],
])("%s compose, in either order", async (_, script, path, content, mode) => {
  for (const order of [(tasks) => tasks, (tasks) => tasks.reverse()]) {
    const repo = gatedRepo({ f: lines() });
    const tasks = [await scripted(repo, script), await scripted(repo, `printf '${lines({ 19: "end" })}' > f`)];
    expect(await land(repo, ...order(tasks))).toMatchObject({ code: 0 });
    expect(repo.read(path)).toBe(lines(content));
    expect(repo.git("ls-tree", "--format=%(objectmode) %(path)", "main", "f", "g")).toBe(`${mode} ${path}`);
    expect(repo.git("status", "--porcelain")).toBe("");
  }
});

test("identical changes compose, with no empty commit", async () => {
  const repo = gatedRepo();
  const tasks = await adding(repo, "a", "a", "a");
  expect(outcomes(await land(repo, tasks[0], tasks[1]))).toEqual(["landed", "landed"]);
  expect(await land(repo, tasks[2])).toMatchObject({ code: 0, message: expect.stringContaining("no commit") });
  expect(landedTasks(repo)).toEqual([tasks[0].id]);
});

test("an edit that a rename carries out of scope waits for the holder there, and then widens the claim", async () => {
  const repo = gatedRepo({ old: lines() });
  const task = await change(repo, { old: lines({ 3: "edited" }) });
  repo.sh("git mv old new; git commit -qm Rename");
  const holder = await repo.claim("Hold it", ["-w", "new"]);
  expect(await land(repo, task)).toMatchObject({ code: 10, blockers: [{ task: { id: holder.id }, path: "new" }] });
  expect(repo.read("new")).toBe(lines());
  await repo.ambit("release", holder.id);
  expect(await land(repo, task)).toMatchObject({ code: 0, task: { scope: [{ pattern: "old" }, { pattern: "new" }] } });
  expect(repo.read("new")).toBe(lines({ 3: "edited" }));
});

test("an edit that a rename carries to a protected path lands only when a person allows it", async () => {
  const repo = gatedRepo({ old: lines() }, 'protected_paths = ["new"]');
  const task = await change(repo, { old: lines({ 3: "edited" }) });
  repo.sh("git mv old new; git commit -qm Rename");
  expect(await land(repo, task)).toMatchObject({ code: 11, undeclared: ["new"] });
  expect(await repo.ambit("allow", task.id)).toMatchObject({ code: 0, outcome: "landed" });
  expect(repo.read("new")).toBe(lines({ 3: "edited" }));
});

test("a task's own .gitattributes does not decide its merge", async () => {
  const repo = gatedRepo({ f: "old\n" });
  const task = await change(repo, { f: "mine\n", ".gitattributes": "f merge=union\n" });
  await landChange(repo, { f: "theirs\n" });
  expect(await repo.start(["land"], { cwd: task.workspace }).done).toMatchObject({ code: 20 });
});
