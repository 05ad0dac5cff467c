import { expect, test } from "vitest";
import { commandOf, until } from "../../support/repo.js";
import { lines, stackRepo } from "./support.js";

const replace = (from, to) => `sed 's/^${from}$/${to}/' f.txt > "$CUES/$$"; cat "$CUES/$$" > f.txt`;
const wish = (path, name = "reply") => `ambit --json widen -w ${path} --why Needed --wait > "$CUES/${name}" || true`;
const reply = (repo, name = "reply") => JSON.parse(repo.read(name, repo.cues));
const isWaiting = (repo, name) => until(async () => /^needs .* waits for/.test((await repo.task(name)).state));
const widen = (repo, name, path, ...flags) => repo.start(["widen", name, "-w", path, "--why", "Needed", ...flags]);
const hold = (repo, name, path, ...flags) =>
  repo.claim(name, ["--name", name, "-w", path, "--land", "review", ...flags]);

/** The task `a` holds f.txt by hand. The agent of `b` has written b.txt, and waits for f.txt. */
async function waitingAgent(config, ...laterTurns) {
  const repo = stackRepo(config);
  const a = await hold(repo, "a", "f.txt");
  repo.edit(a, "one", "A");
  const first = `echo half > b.txt; ${wish("f.txt")}; ambit --json land > "$CUES/landing" || true`;
  await repo.withAgent("start", "b", ["-w", "b.txt"], first, ...laterTurns);
  await isWaiting(repo, "b");
  return { repo, a };
}

test("an agent that waits for a held file holds no job, survives a kill, and goes on on top of the holder's work", async () => {
  const { repo, a } = await waitingAgent("jobs = 1", replace("A", "A B"));
  expect(reply(repo)).toMatchObject({ outcome: "not-granted", waits: true, blockers: [{ task: { id: a.id } }] });
  expect(reply(repo, "landing").error.code).toBe("task-busy");
  const b = await repo.task("b");
  expect([b.phase, b.state, repo.saved(b.id, "b.txt")]).toEqual(["working", expect.stringContaining(a.id), "half"]);
  expect((await repo.ambit("land", "b")).error.code).toBe("task-busy");
  await repo.begin("other", ["-w", "a.txt"], "echo other > a.txt");
  expect((await repo.ambit("wait", "other")).outcome).toBe("landed");

  await repo.killSupervisor();
  await repo.ambit("propose", "a");
  expect(await repo.ambit("wait", "b")).toMatchObject({ outcome: "queued", task: { parents: [a.id] } });
  expect(repo.prompt("b", 2)).toContain(
    `You waited for f.txt, and your scope has that now. This folder has the work of ${a.id}`,
  );
  await repo.ambit("land", "a");
  await repo.ambit("wait", "b");
  expect([repo.subjects(), repo.read("f.txt")]).toEqual([["other", "a", "b"], lines("A B", "two", "three")]);
});

test("a script that exits with the code of `widen --wait` has not failed, and goes on", async () => {
  const repo = stackRepo();
  repo.edit(await hold(repo, "a", "f.txt"), "one", "A");
  const first = "ambit widen -w f.txt --why Needed --wait; exit $?";
  await repo.withAgent("start", "b", ["-w", "b.txt"], first, replace("two", "B"));
  await isWaiting(repo, "b");
  await repo.ambit("land", "a");
  expect((await repo.ambit("wait", "b")).outcome).toBe("landed");
  expect(repo.read("f.txt")).toBe(lines("A", "B", "three"));
});

test("a message ends the wait at once, and a released holder leaves nothing behind", async () => {
  const { repo } = await waitingAgent("", `${wish("f.txt")}; touch "$CUES/again"`, replace("two", "B"));
  await repo.ambit("tell", "b", "Mind the tests");
  await repo.awaitCue("again");
  expect(repo.prompt("b", 2)).toMatch(/You do not have f.txt yet.*Mind the tests/s);
  expect(repo.prompt("b", 2)).toContain('ambit widen -w f.txt --why "REASON" --wait');
  await repo.ambit("release", "a");
  expect((await repo.ambit("wait", "b")).outcome).toBe("landed");
  expect(repo.read("f.txt")).toBe(lines("one", "B", "three"));
});

test("after a stop, a person may land the work as it is, and is told what it lacks", async () => {
  const { repo } = await waitingAgent("");
  await repo.ambit("stop", "b");
  const landed = await repo.ambit("land", "b");
  expect([landed.outcome, landed.notes]).toEqual(["landed", [expect.stringContaining("was refused f.txt")]]);
});

test("a wait that would close a cycle is refused when it is asked for, or when it is resumed", async () => {
  const { repo, a } = await waitingAgent("", "true");
  const b = await repo.task("b");
  expect(await widen(repo, "a", "b.txt", "--wait").done).toMatchObject({
    outcome: "not-granted",
    cycle: [a.id, b.id],
    message: expect.stringContaining(`${a.id} would wait for ${b.id}, which waits for ${a.id}`),
  });

  await repo.ambit("stop", "b");
  const waiting = widen(repo, "a", "b.txt", "--wait");
  await isWaiting(repo, "a");
  await repo.ambit("resume", "b", "--detach");
  // Whichever of the two notices the cycle first gives way, and the other gets its file.
  if ((await waiting.done).outcome === "not-granted") await repo.ambit("propose", "a");
  await repo.ambit("wait", "b");
  expect((await repo.events("wish.ended")).map(({ data }) => data.kind)).toEqual(["cycle", "granted"]);
});

