import { expect, test } from "vitest";
import { scratchRepo } from "../../support/repo.js";

test("a key that git merges cleanly at two places lands once if its values agree, and else is a conflict", async () => {
  const jobs = "jobs:\n  lint:\n    run: lint\n";
  const repo = scratchRepo({ "ambit.toml": 'setup = ""\n', "ci.yml": jobs });
  const add = (text) => repo.claim("Add", ["-s", "ci.yml"], { "ci.yml": jobs + text });
  const [other, same] = [await add("env:\n  A: 2\n"), await add("env:\n  A: 1\n  B: 1\n")];
  repo.commit({ "ci.yml": `env:\n  A: 1\n${jobs}` });
  expect((await repo.ambit("land", other.id)).reconciliation.conflicts).toEqual([
    { path: "ci.yml", kind: "duplicate", detail: expect.stringContaining("env twice") },
  ]);
  expect((await repo.ambit("land", same.id)).merged).toEqual([{ path: "ci.yml", rule: "yaml" }]);
  expect(repo.read("ci.yml")).toBe(`env:\n  A: 1\n  B: 1\n${jobs}`);
});
