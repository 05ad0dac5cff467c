import { describe, expect, test } from "vitest";
import { change, filesOn, gatedRepo, land, landChange, noted, scripted, statuses } from "../support/queue.js";
import { scratchRepo } from "../support/repo.js";

const withChecks = (checks, files = {}) => scratchRepo({ "ambit.toml": `[checks]\n${checks}\n`, ...files });
const containing = (text) => expect.stringContaining(text);

test('with no checks the landing says "not checked", never "passed"', async () => {
  const landed = await landChange(scratchRepo(), { a: "" });
  expect(landed).toMatchObject({ code: 0, checked: false, checks: [], message: containing("not checked") });
  expect(landed.message).not.toContain("passed");
});

test("checks run as build, lint, test, others; `paths` skips, and what did not run is named", async () => {
  const repo = withChecks(`extra = 'echo extra >> $CUES/order'
test = 'echo test >> $CUES/order; test ! -e bad'
lint = { command = 'echo lint >> $CUES/order', paths = ["src"] }
build = 'echo build >> $CUES/order'`);
  expect(await landChange(repo, { "src/a": "" })).toMatchObject({ code: 0 });
  expect(noted(repo, "order")).toEqual(["build", "lint", "test", "extra"]);
  const refused = await landChange(repo, { bad: "" });
  expect(statuses(refused)).toEqual({ build: "passed", lint: "skipped", test: "failed", extra: "not-run" });
});

test("a check that mends files does not change the tree that the next one sees", async () => {
  const repo = withChecks("lint = 'echo good > a'\ntest = 'grep -q good a'", { a: "good\n" });
  expect(await landChange(repo, { a: "wrong\n" })).toMatchObject({ code: 22 });
});

test("progress tells a second try and the run on the target from the first try", async () => {
  const { stderr } = await landChange(gatedRepo(), { bad: "" });
  expect(stderr.match(/^Checking.*: test/gm)).toEqual([
    "Checking the merged tree: test",
    "Checking the merged tree again, after a failure: test",
    "Checking whether the target fails too: test",
  ]);
});

test("a check that never ends times out, and the queue moves on", async () => {
  const repo = withChecks("test = { command = 'test ! -e slow || await-cue never', timeout = '2s' }");
  const [slow, quick] = [await change(repo, { slow: "" }), await change(repo, { quick: "" })];
  const { results, stderr } = await land(repo, quick, slow);
  expect(stderr).toMatch(/The check test is still running, and times out after 2s\. Its output goes to \S+\.log/);
  expect(results).toMatchObject([
    { outcome: "landed" },
    { targetRed: false, checks: [{ status: "timed-out", output: containing("timed out after 2s") }] },
  ]);
  expect(filesOn(repo, `refs/ambit/${slow.id}/work`)).toContain("slow");
});

test("neither a weakened ambit.toml nor another command replaces the project's checks", async () => {
  const repo = gatedRepo();
  const task = await change(repo, { "ambit.toml": '[checks]\ntest = "true"\n', bad: "" });
  expect(await repo.start(["check", "--", "true"], { cwd: task.workspace }).done).toMatchObject({ code: 0 });
  const refused = await repo.start(["land"], { cwd: task.workspace }).done;
  expect(refused).toMatchObject({ code: 22, checks: [{ command: "./check", status: "failed" }] });
});

test("a configured check that cannot start fails", async () => {
  const refused = await landChange(withChecks("test = 'no-such-runner'"), { a: "" });
  expect(refused).toMatchObject({ code: 22, checks: [{ status: "failed", output: containing("not found") }] });
});

test("a denied check holds the task and names the rule, until the rule goes", async () => {
  const repo = gatedRepo({}, '[permissions]\ndeny = ["./check*"]');
  const task = await change(repo, { a: "" });
  expect(await land(repo, task)).toMatchObject({ code: 24, task: { phase: "held" }, message: containing("./check*") });
  expect(await repo.ambit("check", task.id)).toMatchObject({ error: { code: "check-denied" } });
  expect(noted(repo, "runs")).toEqual([]);
  repo.write({ "ambit.toml": '[checks]\ntest = "./check"\n' });
  expect(await land(repo, task)).toMatchObject({ code: 0, checked: true });
});

