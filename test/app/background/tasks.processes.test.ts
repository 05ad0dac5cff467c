import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { maxUnderWay } from "../../../src/app/tasks/supervision/jobs.js";
import { until } from "../../support/repo.js";
import { backgroundRepo } from "./support.js";

/** An agent that records how many agents were running beside it. */
const counted = (name) =>
  `mkdir -p "$CUES/now"; touch "$CUES/now/${name}" "$CUES/began-${name}"; ls "$CUES/now" | wc -l >> "$CUES/counts"
   await-cue go; echo ${name} > ${name}.txt; rm "$CUES/now/${name}"`;
const begun = (repo) => readdirSync(repo.cues).filter((name) => name.startsWith("began-")).length;
const mostAtOnce = (repo) => Math.max(...repo.read("counts", repo.cues).trim().split("\n").map(Number));

test("at most `jobs` agents run, under one supervisor, also when all are started at the same moment", async () => {
  const repo = backgroundRepo("jobs = 2");
  const names = ["uno", "dos", "tres", "quatro", "cinco"];
  await Promise.all(names.map((name) => repo.begin(name, ["-w", `${name}.txt`], counted(name))));
  await until(() => begun(repo) === 2);
  const phases = (await repo.ambit("status")).tasks.map(({ phase }) => phase).sort();
  expect(phases).toEqual(["waiting", "waiting", "waiting", "working", "working"]);
  repo.cue("go");
  expect(await repo.ambit("wait", ...names)).toMatchObject({ code: 0, outcome: "landed" });
  expect(mostAtOnce(repo)).toBe(2);
  expect(await repo.events("supervisor.started")).toHaveLength(1);
  expect(await repo.events("environment.lost")).toEqual([]);
});

test("status says that a task waits for a job only while none is free", async () => {
  const repo = backgroundRepo("jobs = 1");
  const shown = async () => (await repo.ambit("status")).tasks.find(({ name }) => name === "next");
  await repo.begin("first", ["-w", "a.txt"], 'touch "$CUES/began"; await-cue go; echo b >> a.txt');
  await repo.awaitCue("began");
  await repo.begin("next", ["-w", "b.txt"], "touch b.txt");
  expect((await shown()).waitsFor).toEqual([{ kind: "job" }]);

  // A suspended supervisor cannot use the new job. It may be suspended in a transaction, which `status` does not need.
  const pid = await repo.supervisor();
  process.kill(pid, "SIGSTOP");
  repo.write({ "ambit.toml": "jobs = 2" });
  const next = await shown().finally(() => process.kill(pid, "SIGCONT"));
  expect(next.activity.text).toBe("starting");
  expect(next.waitsFor).toBeUndefined();
  repo.cue("go");
  expect(await repo.ambit("wait", "first", "next")).toMatchObject({ code: 0 });
});

test("`run --detach` is refused like `run`, unless it asks to wait", async () => {
  const repo = backgroundRepo();
  const holder = await repo.claim("Hold", ["-w", "a.txt"]);
  const refused = await repo.run("Edit", ["-w", "a.txt", "--detach"], "echo b >> a.txt").done;
  expect(refused).toMatchObject({ code: 10, outcome: "not-granted" });
  const { task } = await repo.paste(refused.options.find(({ name }) => name === "wait").command).done;
  expect(task.phase).toBe("waiting");
  await repo.ambit("release", holder.id);
  await repo.reaches(task.id, "landed");
});

test("`wait` gives the outcome that `run` would have given", async () => {
  const repo = backgroundRepo();
  await repo.begin("idle", ["-w", "b.txt"], "true");
  await repo.begin("crash", ["-w", "c.txt"], "exit 7");
  await repo.begin("stray", ["-w", "d.txt"], "touch d.txt other.txt");
  await repo.begin("red", ["-w", "e.txt"], "echo BAD > e.txt");
  await repo.begin("read", ["-w", "f.txt", "--land", "review"], "touch f.txt");
  const all = await repo.ambit("wait", "idle", "crash", "stray", "red", "read");
  expect(all.code).toBe(3);
  const outcomes = ["unchanged", "agent-failed", "scope-violation", "check-failed", "proposed"];
  expect(all.results.map(({ outcome }) => outcome)).toEqual(outcomes);
  expect(await repo.ambit("wait", "crash")).toMatchObject({ code: 13, exitCode: 7 });
  expect((await repo.ambit("wait")).results).toHaveLength(4);
});

