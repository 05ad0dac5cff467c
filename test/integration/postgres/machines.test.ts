import { existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until, writeFiles } from "../../support/repo.js";
import { scratchTeam, sharedServer } from "./team.js";

const server = sharedServer();
const team = (files) => scratchTeam(server.postgres.url, files);

test("clones share claims however they spell the remote, and another repository does not", async () => {
  const { repo, remote, machine } = team();
  symlinkSync(remote, join(repo.sandbox, "alias"));
  const clones = [
    machine("one"),
    machine("two", { address: `file://${remote}/` }),
    machine("three", { address: join(repo.sandbox, "alias") }),
  ];
  const results = await Promise.all(clones.map((clone) => clone.ambit("claim", "Edit a", "-w", "a.txt")));
  expect(results.map(({ code }) => code).sort()).toEqual([0, 10, 10]);
  const { USER, AMBIT_MACHINE } = clones[results.findIndex(({ code }) => code === 0)].env;
  expect(results.find(({ code }) => code === 10).message).toContain(`${USER} on ${AMBIT_MACHINE}`);
  expect((await team().machine("one").ambit("claim", "Edit a", "-w", "a.txt")).outcome).toBe("granted");
});

test("a waiter starts from what landed elsewhere, and both branches follow", async () => {
  const { machine, onRemote, proposals } = team();
  const [one, two] = [machine("one"), machine("two")];
  const first = await one.claim("First", ["-w", "a.txt"], { "a.txt": "a\nfirst\n" });
  const waiter = two.run("Second", ["-w", "a.txt", "--wait"], "echo second >> a.txt");
  await one.taskIn("waiting");
  expect((await one.ambit("land", first.id)).outcome).toBe("landed");
  expect((await waiter.done).outcome).toBe("landed");
  expect(onRemote("show", "main:a.txt")).toBe("a\nfirst\nsecond");
  expect(two.git("rev-parse", "main")).toBe(onRemote("rev-parse", "main"));
  expect(proposals()).toBe("");
  expect((await two.ambit("diff", first.id)).diff).toContain("+first");
  expect((await one.ambit("why", "a.txt:3")).task.intent).toBe("Second");
  expect((await one.ambit("doctor")).outcome).toBe("ok");
});

test("another machine reviews, trims, lands and undoes a proposal, and refuses what needs the workspace", async () => {
  const { machine, onRemote, proposals } = team();
  const [one, two] = [machine("one"), machine("two")];
  const { id, workspace } = await one.claim("Edit a", ["-w", "a.txt"], { "a.txt": "new\n", "b.txt": "stray\n" });
  for (const args of [
    ["land"],
    ["diff"],
    ["check"],
    ["resume"],
    ["narrow", "a.txt"],
    ["widen", "-w", "c", "--why", "x"],
  ]) {
    const { error } = await two.ambit(args[0], id, ...args.slice(1));
    expect(error).toMatchObject({ code: "other-machine", message: expect.stringContaining("on one-box") });
    expect(error.hints[0]).toContain(`ambit ${args[0]} ${id}`);
  }
  expect((await one.ambit("land", id)).outcome).toBe("scope-violation");
  expect((await two.ambit("diff", id)).undeclared).toEqual(["b.txt"]);
  expect((await two.ambit("trim", id)).outcome).toBe("landed");
  expect([onRemote("show", "main:a.txt"), onRemote("show", "main:b.txt")]).toEqual(["new", "b"]);

  expect((await two.ambit("gc")).outcome).toBe("ok");
  expect(existsSync(workspace)).toBe(true);
  expect((await machine("three").ambit("undo", id)).outcome).toBe("landed");
  expect((await one.ambit("gc")).removed).toContain(workspace);
  expect(proposals()).toBe("");
  expect(one.git("show", `refs/ambit/${id}/work:b.txt`)).toBe("stray");
  expect(onRemote("show", "main:a.txt")).toBe("a");
});

