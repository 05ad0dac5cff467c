import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchRepo } from "../support/repo.js";

const run = ["run", "Do it", "-w", "src", "--", "true"];

function expectRefused(result, cause) {
  expect(result).toMatchObject({ code: 2, outcome: "error", error: { message: expect.stringMatching(cause) } });
  expect(result.error.hints.length).toBeGreaterThan(0);
  expect(result.stderr).toBe("");
}

async function expectAllRefused(repo, cases) {
  for (const [args, cause, options] of cases) expectRefused(await repo.start(args, options).done, cause);
  expect((await repo.ambit("log")).events).toEqual([]);
}

test("no scope, one that is outside the repository, or unbalanced braces is a usage error that names the cause", async () => {
  await expectAllRefused(scratchRepo(), [
    [["run", "Do it", "--", "true"], /No scope/],
    [["claim", "Do it", "-w", "../other"], /repository/],
    [["claim", "Do it", "-w", "src/{a,b"], /unbalanced braces/],
    [["claim", "Do it", "-w", ""], /empty/],
  ]);
});

test("outside a repository, before the first commit, on a detached HEAD and with no identity", async () => {
  const repo = scratchRepo(null);
  await expectAllRefused(repo, [
    [run, /not in a git repository/, { cwd: repo.cues }],
    [run, /no commit yet/],
  ]);
  repo.commit({});
  repo.git("checkout", "-q", "--detach");
  await expectAllRefused(repo, [[run, /detached HEAD/]]);
  repo.git("checkout", "-q", "main");
  repo.write({ ".gitconfig": "[user]\nuseConfigOnly = true\n" }, repo.env.HOME);
  await expectAllRefused(repo, [[run, /no identity/]]);
});

test("an agent that cannot be started, or that has nowhere to work", async () => {
  const repo = scratchRepo({ "ambit.toml": '[agents.mine]\ncommand = "no-such-agent --go"', "plain.sh": "true" });
  const start = run.slice(0, 4);
  await expectAllRefused(repo, [
    [start, /No agent command/],
    [[...start, "--", ""], /No agent command/],
    [[...start, "--", "no-such-agent"], /no-such-agent was not found/],
    [[...start, "--", "./plain.sh"], /not executable/],
    [[...start, "--agent", "mine"], /no-such-agent was not found/],
    [[...start, "--agent", "mien"], /no agent "mien"/],
    [[...start, "--wait", "--", "true"], /cannot keep workspaces/, { env: { AMBIT_HOME: join(repo.root, "home") } }],
  ]);
});

test("a command line that makes no sense", async () => {
  const claim = ["claim", "Do it", "-w", "src"];
  const repo = scratchRepo();
  await expectAllRefused(repo, [
    [["clam"], /Did you mean claim/],
    [[...claim, "--wiat"], /Did you mean --wait/],
    [[...claim, "--wait", "--split"], /Choose one/],
    [[...claim, "--lease", "soon"], /duration/],
    [[...claim, "--target", "nowhere"], /no branch "nowhere"/],
    [["claim", " ", "-w", "src"], /must not be empty/],
    [["narrow", "t-abcdef"], /patterns must name at least one/],
    [["land"], /No task was named/],
    [["show", "t-zzzzzz"], /no task/],
    [["log", "-n", "many"], /whole number/],
  ]);
  expect((await repo.ambit(...claim, "src/b.ts")).error.hints[0]).toContain("quote it");
});

test("the limits on intents, entries and brace expansion are stated", async () => {
  await expectAllRefused(scratchRepo(), [
    [["claim", "x".repeat(100_001), "-w", "src"], /limit is 100000/],
    [["claim", "Do it", ...Array.from({ length: 1001 }, (_, n) => ["-w", `${n}.ts`]).flat()], /limit is 1000/],
    [["claim", "Do it", "-w", "{a,b}".repeat(100)], /limit is 256/],
  ]);
});

test("a bad ambit.toml refuses new work, while looking, stop and release go on and say so", async () => {
  const repo = scratchRepo();
  const { id } = await repo.claim("Before", ["-w", "docs"], { "docs/a.md": "1" });
  for (const [source, cause] of [
    ["open_path = []", /Did you mean "open_paths"/],
    ['protected_paths = ["{a"]', /protected_paths.*unbalanced/],
    ['land = "auto"\n[checks', /line 2/],
  ]) {
    repo.write({ "ambit.toml": source });
    expectRefused(await repo.ambit(...run), cause);
  }
  expectRefused(await repo.ambit("land", id), /line 2/);
  for (const args of [["status"], ["stop", id], ["release", id]])
    expect(await repo.ambit(...args)).toMatchObject({ code: 0, notes: [expect.stringContaining("line 2")] });
});

test("an ambit.toml that cannot be read is never taken for a missing one", async () => {
  const repo = scratchRepo();
  for (const script of ["ln -s missing ambit.toml", "rm ambit.toml; ln -s ambit.toml ambit.toml"]) {
    repo.sh(script);
    expectRefused(await repo.ambit(...run), /ambit.toml cannot be read/);
  }
});

test("ambit.toml may have a BOM and CRLF, in commands of several lines too", async () => {
  const source = `[checks]\ntest = """\ncd src\ntest -e a.ts\n"""\n[agents.mine]\ncommand = '''\nmkdir src\ntouch src/a.ts\n'''\n`;
  const repo = scratchRepo({ "ambit.toml": `\uFEFF${source.replaceAll("\n", "\r\n")}` });
  expect(await repo.ambit("run", "Do it", "-w", "src", "--agent", "mine")).toMatchObject({ checked: true });
  expect(repo.git("ls-files", "src")).toBe("src/a.ts");
});

test("without --json an error goes to stderr, with its next step and no stack trace", async () => {
  const { code, stdout, stderr } = await scratchRepo().start(["claim", "Do it"], { json: false }).done;
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toBe("error: No scope was given.\n  Say what the task will write, as in --write 'src/**'.\n");
});
