import { expect, test } from "vitest";
import { scratchRepo } from "../support/repo.js";

test("an edit waits for a person if git can only guess where a rename has moved its file", async () => {
  const text = "1\n2\n3\n4\n5\n6\n7\n8\n";
  const repo = scratchRepo({ "a.txt": text, "b.txt": text });
  const task = await repo.claim("Edit a", ["-w", "a.txt"], { "a.txt": `${text}for a\n` });
  repo.sh("git mv a.txt z.txt; git mv b.txt y.txt; git commit -qm Rename");
  const tip = repo.tip();

  const held = await repo.ambit("land", task.id);
  expect([held.outcome, held.undeclared, repo.tip()]).toEqual(["scope-violation", ["y.txt"], tip]);
  expect((await repo.ambit("allow", task.id)).outcome).toBe("landed");
  expect(repo.read("y.txt")).toContain("for a");
});
