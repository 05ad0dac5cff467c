import { expect, test } from "vitest";
import { scratchRepo, until } from "../../support/repo.js";
import { agentPid, files, firstTask, working } from "./lease-scene.js";

test("when supervisor and agent are killed, the claim frees up and the work can still land", async () => {
  const repo = scratchRepo(files);
  const run = repo.run("Doomed", ["-w", "src"], working);
  await repo.awaitCue("up");
  run.child.kill("SIGKILL");
  await run.done;
  process.kill(-agentPid(repo), "SIGKILL");
  const { id } = await until(async () => (await repo.ambit("status")).tasks.find(({ claim }) => claim === "lapsed"));
  expect(repo.saved(id, "src/a.ts")).toBe("work");
  const next = await repo.run("Next", ["-w", "src"], "echo next > src/b.ts").done;
  expect(next.outcome).toBe("landed");
  expect((await repo.ambit("land", id)).outcome).toBe("landed");
  expect([repo.read("src/a.ts"), repo.read("src/b.ts")]).toEqual(["work\n", "next\n"]);
});

test("the supervisor renews the lease while its agent lives", async () => {
  const repo = scratchRepo(files);
  const run = repo.run("Long", ["-w", "src", "--lease", "2s"], working);
  await repo.awaitCue("up");
  const now = Date.now();
  await until(async () => Date.parse((await firstTask(repo)).leaseExpiresAt) > now + 2000);
  repo.cue("go");
  expect((await run.done).outcome).toBe("landed");
});

test("a claim and status are answered while a check runs", async () => {
  const repo = scratchRepo({ ...files, "ambit.toml": `[checks]\ntest = 'touch "$CUES/checking"; await-cue go'` });
  const run = repo.run("Slow", ["-w", "src/a.ts"], "echo 1 > src/a.ts");
  await repo.awaitCue("checking");
  expect((await repo.ambit("claim", "Free", "-w", "src/b.ts")).outcome).toBe("granted");
  expect((await repo.ambit("claim", "Taken", "-w", "src/a.ts")).blockers[0].task.phase).toBe("landing");
  expect((await repo.ambit("status")).queues).toMatchObject([{ check: "test", draining: true }]);
  repo.cue("go");
  expect(await run.done).toMatchObject({ outcome: "landed", checked: true });
});

test("a held task that is only looked at lapses with its work kept, and the line moves", async () => {
  const repo = scratchRepo(files);
  const { task } = await repo.run("Stray", ["-w", "src/a.ts", "--lease", "2s"], "echo 1 | tee src/a.ts x").done;
  const next = repo.start(["claim", "Next", "-w", "src/a.ts", "--wait"]);
  await until(async () => (await repo.start(["show"], { cwd: task.workspace }).done).task.claim === "lapsed");
  expect((await next.done).outcome).toBe("granted");
  expect(await repo.ambit("allow", task.id)).toMatchObject({ code: 12, task: { phase: "held" } });
  expect(repo.saved(task.id, "x")).toBe("1");
});