test("a frozen holder's file comes only with its work, at once, and conflicts are left to the agent", async () => {
  const repo = stackRepo();
  const a = await repo.claim("a", ["--name", "a", "-w", "f.txt", "-s", "a.txt", "--land", "review"], {
    "a.txt": "A\n",
  });
  repo.edit(a, "one", "A");
  const turns = [`echo B > a.txt; ${wish("f.txt")}`, 'cp a.txt "$CUES/seen"; echo AB > a.txt'];
  await repo.withAgent("start", "b", ["-s", "a.txt"], ...turns);
  await isWaiting(repo, "b");
  await repo.ambit("propose", "a");
  expect((await repo.ambit("wait", "b")).outcome).toBe("queued");
  expect(repo.prompt("b", 2)).toMatch(/conflicts with the task's own.*\n- a.txt/);
  expect(repo.read("seen", repo.cues)).toContain("<<<<<<<");

  const run = await repo.run("c", ["-w", "c.txt"], `${wish("f.txt")}; head -1 f.txt > c.txt`).done;
  expect([run.outcome, run.task.spent.turns, reply(repo).outcome]).toEqual(["queued", 1, "granted"]);
  expect(repo.saved(run.task.id, "c.txt")).toBe("A");
});

test("a refusal offers to wait, and a claimed task waits in that command, ahead of a later request", async () => {
  const repo = stackRepo();
  const a = await hold(repo, "a", "f.txt");
  const b = await hold(repo, "b", "b.txt");
  repo.edit(a, "one", "A");
  const { options } = await widen(repo, "b", "f.txt").done;
  expect(options[0].name).toBe("wait");
  const waiting = repo.paste(commandOf(options, "wait"));
  await isWaiting(repo, "b");
  await repo.withAgent("start", "c", ["-w", "f.txt"], "true");
  await repo.ambit("propose", "a");
  expect(await waiting.done).toMatchObject({ outcome: "granted", task: { parents: [a.id] } });
  expect([repo.read("f.txt", b.workspace), (await repo.task("c")).phase]).toEqual([
    lines("A", "two", "three"),
    "waiting",
  ]);
  await repo.ambit("release", "c");
});

test("a parent cannot wait for its own child's work, and stack_depth counts its children", async () => {
  const repo = stackRepo("stack_depth = 2");
  const a = await repo.proposed("a", "one", "A");
  const b = await repo.claim("b", ["--name", "b", "-w", "f.txt", "-w", "b.txt", "--stack"], { "b.txt": "b\n" });
  await repo.ambit("propose", "b");
  const refused = await widen(repo, "a", "b.txt", "--wait").done;
  expect(refused.cycle).toEqual([a.id, b.id]);
  expect((await repo.paste(commandOf(refused.options, "widen")).done).outcome).toBe("granted");

  repo.write({ "a.txt": "X\n" }, (await hold(repo, "x", "a.txt")).workspace);
  await repo.ambit("propose", "x");
  const waiting = widen(repo, "a", "a.txt", "--wait");
  await isWaiting(repo, "a");
  await repo.ambit("land", "x");
  expect(await waiting.done).toMatchObject({
    outcome: "granted",
    task: { parents: [] },
    arrived: { paths: ["a.txt"] },
  });
});

test("a task that has only borrowed from a frozen one is not given a file that it changed without that work", async () => {
  const repo = stackRepo();
  const a = await repo.claim("a", ["--name", "a", "-w", "*.txt", "--land", "review"], { "a.txt": "A\n" });
  await repo.ambit("propose", "a");
  const b = await hold(repo, "b", "b.txt", "--stack");
  expect([b.parents, (await widen(repo, "b", "f.txt").done).outcome]).toEqual([[], "granted"]);
  const refused = await widen(repo, "b", "a.txt").done;
  expect(refused.options.map(({ name }) => name)).toEqual(["wait", "hand-over", "land"]);
  expect((await repo.paste(commandOf(refused.options, "wait")).done).task.parents).toEqual([a.id]);
  expect(repo.read("a.txt", b.workspace)).toBe("A\n");
});

test("an agent whose holder is released is told that the file comes without that work", async () => {
  const { repo, a } = await waitingAgent("", replace("two", "B"));
  await repo.ambit("release", "a");
  expect((await repo.ambit("wait", "b")).outcome).toBe("landed");
  expect(repo.prompt("b", 2)).toContain(`The work of ${a.id} did not come with it`);
});

test("a refused agent whose task is to be reviewed is offered no landing, and its offer works", async () => {
  const repo = stackRepo();
  await hold(repo, "a", "f.txt");
  const script = `echo b > b.txt; ambit --json widen -w f.txt --why Needed > "$CUES/reply" || ambit propose > "$CUES/offer" --json || true`;
  await repo.run("b", ["-w", "b.txt", "--land", "review"], script).done;
  const { options, message } = reply(repo);
  expect(options.map(({ name }) => name)).toEqual(["wait", "hand-over", "propose"]);
  expect(message).toContain("say what is missing, and end your turn");
  expect(reply(repo, "offer").outcome).toBe("proposed");
});
