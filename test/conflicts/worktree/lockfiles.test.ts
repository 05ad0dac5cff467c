import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { losesUpgrade } from "../../../src/conflicts/worktree/lockfile-text.js";
import { scratchRepo } from "../../support/repo.js";

const install = "npm install --package-lock-only --offline --no-audit --no-fund";

function npmProject(config = "") {
  const local = (name) => [`local/${name}/package.json`, JSON.stringify({ name, version: "1.0.0" })];
  const repo = scratchRepo({
    ...Object.fromEntries(["first", "left", "right"].map(local)),
    "package.json": `${JSON.stringify({ name: "app", version: "1.0.0", dependencies: { first: "file:local/first" } }, null, 2)}\n`,
    "CHANGELOG.md": "# Changes\n\n## Unreleased\n\n- Begin\n",
    ".gitignore": "node_modules\n",
    ".npmrc": "offline=true\nupdate-notifier=false\n",
    "ambit.toml": `setup = ""\n${config}`,
  });
  repo.sh(install);
  repo.commit({});
  return repo;
}

async function bothAdd(repo) {
  const task = await repo.claim("Add left", ["-s", "package.json"]);
  repo.sh(`${install} ./local/left`, task.workspace);
  repo.sh(`${install} ./local/right`);
  repo.commit({});
  return task;
}

test("ten agents add a changelog line and two a dependency, all at once, and everything survives", async () => {
  const repo = npmProject(
    'open_paths = ["CHANGELOG.md", "package.json", "package-lock.json"]\n[checks]\ntest = "npm ci --dry-run"\n',
  );
  const scripts = [
    ...Array.from({ length: 10 }, (_, i) => `echo '- Line ${i}' >> CHANGELOG.md`),
    `${install} ./local/left`,
    `${install} ./local/right`,
  ];
  const runs = scripts.map((script, i) =>
    repo.run(
      `Task ${i}`,
      ["-w", `own/${i}`, "-w", "CHANGELOG.md", "-w", "package.json"],
      `${script}; touch "$CUES/${i}"; await-cue go`,
    ),
  );
  for (const i of scripts.keys()) await repo.awaitCue(String(i));
  repo.cue("go");
  const results = await Promise.all(runs.map(({ done }) => done));

  expect(results.map(({ outcome }) => outcome)).toEqual(Array(12).fill("landed"));
  expect(repo.read("CHANGELOG.md").match(/^- .*/gm).toSorted()).toEqual([
    "- Begin",
    ...Array.from({ length: 10 }, (_, i) => `- Line ${i}`),
  ]);
  expect(Object.keys(JSON.parse(repo.read("package.json")).dependencies)).toEqual(["first", "left", "right"]);
  expect(results.flatMap(({ merged }) => merged)).toContainEqual({ path: "package-lock.json", rule: "lockfile" });
  expect(Object.keys(JSON.parse(repo.read("package-lock.json")).packages)).toEqual(
    expect.arrayContaining(["node_modules/left", "node_modules/right"]),
  );
  repo.sh(install);
  expect(repo.git("status", "--short")).toBe("");
});

test("without its tool a lockfile stays a conflict, with the target's copy and the command to run", async () => {
  const repo = npmProject();
  const task = await bothAdd(repo);
  symlinkSync(repo.sh("command -v git"), join(repo.sandbox, "bin", "git"));
  const { code, reconciliation } = await repo.start(["land", task.id], { env: { PATH: join(repo.sandbox, "bin") } })
    .done;
  expect(code).toBe(20);
  expect(reconciliation.conflicts).toEqual([
    {
      path: "package-lock.json",
      kind: "lockfile",
      detail: expect.stringMatching(/npm is not installed. Regenerate it with: npm install --package-lock-only/),
    },
  ]);
  expect(repo.read("package-lock.json", reconciliation.workspace)).toBe(repo.read("package-lock.json"));
  expect((await repo.ambit("check", task.id)).code).toBe(20);

  repo.sh(reconciliation.conflicts[0].detail.split("with: ")[1], reconciliation.workspace);
  expect((await repo.ambit("check", task.id)).code).toBe(0);
  expect((await repo.ambit("land", task.id)).outcome).toBe("landed");
});

test("a change to the lockfile alone is neither merged as text nor dropped in silence", async () => {
  const repo = npmProject();
  const edited = repo.read("package-lock.json").replace('"version": "1.0.0"', '"version": "1.0.1"');
  const task = await repo.claim("Upgrade", ["-s", "package.json"], { "package-lock.json": edited });
  repo.sh(`${install} ./local/right`);
  repo.commit({});
  const { reconciliation } = await repo.ambit("land", task.id);
  expect(reconciliation.conflicts).toEqual([
    { path: "package-lock.json", kind: "lockfile", detail: expect.stringContaining("no manifest") },
  ]);
});

test("a tool that [permissions] denies is not run", async () => {
  const repo = npmProject('[permissions]\ndeny = ["npm install *"]\n');
  const { reconciliation } = await repo.ambit("land", (await bothAdd(repo)).id);
  expect(reconciliation.conflicts[0].detail).toContain('"npm install *"');
});

test("an upgrade that only the lockfile records is not dropped because a manifest changed as well", async () => {
  const repo = npmProject();
  const lock = (folder, version) => {
    const json = JSON.parse(repo.read("package-lock.json", folder));
    const resolved = `https://registry.npmjs.org/far/-/far-${version}.tgz`;
    json.packages[""].dependencies.far = "^1.0.0";
    json.packages["node_modules/far"] = { version, resolved, license: "MIT" };
    repo.write({ "package-lock.json": `${JSON.stringify(json, null, 2)}\n` }, folder);
  };
  repo.sh("npm pkg set dependencies.far=^1.0.0");
  lock(repo.root, "1.0.1");
  repo.commit({});
  const task = await bothAdd(repo);
  lock(task.workspace, "1.0.2");
  const { reconciliation } = await repo.ambit("land", task.id);
  expect(reconciliation.conflicts).toEqual([
    { path: "package-lock.json", kind: "lockfile", detail: expect.stringContaining("only the lockfile records") },
  ]);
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
