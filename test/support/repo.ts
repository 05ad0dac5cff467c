import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { inject, onTestFinished } from "vitest";
import { cli, startAmbit, startProgram } from "./commands.js";

export { cli };

/** With AMBIT_TEST_FORMATS=new, scratch repositories have reftable refs and SHA-256 objects. That needs git 2.47. */
export const hasNewFormats = process.env.AMBIT_TEST_FORMATS === "new";
const formats = hasNewFormats ? "defaultRefFormat = reftable\ndefaultObjectFormat = sha256\n" : "";

/** Polls until `condition` gives something truthy, and gives that. */
export async function until(condition, what = String(condition)) {
  const start = Date.now();
  const waited = () => Date.now() - start;
  for (; waited() < 90_000; await sleep(Math.min(100, 10 + waited() / 10))) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}`);
}

export const isRunning = (repo, pid) => /^[^Z]/.test(repo.sh(`ps -o state= -p ${pid} || true`));

/** Every command that any test is offered must be one that the command line takes. */
async function requireSoundAdvice({ options, error, card, cards }) {
  if (!options?.length && !error && !card && !cards?.length) return;
  const faults = (await import("../cli/advice/command-line.js")).faultsInReply([], { options, error, card, cards });
  if (faults.length > 0) throw new Error(`Ambit advised what it does not take: ${faults.join("; ")}`);
}

export function commandOf(options, name) {
  return options.find((option) => option.name === name).command;
}

export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content, { mode: String(content).startsWith("#!") ? 0o755 : 0o644 });
  }
}

/**
 * A repository with these files in its first commit, sealed off from the machine's git config and Ambit home.
 * Scripts of agents and checks have `ambit` on their PATH, and `$CUES`, a folder that Ambit does not look at.
 * With `newProcesses`, each command gets a process of its own, also in `npm test`. A test that replaces the
 * store's file needs that.
 */
export function scratchRepo(files = { "README.md": "# Scratch\n" }, { newProcesses = false } = {}) {
  const sandbox = realpathSync(mkdtempSync(join(tmpdir(), "ambit-test-")));
  const [bin, cues] = [join(sandbox, "bin"), join(sandbox, "cues")];
  const children = new Set();
  onTestFinished(async () => {
    for (const { child } of children) child.kill("SIGCONT") && child.kill("SIGTERM");
    await Promise.race([Promise.all([...children].map(({ done }) => done)), sleep(10_000, undefined, { ref: false })]);
    for (const { child } of children) child.kill("SIGKILL");
    // A process that is just ending may still write there. Unlike `rmSync`, this lists the folder again when it retries.
    await rm(sandbox, { recursive: true, force: true, maxRetries: 8 });
  });
  writeFiles(sandbox, {
    "bin/ambit": `#!/bin/sh\nexec '${process.execPath}' '${cli}' "$@"\n`,
    // It also gives up when the test is over, so that no agent or check outlives it.
    "bin/await-cue": '#!/bin/sh\nuntil [ -e "$CUES/$1" ]; do [ -d "$CUES" ] || exit 99; sleep 0.05; done\n',
    "home/.gitconfig": `[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n${formats}`,
    "cues/.keep": "",
  });

  // Ambit keeps its compiled code there. Shared, it is compiled once for the whole run.
  mkdirSync(join(sandbox, "home/.cache"));
  symlinkSync(inject("codeCache"), join(sandbox, "home/.cache/ambit"));

  function launch(start, words, { cwd = repo.root, env = {}, json = true }) {
    const running = start(words, { cwd, env: { ...repo.env, ...env } }, !newProcesses);
    running.done = running.ended.then(async ({ code, signal }) => {
      children.delete(running);
      const { stdout, stderr } = running;
      const reply = json && !signal ? JSON.parse(stdout) : {};
      await requireSoundAdvice(reply);
      return { ...reply, code, stdout, stderr };
    });
    children.add(running);
    return running;
  }

  /** One shell starts git more cheaply than this large process does. */
  const inShell = (script, ...args) =>
    execFileSync("sh", ["-ec", script, "sh", ...args], {
      cwd: repo.root,
      env: repo.env,
      encoding: "utf8",
      stdio: "pipe",
    }).trimEnd();
  const commitAll = 'git add -A; git -c maintenance.auto=false commit -q --allow-empty -m "$1"';

  const repo = {
    sandbox,
    cues,
    // Two folders deep, so that tests do not see each other as writes beside the checkout.
    root: join(sandbox, "projects", "app"),
    env: {
      PATH: [bin, dirname(process.execPath), process.env.PATH].join(delimiter),
      HOME: join(sandbox, "home"),
      USER: "tester",
      AMBIT_HOME: join(sandbox, "ambit"),
      GIT_CONFIG_NOSYSTEM: "1",
      CUES: cues,
      ...(process.env.AMBIT_TEST_STORE && { AMBIT_STORE: process.env.AMBIT_TEST_STORE }),
    },

    sh: (script, cwd = repo.root) =>
      execFileSync("sh", ["-ec", script], { cwd, env: repo.env, encoding: "utf8", stdio: "pipe" }).trimEnd(),
    git: (...args) =>
      execFileSync("git", args, { cwd: repo.root, env: repo.env, encoding: "utf8", stdio: "pipe" }).trimEnd(),
    write: (more, folder = repo.root) => writeFiles(folder, more),
    read: (path, folder = repo.root) => readFileSync(join(folder, path), "utf8"),
    commit(more, message = "A commit of the user's") {
      repo.write(more);
      return inShell(`${commitAll}; git rev-parse main`, message);
    },
    tip: (ref = "main") => repo.git("rev-parse", ref),
    cue: (name) => writeFileSync(join(cues, name), ""),
    hasCue: (name) => existsSync(join(cues, name)),
    awaitCue: (name) => until(() => repo.hasCue(name), `the cue ${name}`),

    /** A file as a task's saved work has it. */
    saved: (id, path) => repo.git("show", `refs/ambit/${id}/work:${path}`),

    /** Starts the command. `done` gives `{code, stdout, stderr}`, and the fields of the JSON unless `json` is false. */
    start: (args, options = {}) =>
      launch(startAmbit, [...(options.json === false ? [] : ["--json"]), ...args], options),
    /** Starts a command that Ambit offered, through a shell. */
    paste: (command, options = {}) =>
      launch(startProgram, ["sh", "-c", command.replace(/^ambit /, "exec ambit --json ")], options),
    ambit: (...args) => repo.start(args).done,
    /** `ambit run` with a shell script as the agent. */
    run: (intent, flags, script, options) => repo.start(["run", intent, ...flags, "--", "sh", "-ec", script], options),
    /** Claims, and writes these files in the workspace. Gives the task. */
    async claim(intent, flags, changes = {}) {
      const result = await repo.ambit("claim", intent, ...flags);
      if (result.code !== 0) throw new Error(`Not granted: ${result.stdout}`);
      writeFiles(result.task.workspace, changes);
      return result.task;
    },
    task: async (id) => (await repo.ambit("show", id)).task,
    events: async (type) => (await repo.ambit("log", "-n", "100000")).events.filter((event) => event.type === type),
  };

  mkdirSync(repo.root, { recursive: true });
  repo.write(files ?? {});
  inShell(files ? `git init -q; ${commitAll}` : "git init -q", "First commit");
  return repo;
}
