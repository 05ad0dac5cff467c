import { describe, expect, test } from "vitest";
import { parseReport } from "../../src/checks/junit.js";
import { changedParts, labelOf, recipeOf } from "../../src/checks/recipe/recipe.js";
import { earlyStop } from "../../src/checks/stopped-early.js";
import { change, land, landChange, noted, scripted } from "../support/queue.js";
import { scratchRepo } from "../support/repo.js";

const tree = (files) => ({
  paths: Object.keys(files),
  text: async (path) => (typeof files[path] === "object" ? JSON.stringify(files[path]) : files[path]),
});
const scripts = (scripts, more = {}) => ({ "package.json": { scripts, ...more } });

describe("a failed run", () => {
  const report = { passed: ["a"], failed: [{ id: "b", message: "" }] };
  const stop = async ({ command = "pytest", files = {}, ...run }) =>
    earlyStop({
      command,
      recipe: await recipeOf(command, tree(files)),
      env: {},
      exitCode: 1,
      output: "",
      report,
      ...run,
    });

  test.each([
    ["said-so", { output: "!!!!!! Interrupted: 1 error during collection !!!!!!" }],
    ["said-so", { output: "Test Suites: 1 failed, 1 of 3 total" }],
    ["said-so", { report: parseReport('<testsuite tests="9"><testcase name="a"/></testsuite>', "") }],
    ["crashed", { exitCode: 139 }],
    ["crashed", { output: "panic: nil map" }],
    ["fails-fast", { command: "python -m pytest -qx" }],
    ["fails-fast", { env: { PYTEST_ADDOPTS: "--maxfail=2" } }],
    ["fails-fast", { files: { "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-x"' } }],
    ["fails-fast", { command: "npm test", files: scripts({ test: "mocha -b" }) }],
    ["fails-fast", { command: "npx vitest run", files: { "vitest.config.ts": "test: { bail: 1 }" } }],
    ["fails-fast", { command: "./ci.sh", files: { "ci.sh": "gotestsum -- -failfast" } }],
    ["chained", { command: "pytest --junitxml=r.xml unit && pytest slow" }],
    ["none-passed", { report: { ...report, passed: [] } }],
  ])("stopped early (%s): %j", async (why, run) => {
    expect(await stop(run)).toBe(why);
  });

  test.each([
    {},
    { command: "cd api && npm run build && jest --bail=0" },
    { command: "pip install pytest && pytest --junitxml=r.xml && echo done" },
    { command: "cargo nextest run --no-fail-fast" },
    { exitCode: 130, report: { passed: ["a"], failed: Array(130).fill(report.failed[0]) } },
  ])("reached its end: case %#", async (run) => {
    expect(await stop(run)).toBeUndefined();
  });
});

describe("how a check runs", () => {
  const changes = async (command, before, after) =>
    changedParts(await recipeOf(command, tree(before)), await recipeOf(command, tree({ ...before, ...after }))).map(
      labelOf,
    );
  const makefile = "RUN = pytest\ntest: unit\nunit:\n\t@$(RUN)\ndocs:\n\tsphinx\n";

  test.each([
    ["npm test", scripts({ test: "jest" }), scripts({ test: "true" }), "the script test in package.json"],
    [
      "yarn test",
      scripts({ test: "yarn unit", unit: "jest" }),
      scripts({ test: "yarn unit", unit: ":" }),
      "the script unit in package.json",
    ],
    [
      "npm run test",
      scripts({ test: "jest" }),
      scripts({ test: "jest", pretest: "rm a" }),
      "the script pretest in package.json",
    ],
    [
      "pnpm -r test",
      { "a/package.json": { scripts: { test: "jest" } } },
      { "a/package.json": {} },
      "the script test in a/package.json",
    ],
    [
      "npm test",
      scripts({ test: "jest" }),
      scripts({ test: "jest" }, { jest: {} }),
      "the settings of jest in package.json",
    ],
    ["npm test", scripts({ test: "vitest" }), { "vitest.config.ts": "x" }, "vitest.config.ts"],
    ["cd ci && ./all", { "ci/all": "#!/bin/sh\nbash unit", "ci/unit": "1" }, { "ci/unit": "2" }, "ci/unit"],
    [
      "uv run pytest",
      {},
      { "tests/conftest.py": 'collect_ignore = ["a.py"]' },
      "the settings of pytest in tests/conftest.py",
    ],
    [
      "make test",
      { Makefile: makefile },
      { Makefile: makefile.replace("pytest", "true") },
      "the rule unit in Makefile",
    ],
  ])("%s: a change is found (case %#)", async (command, before, after, label) => {
    expect(await changes(command, before, after)).toEqual([label]);
  });

  test.each([
    ["npm test", scripts({ test: "jest" }), scripts({ test: "jest", start: "x" }, { dependencies: { a: "1" } })],
    [
      "pytest tests/a.py",
      {},
      { "tests/a.py": "1", "pyproject.toml": "[project]", "conftest.py": "def client(): pass" },
    ],
    ["make test", { Makefile: makefile }, { Makefile: makefile.replace("sphinx", "mkdocs") }],
    ["grep -q ok a.txt; node --test a.js", {}, { "a.txt": "ok", "a.js": "1" }],
  ])("%s: other changes to the same files are not", async (command, before, after) => {
    expect(await changes(command, before, after)).toEqual([]);
  });
});

/** Each file in tests/ is a test, which fails or is skipped if it says so. */
const runner = `#!/bin/sh
echo run >> $CUES/runs
for file in tests/*; do
  echo "<testcase name='$file'>"
  if grep -q skip $file; then echo '<skipped/>'; elif grep -q fail $file || [ -e breaks-$(basename $file) ]; then echo '<failure/>'; fi
  echo '</testcase>'
done | { echo '<testsuite>'; cat; echo '</testsuite>'; } > $AMBIT_REPORT
! grep -q failure $AMBIT_REPORT
`;
const reporting = (files = {}, settings = "") =>
  scratchRepo({
    "ambit.toml": `${settings}\n[checks]\ntest = { command = "./runner", report = "$AMBIT_REPORT" }\n`,
    runner,
    "tests/a": "",
    "tests/b": "",
    ...files,
  });

test("a red target's run in which no test passed excuses nothing", async () => {
  const repo = reporting({ "tests/a": "fail", "tests/b": "fail" });
  const refused = await landChange(repo, { a: "" });
  expect(refused).toMatchObject({
    code: 22,
    targetRed: true,
    checks: [{ output: expect.stringContaining("No test passed") }],
  });
});

test("lost tests and a changed runner are named for their own task, and ordinary work costs no run", async () => {
  const repo = reporting();
  expect((await landChange(repo, { "tests/c": "" })).notes).toBeUndefined();
  expect(noted(repo, "runs")).toHaveLength(1);
  const tasks = [
    await change(repo, { "tests/d": "", "tests/e": "" }),
    await scripted(repo, "rm tests/a; echo skip > tests/b"),
    await change(repo, { other: "" }),
    await change(repo, { runner: `${runner}true\n` }),
  ];
  expect(await land(repo, ...tasks)).toMatchObject({
    outcome: "landed",
    notes: [
      `${tasks[1].id} deleted or skipped 2 tests of the check test.`,
      `${tasks[3].id} changed how the check test runs: runner.`,
    ],
  });
});

test("a repair that takes the failing test away waits for a person, who answers for that version alone", async () => {
  const repo = reporting({}, "repair_turns = 1");
  const held = await repo.run("Break it", ["-w", "**"], "if [ -e breaks-a ]; then rm tests/a; else touch breaks-a; fi")
    .done;
  expect(held).toMatchObject({ code: 24, message: expect.stringContaining("deleted or skipped 1 test") });
  repo.write(
    { runner: "#!/bin/sh\necho '<testsuite><testcase name=\"b\"/></testsuite>' > $AMBIT_REPORT\n" },
    held.task.workspace,
  );
  expect(await land(repo, held.task)).toMatchObject({ code: 24, message: expect.stringContaining("runs: runner") });
  expect(await land(repo, held.task)).toMatchObject({ code: 0 });
});

test("a change to a check that came before the repair is only named", async () => {
  const repo = reporting({}, "repair_turns = 1");
  const script = "if [ -e breaks-a ]; then rm breaks-a; else touch breaks-a; rm tests/b; echo '# Faster' >> runner; fi";
  const landed = await repo.run("Tidy the tests", ["-w", "**"], script).done;
  expect(landed).toMatchObject({
    code: 0,
    notes: [expect.stringContaining("runner"), expect.stringContaining("1 test")],
  });
});

test("under a drafted scope, a change to a check waits for a person", async () => {
  const repo = reporting();
  const result = (fields) => `echo '${JSON.stringify({ type: "result", ...fields })}'`;
  const claude = `#!/bin/sh
case "$*" in
  *--json-schema*) ${result({ structured_output: { write: ["runner"], share: [], read: [] } })} ;;
  *) echo true >> runner; ${result({ result: "Done" })} ;;
esac\n`;
  repo.write({ "bin/claude": claude }, repo.sandbox);
  const held = await repo.ambit("run", "Make the tests pass", "--agent", "claude");
  expect(held).toMatchObject({ code: 24, message: expect.stringContaining("changed how the check test runs") });
});
