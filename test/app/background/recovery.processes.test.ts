import { once } from "node:events";
import { rmSync } from "node:fs";
import { createConnection, createServer } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { isDead } from "../../../src/base/processes.js";
import { suspend } from "../../landing/crash-scene.js";
import { isRunning, until } from "../../support/repo.js";
import { backgroundRepo } from "./support.js";

/** Its first turn writes half of the work and never ends. A later one fails if the first still runs. */
const twoTurns = `if [ -e half.txt ]; then ! ps -o state= -p "$(cat "$CUES/pid")" | grep -q '[^Z ]' || exit 9; echo "$WORD" > whole.txt
  else touch half.txt; echo $$ > "$CUES/pid"; touch "$CUES/began"; await-cue never; fi`;
const scope = ["-w", "half.txt", "-w", "whole.txt"];

function suspendSupervisor(repo, supervisor) {
  const kill = (signal) => isDead(supervisor) || process.kill(supervisor.pid, signal);
  onTestFinished(() => void kill("SIGKILL"));
  return suspend(repo, { child: { kill } });
}

test.each(["SIGKILL", "SIGTERM"])(
  "after %s of the supervisor, looking starts nothing, and `wait` goes on with the turn and the waiter",
  async (signal) => {
    const repo = backgroundRepo();
    await repo.begin("cut", scope, twoTurns, { env: { WORD: "asker" } });
    await repo.begin("waiter", ["-w", "whole.txt", "--lease", "1s"], "echo waiter >> whole.txt");
    await repo.awaitCue("began");
    await repo.killSupervisor(signal);
    for (const look of [["status"], ["show", "cut"], ["who", "whole.txt"]]) await repo.ambit(...look);
    expect(await repo.events("supervisor.started")).toHaveLength(1);

    const { code, results } = await repo.start(["wait"], { env: { WORD: "reviver" } }).done;
    expect({ code, results }).toMatchObject({ code: 0, results: [{ outcome: "landed" }, { outcome: "landed" }] });
    expect(results[0].notes.join()).toContain("environment");
    expect(repo.read("whole.txt")).toBe("reviver\nwaiter\n");
    expect(repo.read("half.txt")).toBe("");
  },
);

test("any changing command of a person's carries on after a kill, and an agent's does not", async () => {
  const repo = backgroundRepo();
  const other = await repo.claim("Other", ["-w", "a.txt"]);
  await repo.begin("cut", scope, twoTurns);
  await repo.awaitCue("began");
  await repo.killSupervisor();
  process.kill(-Number(repo.read("pid", repo.cues)), "SIGKILL");
  await repo.start(["renew"], { env: { AMBIT_TASK: other.id } }).done;
  expect(await repo.events("supervisor.started")).toHaveLength(1);
  await repo.ambit("renew", other.id);
  await repo.reaches("cut", "landed");
});

test("a supervisor that is replaced finishes its tasks, takes no others, and its agents count towards `jobs`", async () => {
  const repo = backgroundRepo("jobs = 1");
  await repo.begin("first", ["-w", "a.txt"], 'touch "$CUES/began"; await-cue go; echo b >> a.txt');
  await repo.awaitCue("began");
  const [{ data: old }] = await repo.events("supervisor.started");
  await suspendSupervisor(repo, old.process);
  // Without its socket, nobody waits for it to answer.
  rmSync(old.socket);
  await repo.begin("second", ["-w", "b.txt"], "touch b.txt");
  await until(async () => (await repo.supervisor()) !== old.process.pid);
  await repo.begin("third", ["-w", "c.txt"], "await-cue last; touch c.txt");
  process.kill(old.process.pid, "SIGCONT");
  repo.cue("go");
  await until(() => !isRunning(repo, old.process.pid));
  repo.cue("last");
  expect(await repo.ambit("wait", "first", "second", "third")).toMatchObject({ outcome: "landed" });
  const [[, grant], [end]] = [await repo.events("claim.granted"), await repo.events("turn.ended")];
  expect(grant.seq).toBeGreaterThan(end.seq);
});

