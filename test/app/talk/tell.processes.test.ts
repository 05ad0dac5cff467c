import { expect, test } from "vitest";
import { backgroundRepo } from "../background/support.js";
import { listener, talkRepo } from "./support.js";

/** The task lands once, with the work of the turn that had the message. */
async function expectHeardIn(repo, turn, message) {
  const end = await repo.ambit("wait", "job");
  expect(end, end.stdout).toMatchObject({ outcome: "landed" });
  expect(end.task.unheard).toBeUndefined();
  expect(repo.prompt(turn).split(message)).toHaveLength(2);
  expect([repo.turns(), repo.read("a.txt")]).toEqual([turn, `${turn}\n`]);
  expect(await repo.events("task.landed")).toHaveLength(1);
}

test("a waiting task hears in its first turn, in order, and keeps its own environment", async () => {
  const repo = talkRepo();
  const holder = await repo.claim("Hold", ["-w", "a.txt"]);
  await repo.begin("job", ["-w", "a.txt"], listener('test "$MINE" = 1'), { env: { MINE: "1" } });
  expect(await repo.tell("First")).toMatchObject({ code: 0, outcome: "ok", task: { phase: "waiting" } });
  await repo.paste("printf 'Second, with $(date)\\n' | ambit --json tell job -").done;
  await repo.ambit("release", holder.id);
  await expectHeardIn(repo, 1, "Second, with $(date)");
  expect(repo.prompt(1)).toMatch(/First.*Second/s);
});

test.each(["listen", "listenHere"])("a command that is running gets another turn before it lands (%s)", async (how) => {
  const repo = talkRepo();
  const begun = repo[how]("await-cue go");
  await repo.awaitCue("turn-1");
  expect(await repo.tell("Use the helper")).toMatchObject({ outcome: "ok", task: { unheard: ["Use the helper"] } });
  repo.cue("go");
  await (begun.done ?? begun);
  await expectHeardIn(repo, 2, "Use the helper");
});

test("an agent cannot land its own work before it has heard", async () => {
  const repo = talkRepo();
  await repo.listen('if [ $turn = 1 ]; then await-cue go; echo early > a.txt; ambit land > "$CUES/said" 2>&1; fi');
  await repo.awaitCue("turn-1");
  await repo.tell("Wait a moment");
  repo.cue("go");
  await expectHeardIn(repo, 2, "Wait a moment");
  expect(repo.read("said", repo.cues)).toContain("has a message to hear first");
});

test.each(["listen", "listenHere"])("a task that is being checked leaves the queue (%s)", async (how) => {
  const repo = talkRepo();
  repo.cue("hold");
  const begun = repo[how]();
  await repo.awaitCue("checking");
  expect(await repo.tell("One more thing")).toMatchObject({ code: 0, message: expect.stringContaining("queue") });
  repo.cue("go");
  await (begun.done ?? begun);
  await expectHeardIn(repo, 2, "One more thing");
});

test("a task that is queued behind another leaves the queue, and the other lands", async () => {
  const repo = talkRepo();
  repo.cue("hold");
  await repo.begin("other", ["-w", "b.txt"], "touch b.txt");
  await repo.awaitCue("checking");
  await repo.listen();
  await repo.reaches("job", "landing");
  await repo.tell("One more thing");
  repo.cue("go");
  expect((await repo.ambit("wait", "other", "job")).outcome).toBe("landed");
  expect([repo.read("a.txt"), repo.prompt(2)]).toEqual(["2\n", expect.stringContaining("One more thing")]);
});

test("a message during a person's `land` gets its turn after that command, and the work is reviewed again", async () => {
  const repo = talkRepo();
  await repo.listenHere("", ["--land", "review"]).done;
  repo.commit({ "c.txt": "c\n" });
  repo.cue("hold");
  const landing = repo.start(["land", "job"]);
  await repo.awaitCue("checking");
  await repo.tell("Not yet");
  repo.cue("go");
  expect((await landing.done).outcome).toBe("proposed");
  expect(await repo.ambit("wait", "job")).toMatchObject({ outcome: "proposed", checked: true });
  expect([repo.read("a.txt"), repo.prompt(2)]).toEqual(["a\n", expect.stringContaining("Not yet")]);
  expect(await repo.events("environment.lost")).toEqual([]);
});

