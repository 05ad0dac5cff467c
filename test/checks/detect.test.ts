import { describe, expect, test } from "vitest";
import { reportVariable } from "../../src/checks/check.js";
import { detectChecks } from "../../src/checks/detect.js";
import { project } from "./project.js";

type Files = Parameters<typeof project>[0];

const detect = (files: Files) => detectChecks(project(files));
const commands = async (files: Files) => Object.fromEntries((await detect(files)).map((c) => [c.name, c.command]));
const testCheck = async (files: Files) => (await detect(files)).find(({ kind }) => kind === "test");
const scripts = (scripts: object, rest = {}) => ({ "package.json": { scripts, ...rest } });

test("a project with nothing to go by has no checks, and no file of it is read", async () => {
  const text = () => Promise.reject(new Error("read"));
  expect(await detectChecks({ names: ["README.md", "main.py"], text })).toEqual([]);
});

test("several ecosystems are named apart and ordered builds, lints, tests", async () => {
  const found = await commands({ ...scripts({ test: "jest", build: "make" }), "go.mod": "" });
  expect(Object.keys(found)).toEqual(["build-npm", "build-go", "lint-go", "test-npm", "test-go"]);
});

test("a package.json with no checks does not count as an ecosystem", async () => {
  const placeholder = scripts({ test: 'echo "Error: no test specified" && exit 1' });
  expect(Object.keys(await commands({ ...placeholder, "Cargo.toml": "" }))).toEqual(["build", "lint", "test"]);
});

describe("package.json", () => {
  test.each([
    ["npm", {}, {}],
    ["pnpm", { "pnpm-lock.yaml": "" }, {}],
    ["bun", { "bun.lockb": "" }, {}],
    ["yarn", { "package-lock.json": "" }, { packageManager: "yarn@4.1.0" }],
  ])("runs scripts with %s", async (tool, files, fields) => {
    expect(await detect({ ...scripts({ lint: "eslint ." }, fields), ...files })).toEqual([
      { name: "lint", kind: "lint", detected: true, command: `${tool} run lint`, tool },
    ]);
  });

  test("one that does not parse fails instead of going unchecked", async () => {
    expect(await commands({ "package.json": "{" })).toEqual({ test: "npm run test" });
  });

  test("watchers are passed over", async () => {
    const found = await commands(
      scripts({ build: "npm run dev", dev: "tsc -w", test: "jest --watchAll", "test:ci": "jest --watchAll=false" }),
    );
    expect(found).toEqual({ test: "npm run test:ci" });
  });

  test.each([
    [{}, "{}", "tsc --noEmit"],
    [{}, '{\n "files": [],\n "references": [{ "path": "app" }] }', "tsc --build"],
    [{ typecheck: "vue-tsc" }, "{}", "npm run typecheck"],
    [{ build: "npm run compile", compile: "tsc" }, "{}", undefined],
  ])("checks types given %j and %j", async (given, tsconfig, expected) => {
    const files = { ...scripts(given, { devDependencies: { typescript: "5" } }), "tsconfig.json": tsconfig };
    expect((await commands(files)).typecheck).toBe(expected);
  });

  test.each([
    ["vitest run", 'npm run test -- --reporter=default --reporter=junit --outputFile.junit="$AMBIT_REPORT"'],
    ["TZ=UTC mocha --reporter spec test/", 'npm run test -- --reporter xunit --reporter-option output="$AMBIT_REPORT"'],
    ["node --test test/*.js", expect.stringMatching(/^NODE_OPTIONS=".*junit.*" npm run test$/)],
  ])("asks `%s` for a report", async (script, command) => {
    expect(await testCheck(scripts({ test: script }))).toMatchObject({ command, report: reportVariable });
  });

  test.each<Files>([
    scripts({ test: "mocha && eslint ." }),
    scripts({ test: "mocha", posttest: "eslint ." }),
    scripts({ test: "mocha -b" }),
    scripts({ test: "mocha" }, { mocha: { bail: true } }),
    { ...scripts({ test: "mocha" }), ".mocharc.yml": "bail: true" },
    scripts({ test: "nyc mocha" }),
    scripts({ test: "vitest --coverage" }),
    scripts({ test: "vitest --config ci/vitest.ts" }),
    { ...scripts({ test: "vitest" }), "vite.config.ts": "coverage: { thresholds: {} }" },
    scripts({ test: "node --test --test-reporter=dot" }),
    scripts({ test: "bun test" }),
  ])("asks for no report where it could hide a failure: %j", async (files) => {
    expect(await testCheck(files)).toEqual({
      name: "test",
      kind: "test",
      detected: true,
      command: "npm run test",
      tool: "npm",
    });
  });
});