test("`wait --any` returns with the first task, and `wait` does not wait behind a task that needs its user", async () => {
  const repo = backgroundRepo();
  await repo.begin("slow", ["-w", "b.txt"], "await-cue go; touch b.txt");
  await repo.begin("read", ["-w", "a.txt", "--land", "review"], "echo 1 >> a.txt");
  await repo.ambit("run", "behind", "-w", "a.txt", "--detach", "--wait", "--", "sh", "-c", "echo 2 >> a.txt");
  expect(await repo.ambit("wait", "slow", "read", "--any")).toMatchObject({ code: 0, task: { name: "read" } });
  repo.cue("go");
  const all = await repo.ambit("wait", "slow", "read", "behind");
  expect(all.results.map(({ outcome }) => outcome)).toEqual(["landed", "proposed", "not-granted"]);
  await repo.ambit("land", "read");
  expect(await repo.ambit("wait", "behind")).toMatchObject({ code: 0, outcome: "landed" });
  expect(repo.read("a.txt")).toBe("a\n1\n2\n");
});

test("however many proposals wait for their check and review, the next task starts", async () => {
  const repo = backgroundRepo("", { "ambit.toml": 'jobs = 1\n[checks]\nslow = "await-cue go"\n' });
  const names = Array.from({ length: maxUnderWay(1) + 1 }, (_, index) => `read${index}`);
  for (const name of names) await repo.begin(name, ["-w", name, "--land", "review"], `touch ${name}`);
  await repo.reaches(names.at(-1), "proposed");
  expect(await repo.events("proposal.checked")).toEqual([]);
  expect((await repo.ambit("release", ...names)).code).toBe(0);
});

test("a task that is stopped after its earlier task has failed is reported as stopped", async () => {
  const repo = backgroundRepo();
  await repo.begin("first", ["-w", "a.txt"], "await-cue go; echo 1 >> a.txt; exit 1");
  await repo.begin("second", ["-w", "b.txt", "--after", "first"], "touch b.txt");
  repo.cue("go");
  expect((await repo.ambit("wait", "second")).error.code).toBe("dependency-failed");
  await repo.ambit("stop", "second");
  expect(JSON.stringify(await repo.ambit("wait", "second"))).not.toContain("starts by itself once");
});

test("a failed set-up leaves the task for a person, frees its paths, and is tried again by `resume`", async () => {
  const repo = backgroundRepo(`setup = 'test -e "$CUES/mended"'`);
  await repo.begin("edit", ["-w", "a.txt"], "echo b >> a.txt");
  expect(await repo.ambit("wait", "edit")).toMatchObject({ code: 2, task: { claim: "lapsed" } });
  repo.cue("mended");
  expect(await repo.ambit("resume", "edit")).toMatchObject({ code: 0, outcome: "landed" });
});

test("a review that fails when it is landed is repaired with no further command, and waits for review again", async () => {
  const check = `later = '! { test -e "$CUES/strict" && grep -q draft b.txt; }'`;
  const repo = backgroundRepo("", { "ambit.toml": `repair_turns = 1\n[checks]\n${check}\n` });
  await repo.begin(
    "edit",
    ["-w", "b.txt", "--land", "review"],
    "if [ -e b.txt ]; then echo final; else echo draft; fi > c; mv c b.txt",
  );
  await repo.ambit("wait", "edit");
  repo.cue("strict");
  const tip = repo.commit({ "other.txt": "x\n" });
  expect(await repo.ambit("land", "edit")).toMatchObject({ code: 22 });
  await until(async () => (await repo.events("turn.ended")).length === 2);
  expect(await repo.ambit("wait", "edit")).toMatchObject({ outcome: "proposed" });
  expect(repo.tip()).toBe(tip);
});

test("an answer lets a task go on in the background", async () => {
  const repo = backgroundRepo();
  await repo.begin("ask", ["-w", "b.txt"], 'grep -o blue "$AMBIT_PROMPT_FILE" > b.txt || ambit ask "Which colour?"');
  expect(await repo.ambit("wait", "ask")).toMatchObject({ code: 24 });
  expect(await repo.ambit("resume", "ask", "blue", "--detach")).toMatchObject({ code: 0, outcome: "started" });
  await repo.reaches("ask", "landed");
  expect(repo.read("b.txt")).toBe("blue\n");
});