test("a review takes a note in the background, and a command is given the history", async () => {
  const repo = talkRepo();
  await repo.listenHere('echo "Is $turn enough?"', ["--land", "review"]).done;
  expect(await repo.tell("No, more")).toMatchObject({ code: 0, outcome: "started" });
  expect(await repo.ambit("wait", "job")).toMatchObject({ outcome: "proposed", task: { answer: "Is 2 enough?" } });
  expect(repo.prompt(2)).toMatch(/Is 1 enough\?.*No, more/s);
});

test.each([
  ["has failed", "exit 3", "agent-failed", "Go on"],
  ["has left its scope", "touch stray", "scope-violation", "outside the scope: stray"],
  ["has asked", 'ambit ask "Red or blue?" || true', "needs-person", "You asked: Red or blue?"],
])("a task whose agent %s gets another turn", async (_, first, outcome, reason) => {
  const repo = talkRepo();
  const script = `if [ $turn = 1 ]; then ${first}; else rm -f stray; fi`;
  expect((await repo.listenHere(script).done).outcome).toBe(outcome);
  expect((await repo.tell("Go on")).outcome).toBe("started");
  await expectHeardIn(repo, 2, "Go on");
  expect(repo.prompt(2)).toContain(reason);
  expect((await repo.ambit("cards")).cards).toEqual([]);
});

test("a message answers a question whose turn has not ended yet", async () => {
  const repo = talkRepo();
  await repo.listen('if [ $turn = 1 ]; then ambit ask "Red or blue?" || true; await-cue go; fi');
  await repo.reaches("job", "held");
  await repo.tell("Purple");
  repo.cue("go");
  await expectHeardIn(repo, 2, "Purple");
});

test("a stopped task whose paths were taken keeps the message, and goes on when they are free", async () => {
  const repo = talkRepo();
  await repo.listen("[ $turn != 1 ] || await-cue never");
  await repo.awaitCue("turn-1");
  await repo.ambit("stop", "job");
  const holder = await repo.claim("Hold", ["-w", "a.txt"]);
  expect((await repo.tell("Go on")).code).toBe(0);
  expect((await repo.ambit("wait", "job")).outcome).toBe("lease-lost");
  await repo.ambit("release", holder.id);
  await expectHeardIn(repo, 2, "Go on");
});

test("a task that was stopped during its check goes on", async () => {
  const repo = talkRepo();
  repo.cue("hold");
  await repo.listen();
  await repo.awaitCue("checking");
  await repo.ambit("stop", "job");
  await repo.tell("Go on");
  repo.cue("go");
  await expectHeardIn(repo, 2, "Go on");
});

test("a message outlives a killed supervisor", async () => {
  const repo = talkRepo();
  await repo.listen("[ $turn != 1 ] || await-cue never");
  await repo.awaitCue("turn-1");
  await repo.tell("Remember this");
  await repo.killSupervisor();
  await expectHeardIn(repo, 2, "Remember this");
});

test("a landed task gets one follow-up with its scope, name and history, also for two messages at once", async () => {
  const repo = talkRepo();
  const first = (await repo.listenHere('[ $turn = 1 ] || await-cue go; echo "Did $turn"').done).task;
  const told = await Promise.all(["Add a test", "Add a note"].map((text) => repo.ambit("tell", first.id, text)));
  expect(told[0].task.id).toBe(told[1].task.id);
  expect(told[0].task).toMatchObject({ follows: first.id, name: "job", scope: first.scope });
  repo.cue("go");
  expect((await repo.ambit("wait", "job")).outcome).toBe("landed");
  for (const text of ["Did 1", "Add a test", "Add a note"]) expect(repo.prompt(repo.turns())).toContain(text);

  expect((await repo.ambit("tell", first.id, "Once more")).task.follows).toBe(told[0].task.id);
  expect((await repo.ambit("wait", "job")).outcome).toBe("landed");
  expect(await repo.events("task.landed")).toHaveLength(3);
});

