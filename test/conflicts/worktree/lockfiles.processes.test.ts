import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addTogether } from "./add-dependencies.js";
import { bothAdd, install, npmProject } from "./npm-project.js";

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

test("tasks that each claim and add the first npm package of a kind run together and land", async () => {
  const repo = npmProject('[checks]\ntest = "npm ci --dry-run"\n');
  await addTogether(repo, ["left", "right"], {
    claim: (name) => [`package.json#devDependencies.${name}`],
    add: (name) => `${install} --save-dev ./local/${name}`,
    lockfile: "package-lock.json",
  });
  expect(Object.keys(JSON.parse(repo.read("package.json")).devDependencies)).toEqual(["left", "right"]);
  expect(repo.sh(`${install} > /dev/null; git status --short`)).toBe("");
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