test("a task lands by itself once the user's edit is out of its way", async () => {
  const repo = backgroundRepo();
  repo.write({ "a.txt": "mine\n" });
  await repo.begin("edit", ["-w", "a.txt"], "echo b >> a.txt");
  expect(await repo.ambit("wait", "edit")).toMatchObject({ code: 23, paths: ["a.txt"] });
  expect(repo.read("a.txt")).toBe("mine\n");
  repo.git("checkout", "a.txt");
  await repo.reaches("edit", "landed");
});

test("a task lands by itself once the user has mended a red target, unless it was stopped", async () => {
  const repo = backgroundRepo("", { "red.txt": "BAD\n" });
  await repo.begin("edit", ["-w", "a.txt"], "echo b >> a.txt");
  await repo.begin("halted", ["-w", "b.txt"], "touch b.txt");
  const { results } = await repo.ambit("wait", "edit", "halted");
  expect(results.map(({ targetRed }) => targetRed)).toEqual([true, true]);
  await repo.ambit("stop", "halted");
  repo.commit({ "red.txt": "good\n" });
  await repo.reaches("edit", "landed");
  expect(await repo.ambit("wait", "halted")).toMatchObject({ task: { phase: "proposed" } });
});

test("a task that met a half-written ambit.toml lands by itself once the file is valid", async () => {
  const repo = backgroundRepo();
  await repo.begin("edit", ["-w", "a.txt"], "await-cue go; echo b >> a.txt");
  repo.write({ "ambit.toml": "jobs = [" });
  repo.cue("go");
  expect(await repo.ambit("wait", "edit")).toMatchObject({ code: 2, error: { code: "bad-config" } });
  repo.git("checkout", "ambit.toml");
  await repo.reaches("edit", "landed");
});

test("a stopped waiter leaves the queue and does not start, until it is resumed", async () => {
  const repo = backgroundRepo();
  const holder = await repo.claim("Hold", ["-w", "a.txt"]);
  await repo.begin("first", ["-w", "a.txt"], "echo 1 >> a.txt");
  await repo.begin("second", ["-w", "a.txt"], "echo 2 >> a.txt");
  expect(await repo.ambit("stop", "first")).toMatchObject({ outcome: "ok" });
  await repo.ambit("release", holder.id);
  await repo.reaches("second", "landed");
  expect(await repo.ambit("resume", "first")).toMatchObject({ outcome: "landed" });
  expect(repo.read("a.txt")).toBe("a\n2\n1\n");
});

test("a task starts on the work of its `--after`, and holds no path until then", async () => {
  const repo = backgroundRepo();
  await repo.begin("base", ["-w", "b.txt"], "await-cue go; echo b > b.txt");
  await repo.begin("next", ["-w", "a.txt", "--after", "base"], "cat b.txt >> a.txt");
  const inShell = repo.run("Last", ["-w", "c.txt", "--after", "next", "--name", "last"], "cp a.txt c.txt");
  expect(await repo.run("Other", ["-w", "a.txt"], "echo other >> a.txt").done).toMatchObject({ outcome: "landed" });
  repo.cue("go");
  expect(await inShell.done).toMatchObject({ outcome: "landed" });
  expect(repo.read("c.txt")).toBe("a\nother\nb\n");
});

test("a task whose `--after` fails does not start, says why, and starts once that has landed after all", async () => {
  const repo = backgroundRepo();
  await repo.begin("base", ["-w", "b.txt"], 'test -e "$CUES/mended"; touch b.txt');
  await repo.begin("next", ["-w", "c.txt", "--after", "base"], 'touch "$CUES/ran"; cp b.txt c.txt');
  const { code, error } = await repo.ambit("wait", "next");
  expect({ code, error }).toMatchObject({ code: 2, error: { code: "dependency-failed" } });
  expect(error.message).toContain("exited with status 1");
  const inShell = await repo.run("Other", ["-w", "d.txt", "--after", "base"], 'touch "$CUES/ran"').done;
  expect(inShell).toMatchObject({ error: { code: "dependency-failed" }, task: { phase: "released" } });
  expect(repo.hasCue("ran")).toBe(false);
  repo.cue("mended");
  await repo.ambit("resume", "base");
  await repo.reaches("next", "landed");
});

test("a task whose failed `--after` is then released stops promising to start, also when it is told something", async () => {
  const repo = backgroundRepo();
  await repo.begin("base", ["-w", "b.txt"], "false");
  await repo.begin("next", ["-w", "c.txt", "--after", "base"], "touch c.txt");
  expect(JSON.stringify(await repo.ambit("wait", "next"))).toContain("It starts by itself");
  await repo.ambit("release", "base");
  const after = await repo.ambit("wait", "next");
  expect(after.error.message).toContain("was released");
  expect(JSON.stringify(after)).not.toContain("It starts by itself");
  expect((await repo.ambit("tell", "next", "Hello")).message).toContain("hears this in its first turn");
});