test("a proposal of which a killed fetch left only the commit is fetched again", async () => {
  const { repo, machine, onRemote, remote } = team();
  const [one, two] = [machine("one"), machine("two")];
  const { task } = await one.run("Edit a", ["-w", "a.txt", "--land", "review"], "echo new > a.txt").done;
  const commit = onRemote("for-each-ref", "--format=%(objectname)", "refs/ambit/proposals");
  const copy = `git -C '${remote}' cat-file commit ${commit} | git hash-object -t commit -w --stdin`;
  expect(repo.sh(copy, two.root)).toBe(commit);
  expect((await two.ambit("land", task.id)).outcome).toBe("landed");
  expect(onRemote("show", "main:a.txt")).toBe("new");
});

test("a worker on one machine resolves another's conflict, but leaves its local branches alone", async () => {
  const { repo, machine, onRemote } = team({ "a.txt": "a\n", "ambit.toml": '[checks]\ntest = "true"\n' });
  const [one, two, three] = [machine("one"), machine("two"), machine("three")];
  const first = await two.claim("First", ["-s", "a.txt"], { "a.txt": "a\nfirst\n" });
  const agent = one.run("Second", ["-s", "a.txt"], 'touch "$CUES/began"; await-cue go; echo second >> a.txt');
  await repo.awaitCue("began");
  await two.ambit("land", first.id);
  repo.cue("go");
  const { outcome, task } = await agent.done;
  expect(outcome).toBe("conflict");
  expect((await three.ambit("land", task.id)).message).toContain("on one-box");

  one.git("switch", "-qc", "topic");
  writeFiles(one.root, { "a.txt": "topic\n" });
  one.git("commit", "-qam", "Topic");
  one.git("fetch", "-q");
  expect((await one.ambit("resolve", "--branch", "topic", "--base", "origin/main")).error.code).toBe("no-agent");

  const { results } = await three.ambit("worker", "--once", "--", "sh", "-c", "printf 'a\\nfirst\\nsecond\\n' > a.txt");
  expect(results.map((result) => [result.outcome, result.task.id])).toEqual([["landed", task.id]]);
  expect(onRemote("show", "main:a.txt")).toBe("a\nfirst\nsecond");
  expect((await one.ambit("gc")).outcome).toBe("ok");
});

test("only a task's own machine recovers it, though two have one name; a stop from elsewhere ends its agent", async () => {
  const { repo, machine } = team();
  const [one, two] = [machine("one", { name: "box" }), machine("two", { name: "box" })];
  const script = (name) => `echo work > ${name}.txt; echo $$ > "$CUES/pid"; touch "$CUES/${name}"; await-cue never`;
  const killed = one.run("Killed", ["-w", "a.txt"], script("a"));
  await repo.awaitCue("a");
  killed.child.kill("SIGKILL");
  process.kill(-Number(repo.read("pid", repo.cues)), "SIGKILL");
  await killed.done;
  const { id, claim } = await two.taskIn("working");
  expect(claim).toBe("live");
  await until(async () => (await one.ambit("show", id)).task.claim === "lapsed");
  expect(one.git("show", `refs/ambit/${id}/work:a.txt`)).toBe("work");

  const stopped = one.run("Stopped", ["-w", "b.txt", "--lease", "8s"], script("b"));
  await repo.awaitCue("b");
  const other = (await two.ambit("status")).tasks.find(({ intent }) => intent === "Stopped");
  expect((await two.ambit("stop", other.id)).message).toContain("in another clone on box");
  expect((await stopped.done).message).toContain("was stopped");
  expect(one.git("show", `refs/ambit/${other.id}/work:b.txt`)).toBe("work");
});