test("a pass is reused only for the same tree, command, set-up and copied files", async () => {
  const repo = gatedRepo({ ".gitignore": ".env\n" });
  const task = await change(repo, { a: "1" });
  const isReused = async (verb = "check") => (await repo.ambit(verb, task.id)).checks[0].reused ?? false;
  const configure = (settings) => repo.write({ "ambit.toml": `${settings}\n[checks]\ntest = "./check again"\n` });
  expect([await isReused(), await isReused()]).toEqual([false, true]);
  for (const alter of [
    () => repo.write({ a: "2" }, task.workspace),
    () => configure('copy = [".env"]'),
    () => repo.write({ ".env": "A=1" }),
    () => configure('copy = [".env"]\nsetup = "true"'),
  ]) {
    alter();
    expect(await isReused()).toBe(false);
  }
  expect(await isReused("land")).toBe(true);
  expect(noted(repo, "runs")).toHaveLength(5);
});

test("a failure is not reused", async () => {
  const repo = withChecks("test = 'test ! -e a || test -e $CUES/mended'");
  const task = await change(repo, { a: "" });
  expect(await land(repo, task)).toMatchObject({ code: 22 });
  repo.cue("mended");
  expect(await land(repo, task)).toMatchObject({ code: 0 });
});

describe("a red target", () => {
  test("without a report nobody is blamed, the mender lands, and the rest follow by themselves", async () => {
    const repo = gatedRepo({ bad: "" });
    const waiting = await change(repo, { a: "" });
    const refused = await land(repo, waiting);
    expect(refused).toMatchObject({ code: 22, targetRed: true, message: containing("not the cause") });
    expect(refused.message).toContain("`report`");
    expect(refused.options.map(({ name }) => name)).not.toContain("resume");
    expect(await land(repo, await scripted(repo, "rm bad"))).toMatchObject({ code: 0 });
    expect(await repo.task(waiting.id)).toMatchObject({ phase: "landed" });
  });

  test("the mender is found in a batch with a task that breaks the target anew", async () => {
    const repo = gatedRepo({ bad: "" });
    const tasks = [await change(repo, { a: "" }), await change(repo, { bad2: "" }), await scripted(repo, "rm bad")];
    expect((await land(repo, ...tasks)).results).toMatchObject([
      { outcome: "landed" },
      { outcome: "check-failed", targetRed: false },
      { outcome: "landed" },
    ]);
  });

  /** Each file in tests/ is a test, which fails if it says so. */
  const runner = `#!/bin/sh
echo >> $CUES/n
[ ! -e dies ] || exit "$(cat dies)"
for file in tests/*; do
  if grep -q fail $file || { grep -q flaky $file && [ $(wc -l < $CUES/n) -eq 2 ]; }
  then echo "<testcase name='$file'><failure message='$file is wrong'/></testcase>"
  else echo "<testcase name='$file'/>"; fi
done | { echo '<testsuite>'; cat; echo '</testsuite>'; } > junit.xml
! grep -q failure junit.xml
`;
  const reporting = (files = {}) =>
    withChecks("test = { command = './runner', report = 'junit.xml' }", {
      runner,
      "tests/old": "fail",
      "tests/good": "",
      ...files,
    });

  test("with a report only new failures count", async () => {
    const repo = reporting();
    const tasks = [await change(repo, { a: "" }), await change(repo, { "tests/new": "fail" })];
    const [landed, refused] = (await land(repo, ...tasks)).results;
    expect(landed).toMatchObject({ outcome: "landed", checks: [{ status: "already-failing" }] });
    expect(refused).toMatchObject({ targetRed: false, checks: [{ output: containing("tests/new is wrong") }] });
    expect(refused.checks[0].output).not.toContain("tests/old");
  });

  test("beside an old failure, a test that fails only on the retry blames nobody", async () => {
    expect(await landChange(reporting({ "tests/moody": "flaky" }), { a: "" })).toMatchObject({ code: 0 });
  });

  const oldReport = "<testsuite><testcase name='tests/old'><failure/></testcase></testsuite>";
  test.each([
    ["the run dies", {}, "echo 1 > dies"],
    ["the run ends early with status 0", {}, "echo 0 > dies"],
    ["it dies on the target too", { dies: "1" }, "touch a"],
    ["an old report lies there", { "junit.xml": oldReport }, "echo 1 > dies"],
    ["the report lacks tests that passed", {}, "rm tests/good"],
  ])("nothing is excused when %s", async (_, files, script) => {
    const repo = reporting(files);
    const tip = repo.tip();
    expect(await land(repo, await scripted(repo, script))).toMatchObject({ code: 22, checks: [{ status: "failed" }] });
    expect(repo.tip()).toBe(tip);
  });
});

