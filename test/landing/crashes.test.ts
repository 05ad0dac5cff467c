import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { identify, isDead } from "../../src/base/processes.js";
import { connect, isBusy } from "../../src/store/sqlite.js";
import { gitTrap } from "../support/git-trap.js";
import { addRemote, change, gatedRepo, land, landHeld, noted, scripted, watchPromises } from "../support/queue.js";
import { until } from "../support/repo.js";

const large = "0123456789abcde\n".repeat(4096);

/** A task that edits, adds and deletes, on a target that has moved since it began. */
async function scene(settings = "") {
  const repo = gatedRepo({ "edited.txt": "old\n", "deleted.txt": "old\n" }, settings);
  const task = await scripted(repo, "echo new > edited.txt; rm deleted.txt; mkdir added");
  repo.write({ "added/large.txt": large }, task.workspace);
  return { repo, task };
}

async function trapped(repo, task, words, script) {
  const landing = repo.start(["land", task.id], { env: gitTrap(repo, words, script) });
  await repo.awaitCue("trapped");
  return landing;
}

/** SIGSTOP, between two heartbeats: inside a transaction it would hold the store itself until it goes on. */
function suspend(repo, { child }) {
  return until(async () => {
    child.kill("SIGSTOP");
    await sleep(50);
    const store = connect(join(repo.root, ".git/ambit/store.sqlite"), 1000);
    try {
      store.exec("begin immediate");
      return true;
    } catch (error) {
      if (!isBusy(error)) throw error;
      child.kill("SIGCONT");
      return false;
    } finally {
      store.close();
    }
  });
}

const before = 'pause; real "$@"';
const after = 'real "$@"; pause';
/** Passes the commands of a ref transaction on, and pauses before the last. */
const beforeCommit = 'while read -r line; do [ "$line" != commit ] || pause; echo "$line"; done | real "$@"';
const afterCommit = `real "$@" | while read -r line; do [ "$line" != "commit: ok" ] || pause; echo "$line"; done`;

const steps = [
  ["taking the snapshot", "write-tree", before],
  ["saving the work", "/work ", after],
  ["pinning the proposal", "Proposal of", before],
  ["merging", "merge-tree", before],
  ["adding a worktree for the check", "worktree add", after],
  ["cleaning that worktree", "clean -q", before],
  ["looking at the user's files", "--untracked-files=no", after],
  ["locking the branch", "ambit: land", before],
  ["about to write the user's files", "read-tree -m", before],
  ["between writing files and moving the branch", "ambit: land", beforeCommit],
  ["between moving the branch and recording it", "ambit: land", afterCommit],
];

describe.each(steps)("%s", (_, words, script) => {
  test("after kill -9, the next land finishes the job", async () => {
    const { repo, task } = await scene();
    const expectPromises = watchPromises(repo);
    const landing = await trapped(repo, task, words, script);
    landing.child.kill("SIGKILL");
    await landing.done;
    const next = land(repo, task);
    repo.cue("free");
    expect(await next).toMatchObject({ code: 0, outcome: "landed" });
    await expectPromises(task);
  });

  test("while it is stopped another land finishes the job, and it does no harm when it wakes", async () => {
    const { repo, task } = await scene();
    const expectPromises = watchPromises(repo);
    const landing = await trapped(repo, task, words, script);
    await suspend(repo, landing);
    repo.cue("free");
    const next = await land(repo, task);
    expect(next).toMatchObject({ code: 0, outcome: "landed" });
    landing.child.kill("SIGCONT");
    expect(await landing.done).toMatchObject({ code: 0, commit: next.commit });
    await expectPromises(task);
  });
});

test("a waiter settles the move of a stopped lander itself, with no other command and no lease to wait out", async () => {
  const { repo, task } = await scene();
  const landing = await trapped(repo, task, "ambit: land", afterCommit);
  const waiter = repo.start(["claim", "Edit it again", "-w", "edited.txt", "--wait"]);
  await until(() => waiter.stderr.includes(`Waiting for ${task.id}`));
  await suspend(repo, landing);
  repo.cue("free");
  const granted = await waiter.done;
  expect(repo.read("edited.txt", granted.task.workspace)).toBe("new\n");
  landing.child.kill("SIGCONT");
  expect(await landing.done).toMatchObject({ code: 0, commit: repo.tip() });
});

describe("during the check", () => {
  test.each(["SIGKILL", "SIGINT", "SIGTSTP", "SIGSTOP"] as const)(
    "after %s a waiting land carries on, and the orphaned check is ended",
    async (signal) => {
      const { repo, task } = await scene();
      const other = await change(repo, { "other.txt": "new\n" });
      const expectPromises = watchPromises(repo);
      const first = await landHeld(repo, task);
      const orphan = identify(Number(noted(repo, "pid")[0]));
      const second = repo.start(["land", other.id]);
      await until(() => second.stderr.includes("Place 2 of 2"));
      if (signal === "SIGSTOP") await suspend(repo, first);
      else first.child.kill(signal);
      expect(await second.done).toMatchObject({ code: 0, outcome: "landed" });
      expect(isDead(orphan)).toBe(true);
      first.child.kill("SIGCONT");
      await first.done;
      expect(await land(repo, task)).toMatchObject({ code: 0, outcome: "landed" });
      await expectPromises(task, other);
    },
  );
});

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
    repo.write({ [`.git/refs/ambit/${task.id}/${name}.lock`]: "" });
    repo.sh(`touch -t 202001010000 .git/refs/ambit/${task.id}/${name}.lock`);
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

test.each([
  ["before", "pause"],
  ["after", after],
])("killed %s a push, the work arrives once and the local branch follows", async (_, script) => {
  const repo = gatedRepo({}, "push = true");
  const remote = addRemote(repo);
  const expectPromises = watchPromises(repo);
  repo.git("push", "-q");
  const task = await change(repo, { "a.txt": "a\n" });
  const landing = await trapped(repo, task, "push --porcelain", script);
  landing.child.kill("SIGKILL");
  await landing.done;
  repo.cue("free");
  expect(await land(repo, task)).toMatchObject({ code: 0, commit: remote.tip() });
  expect(repo.tip()).toBe(remote.tip());
  await expectPromises(task);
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