test("a push that stalls on one machine cannot arrive after another has given its move up", async () => {
  const { repo, machine, onRemote } = team();
  const [one, two] = [machine("one"), machine("two")];
  const hook = `#!/bin/sh\ngrep -q refs/heads/main || exit 0\ntouch "$CUES/pushing"; await-cue push\n`;
  writeFiles(one.root, { ".git/hooks/pre-push": hook });
  const before = onRemote("rev-parse", "main");
  const { id } = await one.claim("Edit a", ["-w", "a.txt"], { "a.txt": "new\n" });
  const landing = one.start(["land", id]);
  await repo.awaitCue("pushing");
  landing.child.kill("SIGSTOP");
  expect((await two.ambit("release", id)).outcome).toBe("ok");
  repo.cue("push");
  landing.child.kill("SIGCONT");
  expect((await landing.done).error.code).toBe("released");
  expect(onRemote("rev-parse", "main")).toBe(before);
});

test("when a machine dies in the middle of a move, another settles it, and the first mends its own checkout", async () => {
  const { repo, machine, onRemote } = team({
    "a.txt": "a\n",
    "z.slow": "z\n",
    ".gitattributes": "*.slow filter=slow\n",
  });
  const [one, two] = [machine("one"), machine("two")];
  const { id } = await one.claim("Edit", ["-w", "a.txt", "-w", "z.slow"], { "a.txt": "new\n", "z.slow": "new\n" });
  const stall = `if [ "$PWD" = '${one.root}' ] && [ ! -e "$CUES/writing" ]; then touch "$CUES/writing"; await-cue never; fi; cat`;
  one.git("config", "filter.slow.smudge", stall);
  const landing = one.start(["land", id]);
  await repo.awaitCue("writing");
  landing.child.kill("SIGKILL");
  await landing.done;
  for (const { pid } of (await two.events("move.started")).find(({ data }) => data.local).data.processes)
    repo.sh(`kill -KILL -${pid} || true`);
  await two.taskIn("landed");
  expect(onRemote("show", "main:a.txt")).toBe("new");
  expect(repo.read("a.txt", one.root)).toBe("new\n");

  await one.ambit("status");
  expect(one.git("status", "--porcelain")).toBe("");
  one.git("pull", "-q");
  expect(repo.read("z.slow", one.root)).toBe("new\n");
});

test("a machine that drains lands the others' proposals, and their branches catch up", async () => {
  const { repo, machine, onRemote } = team({
    "ambit.toml": `[checks]\ntest = 'touch "$CUES/checking"; await-cue pass'\n`,
  });
  const [one, two] = [machine("one"), machine("two")];
  const tasks = [
    await one.claim("A", ["-w", "a.txt"], { "a.txt": "a\n" }),
    await two.claim("B", ["-w", "b.txt"], { "b.txt": "b\n" }),
  ];
  const first = one.start(["land", tasks[0].id]);
  await repo.awaitCue("checking");
  const second = two.start(["land", tasks[1].id]);
  await until(async () => (await one.ambit("status")).queues[0].tasks.length === 2);
  second.child.kill("SIGSTOP");
  repo.cue("pass");
  await first.done;
  expect((await one.ambit("land", tasks[1].id)).outcome).toBe("landed");
  second.child.kill("SIGCONT");
  expect((await second.done).outcome).toBe("landed");
  expect(onRemote("ls-tree", "--name-only", "main")).toBe("a.txt\nambit.toml\nb.txt");
  expect(two.git("rev-parse", "main")).toBe(onRemote("rev-parse", "main"));
});

