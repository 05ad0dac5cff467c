import { expect, test } from "vitest";
import { isRunning, until } from "../../support/repo.js";
import { scratchTeam, sharedServer } from "./team.js";

const server = sharedServer();
const begin = (clone, name, file, first = "true") =>
  clone.ambit("start", name, "--name", name, "-w", file, "--", "sh", "-ec", `${first}; echo $AMBIT_MACHINE >> ${file}`);

test("each machine runs its own background tasks, and a waiter starts on what landed elsewhere", async () => {
  const { repo, machine, onRemote } = scratchTeam(server.postgres.url);
  const [one, two] = [machine("one"), machine("two")];
  await begin(one, "first", "a.txt", "await-cue go");
  await one.taskIn("working");
  expect(await begin(two, "second", "a.txt")).toMatchObject({ outcome: "started", task: { phase: "waiting" } });
  repo.cue("go");
  expect(await one.ambit("wait", "first", "second")).toMatchObject({ code: 0, outcome: "landed" });
  expect(onRemote("show", "main:a.txt")).toBe("a\none-box\ntwo-box");
});

test("after a kill, only the task's own machine goes on with it", async () => {
  const { repo, machine, onRemote } = scratchTeam(server.postgres.url);
  const [one, two] = [machine("one"), machine("two")];
  const holder = await two.claim("Hold", ["-w", "a.txt"]);
  await begin(one, "waiter", "a.txt");
  const { pid } = await until(async () => (await one.events("supervisor.started"))[0]?.data.process);
  process.kill(pid, "SIGKILL");
  await until(() => !isRunning(repo, pid));
  await two.ambit("release", holder.id);
  await begin(two, "other", "b.txt");
  expect(await two.ambit("wait")).toMatchObject({ outcome: "landed", task: { name: "other" } });
  expect((await two.ambit("show", "waiter")).task.phase).toBe("waiting");
  expect(await one.ambit("wait")).toMatchObject({ outcome: "landed", task: { name: "waiter" } });
  expect(onRemote("show", "main:a.txt")).toBe("a\none-box");
});
