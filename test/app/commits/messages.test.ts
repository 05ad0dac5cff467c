import { expect, test } from "vitest";
import { scratchRepo } from "../../support/repo.js";

test("a message that the hook rejects fails like a check, and the offered command lands it with another", async () => {
  const repo = scratchRepo({ "a.txt": "a\n", "ambit.toml": "[commit]\nhooks = true\nsignoff = true\n" });
  repo.write({ ".git/hooks/commit-msg": '#!/bin/sh\ngrep -q "^feat: " "$1" || { echo Needs a type; exit 1; }\n' });
  const rejected = await repo.run("Change a", ["-w", "a.txt", "-m", "Bad"], "echo A > a.txt").done;
  expect(rejected).toMatchObject({ code: 22, checks: [{ output: expect.stringContaining("Needs a type") }] });
  expect((await repo.ambit("logs", rejected.task.id)).entries.map(({ text }) => text)).toContain("Needs a type");

  const command = rejected.options[0].command.replace("MESSAGE", "'feat: change a'");
  expect((await repo.paste(command).done).outcome).toBe("landed");
  expect(repo.git("log", "-1", "--format=%B")).toBe(
    `feat: change a\n\nSigned-off-by: Test <test@example.com>\nAmbit-Task: ${rejected.task.id}`,
  );
});
