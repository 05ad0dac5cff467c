import { describe, expect, test } from "vitest";
import { Git } from "../../src/git/git.js";
import { dependenciesOutside, outsideIn } from "../../src/workspace/local-dependencies.js";
import { sourcesOf } from "../../src/workspace/reuse/setup-sources.js";
import { change, gatedRepo, land, landChange, noted } from "../support/queue.js";
import { scratchRepo } from "../support/repo.js";

describe("what a set-up reads", () => {
  const sources = (command, files) =>
    sourcesOf(command, {
      paths: Object.keys(files),
      text: (path) => (typeof files[path] === "object" ? JSON.stringify(files[path]) : files[path]),
    });
  const generates = { scripts: { postinstall: "node gen.js" } };
  const editable = "python3 -m venv .venv && .venv/bin/python -m pip install -e '.[dev]'";

  test.each([
    ["a lifecycle script", "npm ci", { "package.json": generates }],
    ["a script that one calls", "yarn", { "package.json": { scripts: { prepare: "yarn gen", gen: "tsc" } } }],
    ["a member's script", "pnpm install", { "pnpm-workspace.yaml": "", "a/package.json": generates }],
    [
      "a linked package's script",
      "npm ci",
      { "package.json": { dependencies: { a: "file:a" } }, "a/package.json": generates },
    ],
    ["an injected member", "pnpm i", { "package.json": { dependenciesMeta: { a: { injected: true } } } }],
    ["a program of the user's", "npm ci && ./generate", {}],
    ["a copy of the whole tree", "cp -r . node_modules/self", {}],
    ["a Python install that copies", "pip install .", {}],
    ["an editable install that compiles", editable, { "setup.py": "setup(ext_modules=[x])" }],
    ["a build hook", "uv sync", { "pyproject.toml": "[tool.hatch.build.hooks.custom]" }],
  ])("with %s, it may be any file", (_, command, files) => {
    expect(sources(command, files)).toBe("any");
  });

  test.each([
    [
      "HUSKY=0 npm ci --include=dev",
      { "package.json": { scripts: { prepare: "husky || true" } }, "example/package.json": generates },
    ],
    ["npm ci", { "package.json": { dependencies: { a: "file:src" } } }],
    [editable, { "pyproject.toml": '[project]\nname = "a"' }],
    [editable, { "pyproject.toml": 'source-path = "src"\ninclude = [{ path = "src", format = "sdist" }]' }],
    ["([ -e poetry.lock ] || trap 'rm -f poetry.lock' EXIT; A=1 poetry install)", {}],
  ])("%s reads no ordinary source", (command, files) => {
    const found = sources(command, files);
    expect(found).toBeInstanceOf(Array);
    expect([...found].filter((path) => /^src|\*/.test(path))).toEqual([]);
  });

  test.each([
    ["yarn install", { "package.json": { dependencies: { a: "file:./lib" } } }, "lib"],
    ["npm ci", { "package.json": { dependencies: { a: "./a.tgz" } } }, "a.tgz"],
    ["npm ci", { "package.json": { scripts: { postinstall: "prisma generate" } } }, "**/*.prisma"],
    ["pip install -r requirements.txt", { "requirements.txt": "./libs/a\n" }, "libs/a"],
    [editable, { "pyproject.toml": 'version = { attr = "a.__version__" }' }, "**/a/__init__.py"],
    ["cd db && cp *.sql ../node_modules", {}, "db/*.sql"],
  ])("%s reads what it copies or generates from", (command, files, path) => {
    expect(sources(command, files)).toContain(path);
  });
});

test("code that set-up generates into node_modules is made from the tree that is checked", async () => {
  const repo = scratchRepo({
    "ambit.toml": 'setup = "sh generate"\n[checks]\ntest = "grep -qx ok node_modules/client"\n',
    generate: "mkdir -p node_modules; cp schema node_modules/client\n",
    schema: "ok\n",
  });
  expect(await landChange(repo, { a: "" })).toMatchObject({ code: 0 });
  expect(await landChange(repo, { schema: "broken\n" })).toMatchObject({ code: 22, targetRed: false });
});

test("what a check wrote among the dependencies is undone, at the cost of one more set-up at most", async () => {
  const repo = scratchRepo({
    "ambit.toml": `setup = 'basename "$PWD" >> $CUES/setups; mkdir -p node_modules/.cache; touch node_modules/.cache/old node_modules/lib'
[checks]\ntest = "sh -e check"\n`,
    check: `cd node_modules; test ! -e .cache/new; test ! -s .cache/old; test -f lib; test ! -s lib
echo 1 | tee .cache/new .cache/old; if [ -e ../patches ]; then echo 1 > lib; fi\n`,
  });
  const setUpsAfter = async (name) => {
    expect(await landChange(repo, { [name]: "" })).toMatchObject({ code: 0, checks: [{ status: "passed" }] });
    return noted(repo, "setups").filter((slot) => slot.startsWith("check")).length;
  };
  expect([
    await setUpsAfter("a"),
    await setUpsAfter("patches"),
    await setUpsAfter("b"),
    await setUpsAfter("c"),
  ]).toEqual([1, 1, 2, 2]);
});