test("the queue goes by the target's ambit.toml, however old or edited the draining checkout is", async () => {
  const { machine, onRemote } = team({ "a.txt": "a\n", "ambit.toml": '[checks]\nlint = "true"\n' });
  const [one, stale, edited] = [machine("one"), machine("stale"), machine("edited")];
  const config = '[checks.test]\ncommand = "! grep BROKEN api/b.txt"\npaths = ["api"]\n';
  writeFiles(one.root, { "api/b.txt": "b\n", "ambit.toml": config });
  one.git("add", "-A");
  one.git("commit", "-qm", "Test the API");
  one.git("push", "-q");
  edited.git("pull", "-q");
  writeFiles(edited.root, { "ambit.toml": "[checks]\n" });
  const { task } = await one.run("Break", ["-w", "api", "--land", "review"], "echo BROKEN > api/b.txt").done;
  for (const clone of [stale, edited, one]) {
    const { outcome, notes = [] } = await clone.ambit("land", task.id);
    expect([outcome, notes.some((note) => note.includes("yours differs"))]).toEqual(["check-failed", clone !== one]);
  }
  expect(onRemote("show", "main:api/b.txt")).toBe("b");
});

test("a waiter's place lasts under a minute unless it is renewed, and its claim gets the whole lease", async () => {
  const { machine } = team();
  const [one, two] = [machine("one"), machine("two")];
  const holder = await one.claim("First", ["-w", "a.txt"]);
  const waiter = two.start(["claim", "Second", "-w", "a.txt", "--wait"]);
  const left = ({ leaseExpiresAt }) => Date.parse(leaseExpiresAt) - Date.now();
  const first = await one.taskIn("waiting");
  const renewed = await until(async () => {
    const task = await one.taskIn("waiting");
    return Date.parse(task.leaseExpiresAt) > Date.parse(first.leaseExpiresAt) + 5000 && task;
  });
  expect(Math.max(left(first), left(renewed))).toBeLessThan(60_000);
  await one.ambit("release", holder.id);
  expect(left((await waiter.done).task)).toBeGreaterThan(20 * 60_000);
});

test("a machine whose clock is an hour ahead takes nobody's claim", async () => {
  const { repo, machine } = team();
  repo.write({ "ahead.cjs": "const now = Date.now; Date.now = () => now() + 3_600_000;" }, repo.sandbox);
  const ahead = machine("two", { env: { NODE_OPTIONS: `--require ${repo.sandbox}/ahead.cjs` } });
  await machine("one").claim("Edit a", ["-w", "a.txt"]);
  expect((await ahead.ambit("claim", "Edit a", "-w", "a.txt")).outcome).toBe("not-granted");
  const { leaseExpiresAt } = await ahead.claim("Edit b", ["-w", "b.txt"]);
  expect(Date.parse(leaseExpiresAt)).toBeLessThan(Date.now() + 31 * 60_000);
});

test("agents, checks and hooks never see the password, and an agent can still widen and land", async () => {
  const { password, url } = server.postgres;
  const { repo, machine } = team({
    "ambit.toml": `setup = 'env > "$CUES/setup"'\n[checks]\ntest = 'env > "$CUES/check"'\n`,
  });
  const one = machine("one", { env: { PGPASSWORD: password } });
  writeFiles(one.root, { ".git/hooks/pre-push": '#!/bin/sh\nenv > "$CUES/hook"\n' });
  const script = 'env > "$CUES/agent"; ambit widen -w b.txt --why more; echo b > b.txt; ambit land';
  expect((await one.run("Edit", ["-w", "a.txt"], script).done).outcome).toBe("landed");
  for (const name of ["agent", "setup", "check", "hook"]) expect(repo.read(name, repo.cues)).not.toContain(password);

  const stores = [
    url,
    url.replace(password, `${password}x`),
    url.replace(password, `${password}/#`),
    url.replace(password, `1234?ab=${password}`),
    `${url}x`,
    `x${url}`,
  ];
  const results = await Promise.all(
    stores.map((AMBIT_STORE) => one.start(["doctor"], { env: { AMBIT_STORE, AMBIT_DEBUG: "1" } }).done),
  );
  expect(results[3].error.message).toBe("AMBIT_STORE is not a PostgreSQL URL.");
  expect(results.map(({ error }) => error?.code)).toEqual([
    undefined,
    "bad-store",
    "bad-store",
    "bad-store",
    "bad-store",
    "bad-store",
  ]);
  for (const { stdout, stderr } of results) expect(stdout + stderr).not.toContain(password);
  const env = { AMBIT_STORE: url.replace(`:${password}`, ""), PGPASSWORD: "" };
  for (const { error } of [results[1], await one.start(["status"], { env }).done])
    expect(error).toMatchObject({ code: "bad-store", hints: [expect.stringContaining("PGPASSWORD")] });
  expect(repo.sh(`grep -rlF ${password} machines || true`, repo.sandbox)).toBe("");

  expect((await one.start(["status"], { env: { AMBIT_STORE: "" } }).done).error.code).toBe("no-store");
  expect(existsSync(join(one.root, ".git/ambit/store.sqlite"))).toBe(false);
});

