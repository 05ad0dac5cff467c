import { expect, test } from "vitest";
import { scratchRepo, until } from "../../support/repo.js";
import { agentPid, files, firstTask, waiter, working } from "./lease-scene.js";

async function suspendedPastItsLease() {
  const repo = scratchRepo(files);
  const run = repo.run("Sleeper", ["-w", "src/a.ts", "--lease", "1s"], working);
  await repo.awaitCue("up");
  run.child.kill("SIGTSTP");
  await until(async () => (await firstTask(repo)).claim === "lapsed");
  const wake = () => {
    repo.cue("go");
    // On a loaded machine the lease may lapse before the process has suspended itself.
    const timer = setInterval(() => run.child.kill("SIGCONT"), 50);
    return run.done.finally(() => clearInterval(timer));
  };
  return { repo, wake };
}

test("a process that was stopped past its lease goes on and lands when nobody took its paths", async () => {
  const { repo, wake } = await suspendedPastItsLease();
  expect(await wake()).toMatchObject({ code: 0, outcome: "landed" });
  expect(repo.read("src/a.ts")).toBe("work\n");
});

test("a stopped process whose paths were taken exits 12 with its work kept, and lands once they are free", async () => {
  const { repo, wake } = await suspendedPastItsLease();
  const rival = await until(async () => (await repo.ambit("claim", "Rival", "-w", "src")).task);
  const lost = await wake();
  expect(lost).toMatchObject({ code: 12, outcome: "lease-lost", blockers: [{ task: { id: rival.id } }] });
  expect([repo.read("src/a.ts"), repo.saved(lost.task.id, "src/a.ts")]).toEqual(["a\n", "work"]);
  expect((await repo.ambit("renew", lost.task.id)).code).toBe(12);
  await repo.ambit("release", rival.id);
  expect((await repo.ambit("land", lost.task.id)).outcome).toBe("landed");
});

test("no agent starts when the paths went to another task during the set-up", async () => {
  const repo = scratchRepo({ ...files, "ambit.toml": `setup = 'touch "$CUES/up"; await-cue go'` });
  const run = repo.run("Sleeper", ["-w", "src", "--lease", "1s"], 'touch "$CUES/ran"');
  await repo.awaitCue("up");
  run.child.kill("SIGTSTP");
  await until(async () => (await firstTask(repo)).claim === "lapsed");
  repo.cue("go");
  await until(async () => (await repo.ambit("claim", "Rival", "-w", "src")).task);
  await until(() => run.child.kill("SIGCONT") === false || run.hasEnded);
  const { code, options } = await run.done;
  expect([code, options[0].name, repo.hasCue("ran")]).toEqual([12, "resume", false]);
});

test.each([
  ["the agent", working, { signal: "SIGKILL" }],
  ["the agent inside its wrapper script", `sh -c '${working}'; echo finished`, { exitCode: 137 }],
])("when only %s is killed, the claim frees up and the work can still land", async (_, script, end) => {
  const repo = scratchRepo(files);
  const run = repo.run("Doomed", ["-w", "src"], script);
  await repo.awaitCue("up");
  process.kill(agentPid(repo), "SIGKILL");
  const failed = await run.done;
  expect(failed).toMatchObject({ code: 13, ...end, task: { claim: "lapsed", leaseExpiresAt: null } });
  expect((await repo.ambit("land", failed.task.id)).outcome).toBe("landed");
  expect(repo.read("src/a.ts")).toBe("work\n");
});

test("an agent that outlives its supervisor keeps the claim, and can be stopped", async () => {
  const repo = scratchRepo(files);
  const run = repo.run("Orphan", ["-w", "src"], working);
  await repo.awaitCue("up");
  run.child.kill("SIGKILL");
  await run.done;
  const { id } = (await repo.ambit("claim", "Rival", "-w", "src")).blockers[0].task;
  expect((await repo.ambit("land", id)).error.code).toBe("agent-running");
  expect((await repo.ambit("stop", id)).outcome).toBe("ok");
  expect((await repo.ambit("land", id)).outcome).toBe("landed");
});

test("a holder widens past its waiter, nobody else overtakes, and a killed waiter leaves the line", async () => {
  const repo = scratchRepo(files);
  const holder = await repo.claim("A", ["-w", "src/a.ts"]);
  const first = await waiter(repo, "First", "-w", "src");
  const overtaker = await repo.ambit("claim", "Late", "-w", "src/b.ts");
  expect(overtaker).toMatchObject({ code: 10, blockers: [{ task: { intent: "First", phase: "waiting" } }] });
  const second = await waiter(repo, "Second", "-w", "src/c.ts");
  expect((await repo.ambit("widen", holder.id, "-w", "src/b.ts", "--why", "Needed")).outcome).toBe("granted");
  first.child.kill("SIGKILL");
  expect(await second.done).toMatchObject({ code: 0, outcome: "granted" });
});

test("Ctrl-C while waiting exits 130 and leaves the line; stop leaves it until resume", async () => {
  const repo = scratchRepo(files);
  const holder = await repo.claim("A", ["-w", "src"]);
  const interrupted = await waiter(repo, "Interrupted", "-w", "src");
  interrupted.child.kill("SIGINT");
  expect(await interrupted.done).toMatchObject({ code: 130, error: { code: "interrupted" } });

  const stopped = await waiter(repo, "Stopped", "-w", "src");
  const { holders } = (await repo.ambit("who", "src")).paths[0];
  expect(holders.map(({ task }) => task.intent)).toEqual(["A", "Stopped"]);
  await repo.ambit("stop", holders[1].task.id);
  expect(await stopped.done).toMatchObject({ error: { code: "stopped" }, task: { claim: "lapsed" } });
  await repo.ambit("release", holder.id);
  expect((await repo.ambit("resume", holders[1].task.id)).outcome).toBe("granted");
});
