import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isDead } from "../../src/base/processes.js";
import { gitTrap } from "../support/git-trap.js";
import { land, watchPromises } from "../support/queue.js";
import { hasNewFormats } from "../support/repo.js";
import { after, before, large, scene, suspend, trapped } from "./crash-scene.js";

describe("when git itself is killed", () => {
  const halfWritten = `: > .git/index.lock; rm deleted.txt; : > edited.txt; mkdir added
    real show "$(eval echo \\\${$#}):added/large.txt" | head -c 16384 > added/large.txt`;

  test.each([
    ["alone", "kill -9 $$"],
    ["with its group", "die"],
  ])("%s, half-way through the user's files, the landing still goes through", async (_, end) => {
    const { repo, task } = await scene();
    const expectPromises = watchPromises(repo);
    const env = gitTrap(repo, "read-tree -m", `${halfWritten}; ${end}`);
    expect(await repo.start(["land", task.id], { env }).done).toMatchObject({ code: 0, outcome: "landed" });
    expect(repo.read("added/large.txt")).toBe(large);
    await expectPromises(task);
  });

  test("with Ambit, leaving every lock, any next command settles the move", async () => {
    const { repo, task } = await scene();
    const expectPromises = watchPromises(repo);
    const landing = await trapped(repo, task, "read-tree -m", `${halfWritten}; echo DIRC > .git/index.lock; pause`);
    await suspend(repo, landing);
    const [{ data }] = await repo.events("move.started");
    for (const { pid } of data.processes.filter((id) => !isDead(id))) process.kill(-pid, "SIGKILL");
    landing.child.kill("SIGKILL");
    await landing.done;
    await expectPromises(task);
  });

  test("what the user edits and stages after the crash is kept", async () => {
    const { repo, task } = await scene();
    const tip = repo.tip();
    const landing = await trapped(repo, task, "read-tree -m", after);
    landing.child.kill("SIGKILL");
    await landing.done;
    repo.cue("free");
    repo.sh("echo staged > edited.txt; git add edited.txt; echo mine > edited.txt");
    expect(await land(repo, task)).toMatchObject({ code: 23, paths: ["edited.txt"] });
    expect(repo.git("status", "--porcelain")).toBe("MM edited.txt");
    expect([repo.git("show", ":edited.txt"), repo.read("edited.txt"), repo.tip()]).toEqual(["staged", "mine\n", tip]);
  });

  test.each(["work", "proposal"])("a lock that it left on the task's %s ref blocks nothing", async (name) => {
    const { repo, task } = await scene();
    const expectPromises = watchPromises(repo);
    const lock = hasNewFormats ? ".git/reftable/tables.list.lock" : `.git/refs/ambit/${task.id}/${name}.lock`;
    repo.write({ [lock]: "" });
    repo.sh(`touch -t 202001010000 ${lock}`);
    expect(await land(repo, task)).toMatchObject({ code: 0 });
    await expectPromises(task);
  });

  test("while it checks the tree out, that is tried again", async () => {
    const { repo, task } = await scene();
    const expectPromises = watchPromises(repo);
    expect(await (await trapped(repo, task, "checkout -q", "die")).done).toMatchObject({ code: 0 });
    await expectPromises(task);
  });

  test("while it takes the snapshot, nobody is blamed", async () => {
    const { repo, task } = await scene();
    const expectPromises = watchPromises(repo);
    const failed = await (await trapped(repo, task, "write-tree", "die")).done;
    expect(failed).toMatchObject({ code: 1, message: expect.stringContaining("SIGKILL") });
    expect(await land(repo, task)).toMatchObject({ code: 0 });
    await expectPromises(task);
  });
});

test("gc removes a worktree whose making was cut short", async () => {
  const { repo, task } = await scene();
  const landing = await trapped(repo, task, "worktree add", after);
  landing.child.kill("SIGKILL");
  await landing.done;
  repo.cue("free");
  const { removed } = await repo.ambit("gc");
  expect(removed).toEqual([expect.stringContaining("check-")]);
  expect(existsSync(removed[0])).toBe(false);
  expect(repo.git("worktree", "list")).not.toContain("check-");
  expect(existsSync(join(task.workspace, "added/large.txt"))).toBe(true);
});

describe("just before the move", () => {
  test("a user who switches branches keeps that branch's files", async () => {
    const { repo, task } = await scene();
    const landing = await trapped(repo, task, "ambit: land", before);
    repo.git("switch", "-qc", "other");
    repo.cue("free");
    expect(await landing.done).toMatchObject({ code: 0, commit: repo.tip() });
    expect([repo.git("status", "--porcelain"), repo.read("edited.txt")]).toEqual(["", "old\n"]);
  });

  test("an ignored file that appears is not overwritten", async () => {
    const { repo, task } = await scene();
    const landing = await trapped(repo, task, "ambit: land", before);
    repo.write({ ".git/info/exclude": "added\n", "added/large.txt": "mine\n" });
    repo.cue("free");
    expect(await landing.done).toMatchObject({ code: 23, paths: ["added/large.txt"] });
    expect(repo.read("added/large.txt")).toBe("mine\n");
  });
});
