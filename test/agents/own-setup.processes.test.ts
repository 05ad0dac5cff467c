import { spawn } from "node:child_process";
import { chmodSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { installations } from "../../src/agents/installed/installations.js";
import { withTrial } from "../../src/agents/installed/trial.js";
import { hideAgentClis } from "../support/no-agent-clis.js";
import { isRunning, scratchRepo, until, writeFiles } from "../support/repo.js";

const finish = `echo '{"type":"result","subtype":"success","result":"Done."}'`;
const subscribed = { ".claude/.credentials.json": '{"claudeAiOauth":{"accessToken":"dummy"}}' };

/** A repository whose PATH has no agent CLI but these scripts. */
function withStandIns(scripts, files = {}) {
  const repo = scratchRepo({ "a.txt": "a\n", ...files });
  const bin = join(repo.sandbox, "stand-ins");
  for (const [name, script] of Object.entries(scripts)) {
    writeFiles(bin, { [name]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(bin, name), 0o755);
  }
  symlinkSync(process.execPath, join(bin, "node"));
  symlinkSync(repo.sh("command -v git"), join(bin, "git"));
  repo.env.PATH = [bin, "/usr/bin", "/bin"].join(delimiter);
  hideAgentClis(repo);
  const run = (...flags) => repo.ambit("run", "Add retries", "-w", "a.txt", "--agent", "claude", ...flags);
  const findings = async (...flags) =>
    (await repo.ambit("doctor", ...flags)).findings.filter(({ name }) => / (login|guard)$/.test(name));
  return { repo, bin, run, findings };
}

test("a CLI's own state beside the project is no write outside, but another file there is", async () => {
  const state = ".claude.json .claude.json.backup .claude/history.jsonl .codex/log";
  const { repo, run } = withStandIns({ claude: `cd; for f in ${state} $MORE; do echo x >> $f; done; ${finish}` });
  repo.env.GIT_CONFIG_GLOBAL = join(repo.env.HOME, ".gitconfig");
  repo.env.HOME = dirname(repo.root);
  repo.sh("cd; git init -q .claude; git init -q .codex");
  expect(await run()).toMatchObject({ outcome: "unchanged", outside: [] });
  repo.env.MORE = "notes.txt";
  expect(await run()).toMatchObject({ code: 11, outside: [join(repo.env.HOME, "notes.txt")] });
});

test("a run, a start and doctor say that a key goes before the subscription, and do not show the key", async () => {
  const { repo, run, findings } = withStandIns({ claude: `touch "$CUES/started"; ${finish}` });
  writeFiles(repo.env.HOME, subscribed);
  expect(await findings()).toMatchObject([{ status: "ok", detail: expect.stringContaining("uses the subscription") }]);
  expect(repo.hasCue("started")).toBe(false);
  expect((await run()).stderr).toContain("claude uses the subscription");

  repo.env.ANTHROPIC_API_KEY = "dummy-value";
  const surprise = expect.stringMatching(/API key in ANTHROPIC_API_KEY, and not your subscription.*env -u/);
  const results = [await findings(), await run(), await run("--detach")];
  await repo.ambit("wait");
  expect(results).toMatchObject([
    [{ status: "warning", detail: surprise }],
    { notes: expect.arrayContaining([surprise]) },
    { outcome: "started", notes: [surprise] },
  ]);
  expect(JSON.stringify(results)).not.toContain("dummy-value");
});

test("an agent has its ignored files for its turn, without what init added, and no check has them", async () => {
  const script = `cat CLAUDE.local.md src/CLAUDE.local.md .claude/settings.local.json > a.txt
    find . -type f -not -name .git | sort > "$CUES/files"; ${finish}`;
  const { repo, run } = withStandIns(
    { claude: script },
    {
      ".gitignore": "CLAUDE.local.md\n.claude/\nnode_modules/\nGEMINI.md\n",
      "src/b.txt": "b\n",
      "ambit.toml": '[checks]\ntest = "test ! -e CLAUDE.local.md"\n',
    },
  );
  repo.write({
    "CLAUDE.local.md": "top\n",
    "src/CLAUDE.local.md": "inner\n",
    ".claude/settings.local.json": '{"model":"mine"}\n',
    ...{ "node_modules/x/CLAUDE.local.md": "", ".claude/worktrees/x/big": "", "GEMINI.md": "", "CLAUDE.md": "" },
  });
  await repo.ambit("init", "--agent", "claude");
  const result = await run();
  expect(result, result.stderr).toMatchObject({ outcome: "landed" });
  expect(repo.read("a.txt").replace(/\s/g, "")).toBe('topinner{"model":"mine"}');
  expect(repo.read("files", repo.cues).trim().split("\n").sort().join(" ")).toBe(
    "./.claude/settings.local.json ./.gitignore ./CLAUDE.local.md ./a.txt ./ambit.toml ./src/CLAUDE.local.md ./src/b.txt",
  );
  expect(
    repo.sh(
      "git worktree list --porcelain | sed -n 's/^worktree //p' | sed 1d | while read -r w; do git -C \"$w\" status -s --ignored; done",
    ),
  ).not.toContain("!!");
});

test("a login shell of an agent still finds what its PATH had", async () => {
  const { repo, run } = withStandIns({ claude: `bash -lc 'command -v ambit' > a.txt; ${finish}` });
  writeFiles(repo.env.HOME, { ".bash_profile": "PATH=/usr/bin:/bin\n" });
  await run();
  expect(repo.read("a.txt")).toMatch(/\/ambit\n$/);
});

test("doctor --deep fails for a CLI with no login only if the project uses it", async () => {
  const { repo, findings } = withStandIns({ claude: `echo '{"loggedIn": false}'; exit 1` });
  const detail = expect.stringContaining("claude auth login");
  expect(await findings("--deep")).toEqual([{ name: "claude login", status: "warning", detail }]);
  repo.write({ "ambit.toml": 'agent = "claude"\n' });
  expect(await findings("--deep")).toEqual([{ name: "claude login", status: "problem", detail }]);
});

test("doctor --deep finds a CLI that runs no hooks", async () => {
  const { findings } = withStandIns({ claude: `echo '{"loggedIn": true}'` });
  expect(await findings("--deep")).toMatchObject([
    { status: "ok" },
    { name: "claude guard", status: "warning", detail: expect.stringContaining("did not run the write guard") },
  ]);
});

test.each([...installations.keys()])("a trial of %s that hangs is stopped", async (name) => {
  const { repo, bin } = withStandIns({ [name]: "exec sleep 600" });
  const place = { name, program: join(bin, name), checkout: repo.root, env: repo.env, timeoutMs: 200 };
  await expect(withTrial(place, installations.get(name).tryGuard)).rejects.toThrow("did not answer within");
});

test("what an agent has left outside its process group is ended, but not the user's own process in the workspace", async () => {
  const detach = `node -e 'const c = require("child_process").spawn("sleep", ["601"], { detached: true, stdio: "ignore" }); c.unref(); console.log(c.pid)'`;
  const { repo, run } = withStandIns({
    claude: `${detach} > "$CUES/pid"; pwd > "$CUES/new"; mv "$CUES/new" "$CUES/folder"
      until [ -e "$CUES/go" ]; do sleep 0.05; done; ${finish}`,
  });
  const running = run();
  await until(() => repo.hasCue("folder"));
  const own = spawn("sleep", ["602"], { cwd: repo.read("folder", repo.cues).trim(), stdio: "ignore" });
  const left = Number(repo.read("pid", repo.cues));
  onTestFinished(() => {
    own.kill();
    if (isRunning(repo, left)) process.kill(left);
  });
  repo.cue("go");
  expect((await running).notes).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/were stopped: sleep 601/),
      expect.stringMatching(/Still running.*: sleep 602/),
    ]),
  );
  expect([isRunning(repo, left), isRunning(repo, own.pid)]).toEqual([false, true]);
});