test("a task whose agent only asked something, and so had nothing to land, gets a follow-up", async () => {
  const repo = talkRepo();
  const first = await repo.listenHere('if [ $turn = 1 ]; then echo "Which file?"; exit; fi').done;
  expect(first.outcome).toBe("unchanged");
  expect((await repo.tell("The first one")).task.follows).toBe(first.task.id);
  await expectHeardIn(repo, 2, "The first one");
  expect(repo.prompt(2)).toContain("Which file?");
});

test("a hook call gives a short message, and leaves a long one and those after it to the next turn", async () => {
  const repo = talkRepo();
  const call = { session_id: "one", hook_event_name: "PreToolUse", tool_name: "Bash" };
  const payload = JSON.stringify({ ...call, cwd: repo.root, tool_input: { command: "ls" } });
  await repo.listen(`if [ $turn = 1 ]; then await-cue go; echo '${payload}' | ambit hook claude > "$CUES/heard"; fi`);
  await repo.awaitCue("turn-1");
  const long = "long ".repeat(2000).trim();
  for (const message of ["Short", long, "Last"]) await repo.tell(message);
  repo.cue("go");
  await expectHeardIn(repo, 2, `${long}\n\nA message from the user: Last`);
  const { additionalContext } = JSON.parse(repo.read("heard", repo.cues)).hookSpecificOutput;
  expect(additionalContext).toBe("Ambit: A message from the user: Short");
});

test("the agent of the next turn gets a secret, and the journal does not", async () => {
  const repo = talkRepo();
  const secret = `ghp_${"a1B2".repeat(9)}`;
  await repo.listenHere("[ $turn != 1 ] || exit 1").done;
  await repo.tell(`Use ${secret}`);
  await expectHeardIn(repo, 2, secret);
  expect((await repo.ambit("log", "-n", "1000")).stdout).not.toContain(secret);
});

test("what cannot be told is refused, and nothing is recorded", async () => {
  const repo = talkRepo();
  const byHand = await repo.claim("By hand", ["-w", "b.txt"]);
  const script = 'ambit --json tell job "Land it" > "$CUES/own" || exit 1';
  await repo.listenHere(script).done;
  const codeOf = async (running) => [(await running).code, (await running).error.code];

  expect(JSON.parse(repo.read("own", repo.cues)).error.code).toBe("person-only");
  expect(await codeOf(repo.ambit("tell", byHand.id, "Hello"))).toEqual([2, "no-agent"]);
  expect(await codeOf(repo.ambit("tell", "nobody", "Hello"))).toEqual([2, "no-such-task"]);
  expect(await codeOf(repo.tell(" \n"))).toEqual([2, "usage"]);
  expect(await codeOf(repo.tell("x".repeat(100_001)))).toEqual([2, "limit"]);
  expect(await codeOf(repo.paste("yes | ambit --json tell job -").done)).toEqual([2, "usage"]);
  await repo.ambit("release", "job");
  expect(await codeOf(repo.tell("Hello"))).toEqual([2, "released"]);
  expect(await repo.events("message.sent")).toEqual([]);
});

test("a message that an agent gives with `resume` is never passed on as the user's", async () => {
  const repo = backgroundRepo();
  const script = `ambit run Child --name child -w b.txt -- sh -c 'cat >> "$CUES/prompts"; false' || true
    ambit resume child First || true
    ambit resume child Second || true`;
  await repo.run("Parent", ["-w", "a.txt"], script).done;
  const prompts = repo.read("prompts", repo.cues);
  expect(prompts).toContain("A message from another agent: Second");
  expect(prompts).not.toMatch(/from the user|user said/);
  const { entries } = await repo.ambit("logs", "child");
  expect(entries.map(({ text }) => text)).toContain("Resumed by an agent: First");
});