describe("with no config", () => {
  const nodeProject = (scripts, files = {}) => scratchRepo({ "package.json": JSON.stringify({ scripts }), ...files });

  test("a task cannot take a detected check away, and a script whose tool is missing fails", async () => {
    const repo = nodeProject({ test: "true" });
    const tasks = [
      await change(repo, { "package.json": "{}" }),
      await change(repo, { "package.json": '{"scripts":{"test":"no-such-runner"}}' }),
    ];
    for (const task of tasks) expect(await land(repo, task)).toMatchObject({ code: 22, targetRed: false });
  });

  test("doctor shows what is detected, and init writes it once", async () => {
    const repo = nodeProject({ build: "true", lint: "true", test: "true" });
    const shown = async () =>
      (await repo.ambit("doctor")).findings.filter(({ name }) => /^check /.test(name)).map(({ detail }) => detail);
    const commands = ["npm run build", "npm run lint", "npm run test"];
    expect(await shown()).toEqual(commands.map((command) => `${command} (detected)`));
    repo.write({ "ambit.toml": 'land = "auto"' });
    expect(await repo.ambit("init")).toMatchObject({ outcome: "ok" });
    expect(await shown()).toEqual(commands);
    expect(await repo.ambit("init")).toMatchObject({ outcome: "unchanged" });
    expect(repo.read("ambit.toml")).toMatch(/^land = "auto"\n/);
  });

  test("a detected tool that is not installed is named as not run, after init too", async () => {
    const repo = scratchRepo({ "go.mod": "module example.com/app\n", "main.go": "package main\n" });
    repo.sh(`ln -s "$(command -v git)" ${repo.sandbox}/bin/git`);
    repo.env.PATH = `${repo.sandbox}/bin`;
    const notRun = { name: "test", status: "not-run", output: "go is not installed" };
    const expected = { code: 0, checked: false, checks: expect.arrayContaining([expect.objectContaining(notRun)]) };
    expect(await landChange(repo, { a: "" })).toMatchObject(expected);
    expect((await repo.ambit("doctor")).findings).toContainEqual(
      expect.objectContaining({ name: "check test", status: "warning" }),
    );
    await repo.ambit("init");
    expect(await landChange(repo, { b: "" })).toMatchObject(expected);
  });

  function withOnly(tools, files) {
    const repo = scratchRepo(files);
    repo.sh(`ln -s "$(command -v git)" ${repo.sandbox}/bin/git`);
    repo.write(Object.fromEntries(tools.map((tool) => [`bin/${tool}`, "#!/bin/sh\n"])), repo.sandbox);
    repo.env.PATH = `${repo.sandbox}/bin`;
    return repo;
  }

  test("init makes no gate of a linter that set-up does not install, though the checkout's .venv has it", async () => {
    const repo = withOnly(["python3"], { "requirements.txt": "pytest\n", "ruff.toml": "" });
    repo.write({ ".venv/bin/ruff": "#!/bin/sh\n" });
    await repo.ambit("init");
    expect(repo.read("ambit.toml")).toMatch(/^# ruff is not installed\n# lint = .*\ntest = /m);
  });

  test("doctor ends with its warnings, and says when no check can run", async () => {
    const repo = withOnly([], { "pyproject.toml": "[dependency-groups]\ntest = ['pytest']", "uv.lock": "" });
    const { code, findings, message } = await repo.ambit("doctor");
    expect([code, message.split("\n")[0]]).toEqual([
      0,
      "No problems found. See 3 warnings: set-up, check test, checks.",
    ]);
    expect(findings.filter(({ name }) => ["set-up", "checks"].includes(name))).toMatchObject([
      { detail: containing("uv is not installed") },
      { detail: containing('None can run, so work lands "not checked"') },
    ]);
  });
});

test("a task that a red target turned away goes on with the next batch after the user mends it", async () => {
  const repo = gatedRepo({ bad: "" });
  const waiting = await change(repo, { a: "" });
  expect(await land(repo, waiting)).toMatchObject({ code: 22, targetRed: true });
  repo.sh("git rm -q bad; git commit -qm Mend");
  await landChange(repo, { b: "" });
  expect(await repo.task(waiting.id)).toMatchObject({ phase: "landed" });
});