test("a shared server that an agent started is left with what runs in it, and its other processes are ended", async () => {
  const detach = (program, script) =>
    `node -e 'child_process.spawn(process.argv[1], ["-c", process.argv[2]], { detached: true, stdio: "ignore" }).unref()' ${program} '${script}'`;
  const { repo, run } = withStandIns({
    claude: [
      detach('"$CUES/tmux"', 'sleep 600 & echo $! > "$CUES/pane"; wait'),
      detach("sh", 'echo $$ > "$CUES/server"; exec sleep 601'),
      'until [ -s "$CUES/pane" ] && [ -s "$CUES/server" ]; do sleep 0.05; done',
      finish,
    ].join("\n"),
  });
  symlinkSync("/bin/sh", join(repo.cues, "tmux"));
  const { notes } = await run();
  const [pane, server] = ["pane", "server"].map((name) => Number(repo.read(name, repo.cues)));
  onTestFinished(() => void (isRunning(repo, pane) && process.kill(pane)));
  expect([pane, server].map((pid) => isRunning(repo, pid))).toEqual([true, false]);
  expect(notes).toContainEqual(expect.stringMatching(/^Still running.*tmux/));
});

test("Claude Code is told that its background commands end with its final reply", async () => {
  const { repo, run } = withStandIns({ claude: `cat > "$CUES/prompt"; ${finish}` });
  await run();
  expect(repo.read("prompt", repo.cues)).toMatch(/Add retries.*in the background are then stopped/s);
});

test("doctor hides a secret in the command of a check or an agent", async () => {
  const command = JSON.stringify(`API_TOKEN=ghp_${"a1".repeat(18)} true`);
  const repo = scratchRepo({ "ambit.toml": `[checks]\ntest = ${command}\n[agents.own]\ncommand = ${command}\n` });
  const { findings } = await repo.ambit("doctor");
  expect(findings.filter(({ detail }) => detail.startsWith("API_TOKEN="))).toHaveLength(2);
  expect(JSON.stringify(findings)).not.toContain("a1a1");
});