describe("Python", () => {
  test("needs evidence of each tool", async () => {
    expect(await detect({ "requirements.txt": "flask\r\n# pytest\r\n", "tests/test_a.py": "" })).toEqual([]);
    expect(await commands({ "ruff.toml": "" })).toEqual({ lint: "ruff check --no-fix ." });
  });

  test.each<[Files, string | undefined]>([
    [{ "tox.ini": "commands = {envpython} -m unittest -v {posargs}\r\n" }, "PYTHONPATH=. python3 -m unittest"],
    [{ "setup.py": "", Makefile: "test:\n\tpython -m unittest discover $(ARGS)\n" }, "python3 -m unittest"],
    [{ Makefile: "test:\n\tpython -m unittest discover -s checks\n" }, undefined],
    [{ Makefile: "# python -m unittest\n" }, undefined],
  ])("runs unittest where the project runs it from the root: %j", async (files, command) => {
    expect((await commands(files)).test).toBe(command);
  });

  test("runs pytest in the environment that set-up fills", async () => {
    expect(await testCheck({ "requirements-dev.txt": "pytest==8\r\n" })).toMatchObject({
      command: expect.stringMatching(/^python3 -m pytest --continue-on-collection-errors /),
      tool: "python3",
      report: reportVariable,
    });
  });

  test("with nothing to install, puts the worktree ahead of any installed copy", async () => {
    const files = { "pyproject.toml": "[project]\nname = 'a'\n[tool.pytest.ini_options]", "src/a.py": "" };
    expect(await testCheck(files)).toMatchObject({
      command: expect.stringMatching(/^PYTHONPATH=src:\. pytest /),
      tool: "pytest",
    });
  });

  test("with set-up turned off, needs no installer and imports from the worktree", async () => {
    const manifest = "[build-system]\n[dependency-groups]\ndev = ['pytest', 'ruff']";
    expect(
      await detectChecks(project({ "pyproject.toml": manifest, "uv.lock": "", "src/a.py": "" }), false),
    ).toMatchObject([
      { tool: "ruff" },
      { command: expect.stringMatching(/^PYTHONPATH=src:\. pytest /), tool: "pytest" },
    ]);
  });

  test.each(["-x", "-vx", "--maxfail=2", "--cov --cov-fail-under=90"])(
    "asks for no report with %s",
    async (options) => {
      expect(await testCheck({ "pytest.ini": `[pytest]\r\naddopts = ${options}\r\n` })).not.toHaveProperty("report");
    },
  );
});

describe("compiled languages", () => {
  test("Go drops no binary, and covers every module of a workspace", async () => {
    expect((await commands({ "go.mod": "" })).build).toBe("go build -o /dev/null ./...");
    expect((await commands({ "go.work": "" })).test).toContain("go list -m");
  });

  test("Cargo refuses a committed lockfile that is stale", async () => {
    const [build] = await detect({ "Cargo.toml": "", "Cargo.lock": "" });
    expect(build.command).toBe("cargo build --locked --workspace --target-dir target");
  });

  test("Cargo builds the workspace in its own target folder, and can do without clippy", async () => {
    expect(await detect({ "Cargo.toml": "" })).toMatchObject([
      { command: "cargo build --workspace --target-dir target", tool: "cargo" },
      { tool: "cargo-clippy" },
      { tool: "cargo" },
    ]);
  });

  test("dotnet is told the solution when there is a choice", async () => {
    expect((await commands({ "My App.sln": "", "a.csproj": "" })).test).toBe("dotnet test 'My App.sln'");
    expect(await commands({ "a.csproj": "<Project/>" })).toEqual({ build: "dotnet build" });
  });

  test("Gradle prefers its wrapper and goes on past a red module", async () => {
    expect(await testCheck({ gradlew: "", "build.gradle.kts": "" })).toMatchObject({
      command: expect.stringMatching(/^\.\/gradlew test --continue/),
      report: "**/build/test-results/test",
    });
    expect(await testCheck({ "build.gradle": "test { failFast = true }" })).not.toHaveProperty("report");
  });

  test("Maven has a report only for a single module", async () => {
    expect(await testCheck({ "pom.xml": "<project/>" })).toHaveProperty("report");
    expect(await testCheck({ "pom.xml": "<project><modules></modules></project>" })).not.toHaveProperty("report");
  });
});
