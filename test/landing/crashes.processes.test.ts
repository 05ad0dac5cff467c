import { describe, expect, test } from "vitest";
import { identify, isDead } from "../../src/base/processes.js";
import { addRemote, change, gatedRepo, land, landHeld, noted, watchPromises } from "../support/queue.js";
import { until } from "../support/repo.js";
import { after, afterCommit, before, beforeCommit, scene, suspend, trapped } from "./crash-scene.js";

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

test.runIf(process.platform === "linux")(
  "recovery leaves the lock of a `git switch` that began just as a move was killed",
  async () => {
    const { repo, task } = await scene();
    repo.sh("git switch -qc topic; echo topic > slow.txt; git add slow.txt; git commit -qm Topic; git switch -q main");
    repo.write({ ".git/info/attributes": "slow.txt filter=slow\n" });
    const landing = await trapped(repo, task, "ambit: land", before);
    landing.child.kill("SIGKILL");
    await landing.done;
    const filter = `filter.slow.smudge=touch "$CUES/switching"; await-cue switched; cat`;
    const switching = repo.paste(`git -c '${filter}' switch -q topic`, { json: false });
    await repo.awaitCue("switching");
    await repo.ambit("status");
    expect(await repo.events("move.settled")).toHaveLength(1);
    repo.cue("switched");
    expect(await switching.done).toMatchObject({ code: 0 });
    expect(repo.sh("git status --short --branch").trim()).toBe("## topic");
  },
);
