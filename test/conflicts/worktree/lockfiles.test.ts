import { join } from "node:path";
import { expect, test } from "vitest";
import { losesUpgrade } from "../../../src/conflicts/worktree/lockfile-text.js";
import { scratchRepo } from "../../support/repo.js";
import { bothAdd, install, npmProject } from "./npm-project.js";

test("a tool that [permissions] denies is not run", async () => {
  const repo = npmProject('[permissions]\ndeny = ["npm install *"]\n');
  const { reconciliation } = await repo.ambit("land", (await bothAdd(repo)).id);
  expect(reconciliation.conflicts[0].detail).toContain('"npm install *"');
});

test.each([
  ["an upgrade that is put back", "a 1.0.0", "a 1.0.1", "a 1.0.0", true],
  ["an upgrade that is kept", "a 1.0.0", "a 1.0.1", "a 1.0.1\nb 2.0.0", false],
  ["an upgrade that a newer release overtook", "a 1.0.0", "a 1.0.1", "a 1.0.2", false],
  ["a removal of what the target still needs", "a 1.0.0", "", "a 1.0.0", false],
])("%s", (_, base, current, regenerated, isLost) => {
  expect(losesUpgrade(base, current, regenerated)).toBe(isLost);
});

test("a dependency on an absolute path stays locked relative to the user's checkout", async () => {
  const repo = npmProject();
  repo.write({ "../lib/package.json": '{"name":"lib","version":"1.0.0"}' });
  repo.sh(`npm pkg set dependencies.lib=file:${join(repo.root, "../lib")}; ${install}`);
  repo.commit({});
  expect((await repo.ambit("land", (await bothAdd(repo)).id)).outcome).toBe("landed");
  repo.sh(install);
  expect(repo.git("status", "--short")).toBe("");
});

test("go.sum is tidied, and then completed for go.mod as it was merged", async () => {
  const repo = scratchRepo({
    "go.mod": "module app\n",
    "go.sum": "stale\n",
    "ambit.toml": '[checks]\ntest = "true"\n',
  });
  const go = `#!/bin/sh
case "$2" in
  tidy) echo tidy > go.sum; echo rewritten > go.mod ;;
  download) echo "for $(cat go.mod)" >> go.sum ;;
esac`;
  repo.write({ "bin/go": go }, repo.sandbox);
  const task = await repo.claim("Add a sum", ["-s", "go.mod"], { "go.sum": "left\n" });
  repo.commit({ "go.sum": "right\n" });
  expect((await repo.ambit("land", task.id)).outcome).toBe("landed");
  expect(repo.read("go.sum")).toBe("tidy\nfor module app\n");
});
