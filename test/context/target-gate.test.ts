import { join } from "node:path";
import { expect, test } from "vitest";
import { change, gatedRepo, land } from "../support/queue.js";
import { scratchRepo } from "../support/repo.js";

const config = '[checks]\ntest = "test ! -e bad"\n';
const refused = { code: 22, targetRed: false };

test("the gate stays the target's when the user leaves it during a run", async () => {
  const repo = scratchRepo();
  repo.git("branch", "old");
  repo.commit({ "ambit.toml": config });
  const running = repo.run("Break it", ["-w", "bad"], "touch bad $CUES/started; await-cue go");
  await repo.awaitCue("started");
  repo.git("switch", "-q", "old");
  repo.cue("go");
  const result = await running.done;
  expect(result).toMatchObject(refused);

  // A detached HEAD, and a rebase of the target that has stopped at a commit without the file.
  repo.git("switch", "-q", "--detach");
  expect(await repo.ambit("check", result.task.id)).toMatchObject(refused);
  repo.sh("git switch -q main; git rebase -q --root --exec false || true; test ! -e ambit.toml");
  expect(await repo.ambit("check", result.task.id)).toMatchObject(refused);
});

test("an uncommitted file gates work from the user's other worktree, and while it is stashed", async () => {
  const repo = scratchRepo();
  const own = join(repo.sandbox, "own");
  repo.git("worktree", "add", "-q", "-b", "feature", own);
  repo.write({ "ambit.toml": config });
  expect(await repo.run("Break it", ["-w", "bad"], "touch bad", { cwd: own }).done).toMatchObject(refused);

  const task = await change(repo, { bad: "" });
  repo.git("stash", "-u");
  expect(await land(repo, task)).toMatchObject({ ...refused, notes: [expect.stringContaining("is stashed")] });
  repo.git("stash", "drop");
  expect(await land(repo, task)).toMatchObject({ code: 0, checked: false });
});

test("another branch's file, weak or broken, has no say in work on the target", async () => {
  const repo = gatedRepo({}, 'protected_paths = ["secret"]');
  const task = await change(repo, { bad: "" });
  repo.git("switch", "-qc", "side");
  repo.commit({ "ambit.toml": 'target = "main"\n[checks]\ntest = "true"\n' });
  expect(await repo.run("Break it", ["-w", "bad2"], "touch bad2").done).toMatchObject(refused);
  expect((await repo.ambit("doctor")).findings).toContainEqual({
    name: "config",
    status: "ok",
    detail: "main:ambit.toml",
  });

  repo.commit({ "ambit.toml": "not toml" });
  expect(await land(repo, task)).toMatchObject(refused);
  const script = "ambit widen secret --why x || touch $CUES/protected; touch fine";
  expect(await repo.run("Add", ["-w", "fine", "--target", "main"], script).done).toMatchObject({ checked: true });
  expect(repo.hasCue("protected")).toBe(true);
  expect(await repo.ambit("claim", "Here", "-w", "a")).toMatchObject({ error: { code: "bad-config" } });
});

test("a resolver's merge must pass the gate of the branch that it is for, and not its own", async () => {
  const repo = gatedRepo({ list: "one\n" });
  repo.git("branch", "feature");
  repo.commit({ list: "one\napples\n" });
  repo.git("switch", "-q", "feature");
  repo.commit({ list: "one\npears\n", "ambit.toml": '[checks]\ntest = "true"\n' });
  const resolver = ["sh", "-c", "printf 'one\\npears\\napples\\n' > list"];
  expect(await repo.ambit("resolve", "--branch", "feature", "--", ...resolver)).toMatchObject({
    outcome: "resolved",
    checks: [{ command: "./check", status: "passed" }],
  });
});
