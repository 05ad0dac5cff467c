import { expect, test } from "vitest";
import { hasNewFormats, scratchRepo } from "../support/repo.js";

// An older git ignores the settings that ask for the new formats, and the other tests would then prove nothing of them.
test("scratch repositories have the formats that this run asks for", () => {
  const repo = scratchRepo();
  const refs = repo.sh("git config extensions.refStorage || echo files");
  expect([refs, repo.tip().length]).toEqual(hasNewFormats ? ["reftable", 64] : ["files", 40]);
});