test("a detached plan keeps its order and its own limit, and a second run adds no task", async () => {
  const repo = backgroundRepo();
  const task = (name, more = {}) => ({ name, intent: name, write: [`${name}.txt`], command: counted(name), ...more });
  const last = task("last", { after: ["uno", "dos"], command: "cat uno.txt dos.txt > last.txt" });
  repo.write({ "plan.json": JSON.stringify({ tasks: [last, task("uno"), task("dos")] }) }, repo.cues);
  const plan = ["plan", `${repo.cues}/plan.json`, "--detach", "--jobs", "1"];
  const first = await repo.ambit(...plan);
  expect(first).toMatchObject({ code: 0, outcome: "started", results: [{ name: "last" }, {}, {}] });
  const ids = first.results.map(({ task }) => task.id);
  expect((await repo.ambit(...plan)).results.map(({ task }) => task.id)).toEqual(ids);
  await until(() => begun(repo) === 1);
  repo.cue("go");
  expect(await repo.ambit("wait", ...ids)).toMatchObject({ code: 0, outcome: "landed" });
  expect(repo.read("last.txt")).toBe("uno\ndos\n");
  expect(mostAtOnce(repo)).toBe(1);
  expect(await repo.ambit(...plan)).toMatchObject({ code: 0, outcome: "ok" });
});

test("a task that an agent starts is the agent's, and does not get its task's variables", async () => {
  const repo = backgroundRepo();
  const child = `ambit start child --name child -w b.txt -- sh -c 'echo $AMBIT_TASK > b.txt'`;
  const { task } = await repo.run("Parent", ["-w", "a.txt"], `${child}; echo b >> a.txt`).done;
  const landed = await repo.ambit("wait", "child");
  expect(landed.task.holder).toContain(`the agent of ${task.id}`);
  expect(repo.read("b.txt")).toBe(`${landed.task.id}\n`);
});

test("an agent does not wait for a task that needs the agent's own paths", async () => {
  const repo = backgroundRepo();
  const child = `ambit start child --name child -w a.txt -- sh -c 'echo child >> a.txt'`;
  await repo.run("Parent", ["-w", "a.txt"], `${child}; ambit wait child || echo "exit $?" >> a.txt`).done;
  expect(await repo.ambit("wait", "child")).toMatchObject({ outcome: "landed" });
  expect(repo.read("a.txt")).toBe("a\nexit 10\nchild\n");
});

test("an agent does not wait for a task that needs the agent's own job", async () => {
  const repo = backgroundRepo("jobs = 1");
  const script = `ambit start child --name child -w b.txt -- touch b.txt
    ambit wait child 2> "$CUES/said" || echo b >> a.txt`;
  await repo.begin("parent", ["-w", "a.txt"], script);
  expect(await repo.ambit("wait", "parent")).toMatchObject({ outcome: "landed" });
  expect(repo.read("said", repo.cues)).toContain("needs a free job");
  expect(await repo.ambit("wait", "child")).toMatchObject({ outcome: "landed" });
});

test("a task that is stopped while it waits for a job to repair its work stops at once, and frees no job", async () => {
  const repo = backgroundRepo("jobs = 1\nrepair_turns = 1");
  const script = "if grep -q BAD a.txt; then echo good > a.txt; else await-cue first; echo BAD > a.txt; fi";
  await repo.begin("mend", ["-w", "a.txt"], script);
  await repo.begin("long", ["-w", "b.txt"], "await-cue go; touch b.txt");
  repo.cue("first");
  const waitsForJob = async () =>
    (await repo.ambit("status")).tasks.some(({ name, waitsFor }) => name === "mend" && waitsFor?.[0].kind === "job");
  await until(async () => (await repo.events("repair.started")).length > 0 && (await waitsForJob()));
  await repo.ambit("stop", "mend");
  await repo.ambit("wait", "mend");
  expect(await repo.ambit("resume", "mend", "--detach")).toMatchObject({ outcome: "started" });
  await until(waitsForJob);
  expect(await repo.events("turn.started")).toHaveLength(2);
  repo.cue("go");
  expect(await repo.ambit("wait", "mend", "long")).toMatchObject({ outcome: "landed" });
});