test("move-store takes a history along whole, once, and its open tasks go on", async () => {
  const { machine, onRemote } = team();
  const [one, two] = [machine("one"), machine("two")];
  const alone = (clone, ...args) => clone.start(args, { env: { AMBIT_STORE: "" } }).done;
  await alone(one, "run", "Landed", "-w", "b.txt", "--", "sh", "-c", "echo landed > b.txt");
  const { task } = await alone(
    one,
    "run",
    "Open",
    "-w",
    "a.txt",
    "--land",
    "review",
    "--",
    "sh",
    "-c",
    "echo open > a.txt",
  );
  const { events } = await alone(one, "log");
  expect((await one.ambit("status")).error.code).toBe("history-here");

  expect(await one.ambit("move-store")).toMatchObject({
    events: events.length,
    notes: [expect.stringContaining("git push")],
  });
  expect((await one.ambit("move-store")).outcome).toBe("ok");
  const moved = (await one.ambit("log")).events;
  expect(moved.slice(0, events.length)).toEqual(events);
  expect(moved.slice(events.length).map(({ type, subject }) => [type, subject])).toEqual([["task.adopted", task.id]]);
  expect((await one.ambit("doctor")).outcome).toBe("ok");

  await alone(two, "claim", "Another history", "-w", "c.txt");
  expect((await two.ambit("move-store")).error.code).toBe("has-history");
  expect((await alone(two, "release", (await alone(two, "status")).tasks[0].id)).outcome).toBe("ok");
  expect((await two.ambit("claim", "Edit a", "-w", "a.txt")).message).toContain("on one-box");
  expect((await two.ambit("land", task.id)).outcome).toBe("landed");
  expect(onRemote("show", "main:a.txt")).toBe("open");

  rmSync(join(one.root, ".git/ambit/team.json"));
  expect((await alone(one, "claim", "Late", "-w", "d.txt")).error.code).toBe("store-moved");
});

test("a database from a newer Ambit is refused untouched", async () => {
  const { postgres } = server;
  const url = await postgres.database();
  const one = scratchTeam(url).machine("one");
  await one.claim("Edit a", ["-w", "a.txt"]);
  await postgres.query("update ambit.format set version = 99", url);
  const state = () => postgres.query("select (select count(*) from ambit.events), version from ambit.format", url);
  const before = await state();
  for (const args of [["claim", "Edit b", "-w", "b.txt"], ["move-store"]])
    expect((await one.ambit(...args)).error.code).toBe("newer-store");
  expect(await state()).toEqual(before);
});

test("an intent can be handed over to a task that works in another clone", async () => {
  const { machine } = team();
  const [one, two] = [machine("one"), machine("two")];
  const holder = await one.claim("Edit a", ["-w", "a.txt"], { "b.txt": "stray\n" });
  const handed = await two.ambit("claim", "Edit both", "-w", "a.txt", "-w", "b.txt", "--hand-over");
  expect(handed).toMatchObject({ code: 0, task: { id: holder.id, scope: holder.scope } });
  expect((await one.ambit("show", holder.id)).handedOver).toMatchObject([{ intent: "Edit both" }]);
  expect(await one.ambit("land", holder.id)).toMatchObject({ undeclared: ["b.txt"] });
});
