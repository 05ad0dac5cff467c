import { expect, test } from "vitest";
import { scratchRepo, until } from "../../support/repo.js";

function writePlan(repo, tasks: object[]): string {
  repo.write({ "plan.json": JSON.stringify({ tasks }) }, repo.cues);
  return `${repo.cues}/plan.json`;
}

test("a slow check does not make a plan create a workspace for each task", async () => {
  const repo = scratchRepo({ "ambit.toml": '[checks]\ntest = "await-cue checked"\n' });
  const tasks = Array.from({ length: 9 }, (_, n) => ({
    intent: `Task ${n}`,
    write: [`f${n}`],
    command: `echo > f${n}`,
  }));
  const plan = repo.start(["plan", writePlan(repo, tasks), "--jobs", "1"]);
  await until(async () => (await repo.ambit("status")).queues[0]?.tasks.length >= 6);
  repo.cue("checked");
  expect((await plan.done).outcome).toBe("landed");
  expect(repo.git("worktree", "list").match(/\/work-/g).length).toBeLessThanOrEqual(6);
});

test("a task runs a script that an earlier task created, even if the checkout is on another branch", async () => {
  const repo = scratchRepo();
  repo.git("switch", "-qc", "elsewhere");
  const plan = writePlan(repo, [
    {
      name: "make",
      intent: "Make",
      write: ["gen"],
      command: "printf '#!/bin/sh\\necho made > out' > gen; chmod +x gen",
    },
    { name: "use", intent: "Use", write: ["out"], command: "./gen --all", after: ["make"] },
    { name: "typo", intent: "Mistype", write: ["other"], command: "./gne", after: ["make"] },
  ]);
  const { results } = await repo.ambit("plan", plan, "--target", "main");
  expect(results.map(({ outcome }) => outcome)).toEqual(["landed", "landed", "error"]);
  expect([repo.git("show", "main:out"), results[2].message]).toEqual([
    "made",
    expect.stringContaining("./gne was not found"),
  ]);
});
