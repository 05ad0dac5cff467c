import { expect, test } from "vitest";
import { gitTrap } from "../../support/git-trap.js";
import { scratchRepo } from "../../support/repo.js";

test("a conflict that is prepared while another command reads the old workspace stays open, and can be resolved", async () => {
  const repo = scratchRepo({ a: "a\n" });
  const task = await repo.claim("Edit a", ["-w", "a"], { a: "task\n" });
  repo.commit({ a: "user\n" });
  const late = repo.start(["propose", task.id], { env: gitTrap(repo, "write-tree", 'pause; real "$@"') });
  await repo.awaitCue("trapped");
  const { reconciliation } = await repo.ambit("land", task.id);
  repo.cue("free");
  expect(await late.done).toMatchObject({
    outcome: "conflict",
    reconciliation: { workspace: reconciliation.workspace },
  });

  repo.write({ a: "user\ntask\n" }, reconciliation.workspace);
  await repo.ambit("check", task.id);
  expect([(await repo.ambit("land", task.id)).outcome, repo.read("a")]).toEqual(["landed", "user\ntask\n"]);
});