test("of several commands that get no answer from a supervisor, one replaces it", async () => {
  const repo = backgroundRepo();
  await repo.claim("Hold", ["-w", "a.txt"]);
  await repo.begin("first", ["-w", "a.txt"], "true");
  const handedOver = (count) => until(async () => (await repo.events("task.unsupervised")).length >= count);
  await handedOver(1);
  const [{ data: old }] = await repo.events("supervisor.started");
  await suspendSupervisor(repo, old.process);
  // In its place, this hangs up on the commands, and keeps their new supervisors waiting until all have called.
  rmSync(old.socket);
  const called = new Set();
  const kept = [];
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    let message = "";
    socket.on("data", (chunk) => {
      message += chunk;
    });
    socket.on("end", () => {
      const [task] = Object.keys(JSON.parse(message).tasks);
      if (called.has(task)) kept.push(socket);
      else socket.end();
      called.add(task);
    });
  });
  await once(server.listen(old.socket), "listening");
  await Promise.all(["second", "third"].map((name) => repo.begin(name, ["-w", "a.txt"], "true")));
  await until(() => kept.length === 2);
  for (const socket of kept) socket.end();
  server.close();
  await handedOver(3);
  process.kill(old.process.pid, "SIGKILL");
  expect(await repo.events("supervisor.started")).toHaveLength(2);
  await repo.ambit("release", "first", "second", "third");
});

test("a resolver that outlived its supervisor is ended by the next command", async () => {
  const script = `case $AMBIT_TASK in t-*) touch "$CUES/began"; await-cue go; echo theirs > a.txt ;;
    *) echo $$ > "$CUES/pid"; touch "$CUES/resolving"; await-cue never ;; esac`;
  const repo = backgroundRepo(`repair_turns = 0\n[agents.own]\ncommand = ${JSON.stringify(script)}`);
  await repo.ambit("start", "Clash", "-w", "a.txt", "--agent", "own");
  await repo.awaitCue("began");
  repo.write({ "a.txt": "mine\n" });
  repo.git("commit", "-qam", "Mine");
  repo.cue("go");
  await repo.awaitCue("resolving");
  await repo.killSupervisor();
  await repo.ambit("status");
  expect(isRunning(repo, Number(repo.read("pid", repo.cues)))).toBe(false);
});

test("a command with a secret runs from memory, and is asked for again once that is lost", async () => {
  const repo = backgroundRepo();
  const secret = `ghp_${"a1B2c3".repeat(6)}`;
  const script = `echo ${secret} | wc -c | tr -d ' ' >> a.txt`;
  await repo.begin("known", ["-w", "a.txt"], script);
  await repo.ambit("wait", "known");
  const holder = await repo.claim("Hold", ["-w", "a.txt"]);
  await repo.begin("lost", ["-w", "a.txt"], script);
  await until(async () => isRunning(repo, await repo.supervisor()));
  await repo.killSupervisor();
  await repo.ambit("release", holder.id);
  expect(await repo.ambit("wait", "lost")).toMatchObject({ code: 2, error: { code: "no-agent" } });
  expect(repo.sh(`grep -rl ${secret} .git || true`)).toBe("");
  expect(await repo.ambit("resume", "lost", "--", "sh", "-c", script)).toMatchObject({ outcome: "landed" });
  expect(repo.read("a.txt")).toBe("a\n41\n41\n");
});

test("an agent that kills its supervisor in every turn is given up on", async () => {
  const repo = backgroundRepo();
  await repo.begin("killer", ["-w", "a.txt"], "kill -9 $PPID");
  expect(await repo.ambit("wait", "killer")).toMatchObject({ code: 13 });
  expect(await repo.events("turn.started")).toHaveLength(5);
});

test("the supervisor takes no environment from a process that has not written to the repository's state", async () => {
  const repo = backgroundRepo();
  const holder = await repo.claim("Hold", ["-w", "a.txt"]);
  const { task } = await repo.begin("edit", ["-w", "a.txt"], 'echo "$WORD" > a.txt', { env: { WORD: "own" } });
  const { socket } = await until(async () => (await repo.events("supervisor.started"))[0]?.data);
  const handOff = {
    actor: { kind: "person", name: "x" },
    env: { ...repo.env, WORD: "other" },
    tasks: { [task.id]: {} },
  };
  expect(await text(createConnection(socket).end(JSON.stringify(handOff)))).toBe("");
  await repo.ambit("release", holder.id);
  await repo.ambit("wait", "edit");
  expect(repo.read("a.txt")).toBe("own\n");
});
