import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { freeBytes } from "../../src/base/disk.js";
import { Git } from "../../src/git/git.js";
import { findHindrance } from "../../src/landing/targets/writable.js";
import { scratchRepo } from "../support/repo.js";

vi.mock("../../src/base/disk.js", { spy: true });

test("a name that is too long, and too little room, are found before anything is written", async () => {
  const scratch = scratchRepo({ big: "x".repeat(200_000) });
  const gitDir = join(scratch.root, ".git");
  const repo = { git: new Git(scratch.root), location: { commonDir: gitDir } };
  const after = { mode: "100644", id: scratch.tip("main:big") };
  const adding = (path: string) => findHindrance(repo, { path: scratch.root, gitDir }, "main", [{ path, after }]);

  expect(await adding("new/folder/file")).toBeUndefined();
  const long = `new/${"n".repeat(300)}/file`;
  expect(await adding(long)).toMatchObject({ paths: [long], reason: expect.stringContaining("too long") });
  vi.mocked(freeBytes).mockReturnValue(100_000);
  expect((await adding("copy")).reason).toContain("Make room");
  vi.mocked(freeBytes).mockReturnValue(300_000);
  expect(await adding("copy")).toBeUndefined();
});
