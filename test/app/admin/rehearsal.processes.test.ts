import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isRunning, scratchRepo } from "../../support/repo.js";

/** With a PATH that has no agent CLI, whatever this machine has installed. */
function doctor(repo, ...flags) {
  const tools = join(repo.sandbox, "tools");
  if (!existsSync(tools))
    repo.sh(`mkdir ${tools}; for it in git sh sleep date cat; do ln -s "$(command -v $it)" ${tools}; done`);
  return repo.start(["doctor", ...flags], { env: { PATH: `${tools}:${join(repo.sandbox, "bin")}` } });
}

async function deep(repo) {
  const { code, findings } = await doctor(repo, "--deep").done;
  const of = (name, status) => findings.find((it) => it.name === name && it.status === status)?.detail;
  return { code, findings, of };
}

const withConfig = (text, files = {}) => scratchRepo({ "ambit.toml": text, "a.txt": "a\n", ...files });

test("a rehearsal runs set-up and every check in a workspace, and leaves no task, worktree or ref behind", async () => {
  const repo = withConfig(
    `setup = 'echo made > built'\nformat = 'true'\n[checks]\ntest = 'test -e built && pwd > "$CUES/ran"'\ndocs = { command = 'true', paths = ["docs/**"] }\n`,
  );
  const state = () => repo.sh("git for-each-ref; git worktree list; git status --porcelain --ignored");
  const before = state();
  expect((await doctor(repo).done).message).toContain("ambit doctor --deep");
  expect(repo.hasCue("ran")).toBe(false);

  const { code, of } = await deep(repo);
  expect(code).toBe(0);
  for (const name of ["run set-up", "workspace", "run test", "run docs", "run format", "landing"])
    expect(of(name, "ok"), name).toBeDefined();
  const place = repo.read("ran", repo.cues).trim();
  expect([place.startsWith(repo.env.AMBIT_HOME), existsSync(place)]).toEqual([true, false]);
  expect(state()).toBe(before);
  expect((await repo.ambit("log")).events).toEqual([]);
});

test("a set-up that fails is a problem, with its output and the remedy, and no check runs", async () => {
  const repo = withConfig(`setup = 'echo no registry; exit 3'\n[checks]\ntest = ': > "$CUES/ran"'\n`);
  const { code, of } = await deep(repo);
  expect(code).toBe(2);
  expect(of("run set-up", "problem")).toMatch(/no task can start.*no registry.*set `setup`/s);
  expect(repo.hasCue("ran")).toBe(false);
});

test("a check that needs a file which only the checkout has is a problem, until `copy` lists the file", async () => {
  const config = `[checks]\ntest = 'cat .env'\n`;
  const repo = withConfig(config, { ".gitignore": ".env\n", ".env": "A=1\n" });
  const { code, of } = await deep(repo);
  expect([code, of("run test", "problem")]).toEqual([2, expect.stringContaining("list them in `copy`")]);
  repo.write({ "ambit.toml": `copy = [".env"]\n${config}` });
  expect((await deep(repo)).code).toBe(0);
});

test("what does not keep work from landing is a warning that names the cause", async () => {
  const report = '<testsuite><testcase name="old"><failure message="no"/></testcase><testcase name="ok"/></testsuite>';
  const repo = withConfig(
    `setup = 'echo more >> a.txt'
format = 'exit 1'
[checks]
known = { command = 'cat red.xml > out.xml; exit 1', report = "out.xml" }
none = { command = 'cat skipped.xml > out.xml', report = "out.xml" }
flaky = 'test -e "$CUES/once" || { : > "$CUES/once"; exit 1; }'
messy = 'echo 1 > coverage.txt'
`,
    {
      "red.xml": report,
      "skipped.xml": '<testsuite><testcase name="a"><skipped/></testcase></testsuite>',
      ".gitignore": "out.xml\n",
    },
  );
  const { code, of } = await deep(repo);
  expect(of("run set-up", "warning")).toContain("It changes a.txt");
  expect(of("run known", "warning")).toContain("adds no new failure still lands");
  expect(of("run none", "warning")).toContain("ran no test");
  expect(of("run flaky", "warning")).toContain("then passed");
  expect(of("run messy", "warning")).toMatch(/coverage\.txt.*\.gitignore/s);
  expect(of("run format", "warning")).toContain("unformatted");
  expect(code).toBe(0);
});

test("a filter that fails, or that changes a new checkout, is named", async () => {
  const repo = scratchRepo({ ".gitattributes": "*.bin filter=vault\n", "a.bin": "a\n" });
  repo.sh("git config filter.vault.smudge false; git config filter.vault.clean cat");
  expect((await deep(repo)).of("workspace", "warning")).toContain('filter "vault" fails');
  repo.sh("git config filter.vault.required true");
  expect((await deep(repo)).of("workspace", "problem")).toContain("vault");
  repo.sh("git config filter.vault.smudge 'cat; echo more'");
  expect((await deep(repo)).of("workspace", "warning")).toContain("a.bin");
  expect(repo.git("worktree", "list").split("\n")).toHaveLength(1);
});

test("a key that cannot sign, and a remote that takes no push, are problems before any work is done", async () => {
  const repo = withConfig("push = true\n");
  repo.sh("git clone -q --bare . ../origin.git; git remote add origin ../origin.git");
  const tip = repo.tip();
  expect((await deep(repo)).of("landing", "ok")).toContain("origin");
  expect(repo.sh("git -C ../origin.git rev-parse main")).toBe(tip);
  repo.sh("git remote set-url --push origin ../gone.git");
  expect((await deep(repo)).of("landing", "problem")).toContain("could not push");
  repo.sh("git config commit.gpgsign true; git config gpg.program false");
  expect((await deep(repo)).of("landing", "problem")).toContain("signing failed");
});

test.each([
  ["an agent that is not installed", 'agent = "codex"', "agent"],
  ["a set-up that is denied", "setup = 'make deps'\n[permissions]\ndeny = ['make *']", "set-up"],
  ["pull requests with no forge", 'land = "pr"', "forge"],
])("even plain doctor finds %s, with which no task can start", async (_, config, name) => {
  const { code, findings } = await doctor(withConfig(config)).done;
  expect([code, findings.filter(({ status }) => status === "problem").map((it) => it.name)]).toEqual([2, [name]]);
});

test("a rehearsal that is interrupted ends its check and removes its worktree", async () => {
  const repo = withConfig(`[checks]\ntest = 'echo $$ > "$CUES/pid"; : > "$CUES/began"; await-cue never'\n`);
  const running = doctor(repo, "--deep");
  await repo.awaitCue("began");
  running.child.kill("SIGINT");
  expect((await running.done).error.code).toBe("interrupted");
  expect(isRunning(repo, repo.read("pid", repo.cues).trim())).toBe(false);
  expect(readdirSync(repo.env.AMBIT_HOME, { recursive: true }).filter((path) => path.endsWith("a.txt"))).toEqual([]);
});
