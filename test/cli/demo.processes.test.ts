import { expect, test } from "vitest";
import { scratchRepo } from "../support/repo.js";

test("the demo plays a grant, a refusal, a split, a stack, a violation and four landings", async () => {
  const repo = scratchRepo();
  const { code, stdout } = await repo.start(["demo"], { cwd: repo.sandbox, json: false }).done;
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /Granted.*Not granted.*Left out.*is cleared to land.*└ rounding: .*landed too.*did not declare.*Trimmed/s,
  );
  expect(stdout).toContain("I start from 'export const retries = 3;'");
  expect(stdout).toMatch(/\w+ Add first\(\) to search\n.* Round totals\n.* Add invoice retries\n.* Explain amounts\n/);
});
