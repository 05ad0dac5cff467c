import { expect, test } from "vitest";
import { isRunning, until } from "../../support/repo.js";
import { backgroundRepo } from "../background/support.js";

const printed = async (repo, ...args) => (await repo.start(args, { json: false }).done).stdout;

test("status, its watch and show say that no supervisor runs, and how to start one, but start none", async () => {
  const repo = backgroundRepo();
  const holder = await repo.claim("Hold a", ["-w", "a.txt"]);
  await repo.begin("later", ["-w", "a.txt"], "echo later > a.txt");
  await repo.killSupervisor();

  const watch = repo.start(["status", "--watch"], { json: false });
  await until(() => watch.stdout.includes("later"));
  watch.child.kill("SIGINT");
  await watch.done;
  for (const text of [watch.stdout, await printed(repo, "status"), await printed(repo, "show", "later")]) {
    expect(text).toContain("no supervisor is running");
    expect(text).toContain("ambit wait later");
  }
  expect(await repo.events("supervisor.started")).toHaveLength(1);

  await repo.ambit("release", holder.id);
  expect((await repo.ambit("wait", "later")).outcome).toBe("landed");
});

test("status, show and who give a task's name", async () => {
  const repo = backgroundRepo();
  await repo.claim("Hold a", ["-w", "a.txt", "--name", "keeper"]);
  for (const args of [["status"], ["show", "keeper"], ["who", "a.txt"]])
    expect(await printed(repo, ...args)).toContain("keeper");
});

test("logs -f prints an agent's lines as they come, names each check once, and ends with the task", async () => {
  const repo = backgroundRepo();
  await repo.begin("talks", ["-w", "a.txt"], "echo early; await-cue go; echo late; echo new > a.txt");
  const logs = repo.start(["logs", "talks", "-f"], { json: false });
  await until(() => logs.stdout.includes("early"));
  repo.cue("go");
  const { code, stdout } = await logs.done;
  expect(code).toBe(0);
  expect(stdout).toMatch(/early\n.*late\n.*Landed as/s);
  expect(stdout.match(/Checking the merged tree/g)).toHaveLength(1);
});

test("a notifier that hangs or fails does not hold up the command, and its failure is logged", async () => {
  const repo = backgroundRepo(`notify = 'echo $$ > "$CUES/new"; mv "$CUES/new" "$CUES/pid"; await-cue go; exit 7'`);
  expect(await repo.run("Change a", ["-w", "a.txt"], "echo new > a.txt").done).toMatchObject({ code: 0 });
  await repo.awaitCue("pid");
  expect(isRunning(repo, repo.read("pid", repo.cues).trim())).toBe(true);
  repo.cue("go");
  await until(() => repo.sh("cat .git/ambit/notify.log || true").includes("exited with status 7"));
});
