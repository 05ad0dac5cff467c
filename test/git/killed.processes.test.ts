import { expect, test } from "vitest";
import { scratchRepo } from "../support/repo.js";

const childKilled = "echo 'error: update-ref died of signal 9' >&2; exit 128";

/** A repository whose next `git worktree add` ends as `failure` says. */
function failingOnce(failure: string) {
  const repo = scratchRepo();
  const shim = `#!/bin/sh
case "$*" in *"worktree add"*) [ -e "$CUES/failed" ] || { touch "$CUES/failed"; ${failure}; } ;; esac
exec '${repo.sh("command -v git")}' "$@"
`;
  repo.write({ "bin/git": shim }, repo.sandbox);
  repo.sh("chmod +x bin/git", repo.sandbox);
  return repo;
}

test.each([
  ["git is killed", "kill -9 $$", "was killed"],
  ["a child of git is killed", childKilled, "was killed"],
  ["git fails for an unknown reason", "echo 'fatal: odd' >&2; exit 128", "ambit doctor"],
])("when %s in a plan, each task names a next step, and that step works", async (_, failure, advice) => {
  const repo = failingOnce(failure);
  const tasks = [
    { name: "first", intent: "Add a", write: ["a"], command: "touch a" },
    { name: "second", intent: "Add b", write: ["b"], command: "touch b", after: ["first"] },
  ];
  repo.write({ "plan.json": JSON.stringify({ tasks }) }, repo.cues);
  const plan = () => repo.ambit("plan", `${repo.cues}/plan.json`);
  expect((await plan()).results.map(({ error }) => error)).toMatchObject([
    { code: "internal", hints: [expect.stringContaining("Run the command again"), expect.stringContaining(advice)] },
    { code: "dependency-failed", hints: [expect.stringContaining("Run the plan again")] },
  ]);
  expect(await plan()).toMatchObject({ code: 0, outcome: "landed" });
});

test("when a child of git is killed in a run, running it again works", async () => {
  const repo = failingOnce(childKilled);
  const run = () => repo.run("Add a", ["-w", "a"], "touch a").done;
  expect(await run()).toMatchObject({
    code: 1,
    error: { hints: [expect.stringContaining("Run the command again"), expect.stringContaining("was killed")] },
  });
  expect((await run()).outcome).toBe("landed");
});

test("when a child of git is killed in the background, wait names the command that continues the task", async () => {
  const repo = failingOnce(childKilled);
  const { task } = await repo.start(["start", "Add a", "-w", "a", "--", "touch", "a"]).done;
  const { error } = await repo.ambit("wait", task.id);
  const [, next] = /Continue with: ambit (.*)/.exec(error.hints[0]);
  expect((await repo.ambit(...next.split(" "))).outcome).toBe("started");
  expect((await repo.ambit("wait", task.id)).outcome).toBe("landed");
});