test("a warm worktree has each tracked file as a clone would write it", async () => {
  const hides = "git update-index --skip-worktree a.txt; echo edited > a.txt";
  const repo = scratchRepo({
    "ambit.toml": `[checks]\ntest = "grep -qx one a.txt && { test ! -e hides || { ${hides}; }; }"\n`,
    "a.txt": "one\n",
  });
  expect(await landChange(repo, { hides: "" })).toMatchObject({ code: 0 });
  repo.sh("git rm -q hides; git commit -qm 'Hide nothing'");
  expect(await landChange(repo, { b: "" })).toMatchObject({ code: 0, checks: [{ status: "passed" }] });
  expect(await landChange(repo, { ".gitattributes": "a.txt eol=crlf\n" })).toMatchObject({ code: 22 });
});

test("a pass is not reused against another base, or with other variables", async () => {
  const repo = gatedRepo();
  const task = await change(repo, { a: "" });
  const isReused = async (env = {}) => (await repo.start(["check", task.id], { env }).done).checks[0].reused ?? false;
  expect([await isReused({ QUICK: "1" }), await isReused(), await isReused({ TERM: "other" })]).toEqual([
    false,
    false,
    true,
  ]);
  repo.commit({}, "Another base, with the same tree");
  await land(repo, task);
  expect(noted(repo, "runs")).toHaveLength(3);
});

test("an agent's own check is reused by its landing", async () => {
  const repo = gatedRepo();
  expect(await repo.run("Add", ["-w", "a"], "touch a; ambit check").done).toMatchObject({ checks: [{ reused: true }] });
});

test("a worktree that cannot be checked out for any tree is an error, and no verdict", async () => {
  const repo = gatedRepo({ ".gitattributes": "*.big filter=store\n", "a.big": "1\n" });
  const task = await change(repo, { b: "" });
  repo.sh(
    "git config filter.store.clean cat; git config filter.store.smudge false; git config filter.store.required true",
  );
  expect(await land(repo, task)).toMatchObject({ outcome: "error", error: { code: "no-worktree" } });
  repo.git("config", "filter.store.smudge", "cat");
  expect(await land(repo, task)).toMatchObject({ code: 0, checked: true });
});

describe("a dependency outside the repository", () => {
  const node = (spec) => ["package.json", JSON.stringify({ devDependencies: { lib: spec } })];

  test.each([
    ...["../lib", "..", "file:../lib", "file:./../lib", "link:../lib", "portal:../lib", "workspace:../lib"].map(node),
    ...["/srv/lib", "~/lib", "file:///srv/lib", "git+file:../lib", "../lib-1.0.0.tgz"].map(node),
    ["package.json", '{"workspaces":["../lib"]}'],
    ["package.json", '{"pnpm":{"overrides":{"lib":"link:../lib"}}}'],
    ["pnpm-workspace.yaml", "packages:\n  - '../lib'\n"],
    ...["../lib", "-e ../lib", "--editable=../lib", "lib @ file:../lib", "-r ../base.txt"].map((line) => [
      "requirements-dev.txt",
      line,
    ]),
    ["pyproject.toml", "lib = { path = '../lib', editable = true }"],
    ["pyproject.toml", 'dependencies = ["lib @ {root:uri}/../lib"]'],
    ["crates/a/Cargo.toml", 'lib = { path="../../../lib" }'],
    ["go.mod", "replace a.example/lib => ../lib"],
    ["go.work", "use (\n\t.\n\t../lib\n)"],
    ["Gemfile", "gem 'lib', path: '../lib'"],
    ["settings.gradle.kts", 'includeBuild("../lib")'],
    ["a.csproj", '<ProjectReference Include="..\\Lib\\Lib.csproj" />'],
  ])("is found in %s: %s", (file, text) => {
    expect(outsideIn(file, text)).toEqual([expect.stringContaining(` in ${file}`)]);
  });

  test("is named when a task adds it and then fails", async () => {
    const refused = await landChange(gatedRepo({}, 'setup = ""'), { "requirements.txt": "../lib\n", bad: "" });
    expect(refused).toMatchObject({ targetRed: false, notes: [expect.stringContaining("../lib in requirements.txt")] });
  });

  test("is named at any depth, and a path that stays inside is not", async () => {
    const repo = scratchRepo({
      "package.json": '{"main":"../x","dependencies":{"a":"~1.0.0","b":"user/repo"}}',
      "packages/a/package.json": '{"dependencies":{"b":"../b","lib":"../../../lib"}}',
    });
    expect(await dependenciesOutside(new Git(repo.root), repo.tip())).toEqual([
      "../../../lib in packages/a/package.json",
    ]);
  });
});
