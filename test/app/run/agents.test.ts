import { existsSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commandOf, isRunning, scratchRepo, until } from "../../support/repo.js";

const files = { "src/a.ts": "a\n", "src/b.ts": "b\n" };
const everyKind = "echo 1 > src/committed; git add src; git commit -qm Some; echo 2 > src/a.ts; echo 3 > src/untracked";
const kinds = (read) => ["src/committed", "src/a.ts", "src/untracked"].map((path) => read(path).trim());

test("committed, uncommitted and untracked work lands as one commit", async () => {
  const repo = scratchRepo(files);
  const before = repo.tip();
  const { task, ...landed } = await repo.run("All kinds", ["-w", "src"], everyKind).done;
  expect(landed).toMatchObject({ code: 0, checked: false, message: expect.stringContaining("not checked") });
  expect([kinds(repo.read), repo.tip("main^")]).toEqual([["1", "2", "3"], before]);
  expect(repo.git("log", "-1", "--format=%B")).toContain(`Ambit-Task: ${task.id}`);
});

test("an agent that exits non-zero has all its work saved, and keeps its claim", async () => {
  const repo = scratchRepo(files);
  const failed = await repo.run("Fails", ["-w", "src"], `${everyKind}; echo Oops >&2; exit 7`).done;
  expect(failed).toMatchObject({ code: 13, outcome: "agent-failed", exitCode: 7, task: { claim: "live" } });
  expect(kinds((path) => repo.git("show", `${failed.saved}:${path}`))).toEqual(["1", "2", "3"]);
  expect([readFileSync(failed.log, "utf8"), repo.read("src/a.ts")]).toEqual(["Oops\n", "a\n"]);
});

test.each(["Ctrl-C", "stop"])("%s ends the agent and saves its work, and resume goes on from it", async (how) => {
  const repo = scratchRepo(files);
  const script = `grep -q "Now finish" && exit; ${everyKind}; echo $$ > "$CUES/pid"; touch "$CUES/up"; await-cue never`;
  const run = repo.run("Long", ["-w", "src"], script);
  await repo.awaitCue("up");
  if (how === "Ctrl-C") run.child.kill("SIGINT");
  else expect((await repo.ambit("stop", "t-")).outcome).toBe("ok");
  const { task, code, options } = await run.done;
  expect([code, isRunning(repo, repo.read("pid", repo.cues).trim())]).toEqual([13, false]);
  expect(kinds((path) => repo.saved(task.id, path))).toEqual(["1", "2", "3"]);
  expect((await repo.paste(`${commandOf(options, "resume")} "Now finish"`).done).outcome).toBe("landed");
  expect(kinds(repo.read)).toEqual(["1", "2", "3"]);
});

test("release ends a running agent, saves its work and lands nothing", async () => {
  const repo = scratchRepo(files);
  const run = repo.run("Long", ["-w", "src"], `${everyKind}; touch "$CUES/up"; await-cue never`);
  await repo.awaitCue("up");
  const { task } = await repo.ambit("release", "t-");
  expect(await run.done).toMatchObject({ task: { phase: "released" } });
  expect([kinds((path) => repo.saved(task.id, path)), repo.read("src/a.ts")]).toEqual([["1", "2", "3"], "a\n"]);
});

test("an agent that changes nothing frees its claim, whether it succeeds or fails", async () => {
  const repo = scratchRepo(files);
  const idle = await repo.run("Idle", ["-w", "src"], "true").done;
  expect(idle).toMatchObject({ code: 0, outcome: "unchanged", task: { phase: "released" } });
  expect(await repo.run("Broken", ["-w", "src"], "false").done).toMatchObject({ code: 13, task: { claim: "lapsed" } });
});

test.each(["propose", "land"])(
  "an agent that fails after its own `ambit %s` is still reported as failed",
  async (verb) => {
    const repo = scratchRepo(files);
    const failed = await repo.run("Eager", ["-w", "src"], `echo 1 > src/a.ts; ambit ${verb}; echo 2 > src/b.ts; false`)
      .done;
    expect([failed.code, repo.read("src/b.ts")]).toEqual([13, "b\n"]);
    expect((await repo.paste(commandOf(failed.options, "land")).done).outcome).toBe("landed");
    expect([repo.read("src/a.ts"), repo.read("src/b.ts")]).toEqual(["1\n", "2\n"]);
  },
);

test("what was committed in a workspace outlasts the deletion of its folder", async () => {
  const repo = scratchRepo(files);
  const { id, workspace } = await repo.claim("Committed", ["-w", "src"], { "src/a.ts": "1\n" });
  repo.sh("git commit -qam Mine", workspace);
  rmSync(workspace, { recursive: true });
  expect([(await repo.ambit("land", id)).outcome, repo.read("src/a.ts")]).toEqual(["landed", "1\n"]);
});

test("tasks, history and saved work survive a rename, git clean and git gc", async () => {
  const repo = scratchRepo(files);
  const failed = await repo.run("Fails", ["-w", "src"], `${everyKind}; false`).done;
  await repo.ambit("release", failed.task.id);
  const open = await repo.claim("Open", ["-w", "src"], { "src/b.ts": "unsaved\n" });
  renameSync(repo.root, `${repo.root}-renamed`);
  repo.root += "-renamed";
  repo.sh("git clean -fdxq; git reflog expire --expire=now --all; git gc -q --prune=now");

  expect((await repo.ambit("status")).tasks.map(({ id }) => id)).toEqual([open.id, failed.task.id]);
  expect(kinds((path) => repo.saved(failed.task.id, path))).toEqual(["1", "2", "3"]);
  expect(await repo.start(["land"], { cwd: open.workspace }).done).toMatchObject({ outcome: "landed", outside: [] });
  expect(repo.read("src/b.ts")).toBe("unsaved\n");
});

test.each(["merge", "rebase"])("nothing lands from the middle of a %s, and all is saved", async (operation) => {
  const repo = scratchRepo(files);
  const before = repo.tip();
  const script = `echo one > src/a.ts; git commit -qam One; one=$(git rev-parse HEAD); git checkout -q HEAD~
    echo two > src/a.ts; git commit -qam Two; git ${operation} $one || true`;
  const { task, ...failed } = await repo.run("Halfway", ["-w", "src"], script).done;
  expect(failed).toMatchObject({ code: 13, message: expect.stringContaining(`in the middle of a ${operation}`) });
  expect(repo.git("log", "--format=%s", failed.saved).split("\n")).toEqual(expect.arrayContaining(["One", "Two"]));
  expect(await repo.ambit("land", task.id)).toMatchObject({ code: 2, error: { code: "unfinished-git" } });
  expect(repo.tip()).toBe(before);
});

test("conflicts that a stash left unresolved do not land, and the answer names the task", async () => {
  const repo = scratchRepo(files);
  const script = `echo one > src/a.ts; one=$(git stash create); echo two > src/a.ts; git commit -qam Two
    git stash apply $one || true`;
  const refused = await repo.run("Halfway", ["-w", "src"], script).done;
  expect(refused).toMatchObject({ code: 2, error: { code: "unfinished-git" }, task: { intent: "Halfway" } });
  expect(await repo.ambit("propose", refused.task.id)).toMatchObject({ code: 2, task: { intent: "Halfway" } });
  expect(repo.read("src/a.ts")).toBe("a\n");
});

test("a repository that the agent made lands as files, with its commits saved", async () => {
  const repo = scratchRepo(files);
  const script = `git init -q src/full; (cd src/full; echo 1 > f; git add f; git commit -qm Inner); git add src/full
    git init -q src/empty; echo 2 > src/empty/g`;
  const { task, outcome } = await repo.run("Nest", ["-w", "src"], script).done;
  expect([outcome, repo.read("src/full/f"), repo.read("src/empty/g")]).toEqual(["landed", "1\n", "2\n"]);
  expect(repo.git("ls-tree", "-r", "main")).not.toContain("160000");
  expect(repo.git("log", "--format=%s", `--glob=refs/ambit/${task.id}/nested`)).toBe("Inner");
});

test("started from a git hook, no child inherits its variables and the repository is untouched", async () => {
  const clean = 'test -z "$GIT_DIR$GIT_INDEX_FILE$GIT_WORK_TREE"';
  const config = `setup = '${clean}'\n[checks]\ntest = '${clean} && git init -q --bare "$CUES/made"'`;
  const repo = scratchRepo({ ...files, "ambit.toml": config });
  const before = repo.read(".git/config");
  const env = { GIT_DIR: join(repo.root, ".git"), GIT_INDEX_FILE: ".git/index", GIT_WORK_TREE: repo.root };
  const landed = await repo.run("Hooked", ["-w", "src"], `${clean}; ${everyKind}`, { env }).done;
  expect(landed).toMatchObject({ outcome: "landed", checked: true, outside: [] });
  expect([repo.read(".git/config"), repo.git("status", "--porcelain")]).toEqual([before, ""]);
});

const sparse = "dd if=/dev/null of=src/huge.bin bs=1048576 seek=2048 2>/dev/null";

test("a 2 GB untracked file is named, stays on disk and does not enter git", async () => {
  const repo = scratchRepo(files);
  const { task, outcome, notes } = await repo.run("Huge", ["-w", "src"], `echo 1 > src/a.ts; ${sparse}`).done;
  expect([outcome, notes.join()]).toEqual(["landed", expect.stringContaining("src/huge.bin")]);
  await repo.run("The next task", ["-w", "src"], "echo 2 > src/a.ts").done;
  expect(statSync(join(task.workspace, "src/huge.bin")).size).toBe(2 ** 31);
  const sizes = repo.git("cat-file", "--batch-all-objects", "--batch-check=%(objectsize)").split("\n");
  expect(Math.max(...sizes.map(Number))).toBeLessThan(10_000);
});

test("a task whose only work is too large to take can still land it when asked", async () => {
  const repo = scratchRepo(files);
  const { task, ...result } = await repo.run("Huge", ["-w", "src"], sparse).done;
  expect(result).toMatchObject({ code: 2, error: { code: "too-large" }, message: expect.stringContaining("huge.bin") });
  repo.sh("echo smaller > src/huge.bin", task.workspace);
  expect((await repo.ambit("land", task.id)).outcome).toBe("landed");
});

test("a named agent runs after set-up and copy, with its prompt, and its output is streamed and logged", async () => {
  const repo = scratchRepo({
    ...files,
    ".gitignore": ".env\ndeps/\n",
    "ambit.toml": `agent = "mine"\nsetup = "mkdir -p deps && echo ready > deps/x"\ncopy = [".env"]\n[agents.mine]\ncommand = "./agent.sh"`,
    "agent.sh": `#!/bin/sh -e\ncat > "$CUES/stdin"; cp "$AMBIT_PROMPT_FILE" "$CUES/file"; echo Thinking; await-cue go
      echo $(cat deps/x .env) $AMBIT_TASK $AMBIT_WORKSPACE $AMBIT_BASE $AMBIT_SLOT > src/a.ts`,
  });
  repo.write({ ".env": "local\n" });
  const base = repo.tip();
  const run = repo.start(["run", "Add retries", "-w", "src", "-r", "docs"]);
  await until(() => run.stderr.includes("Thinking"));
  repo.cue("go");
  const { task } = await run.done;
  expect(task).toMatchObject({ phase: "landed", holder: "tester with mine" });
  expect(repo.read("src/a.ts")).toBe(`ready local ${task.id} ${task.workspace} ${base} 1\n`);
  expect(repo.read("stdin", repo.cues)).toMatch(
    /^Add retries\n.*nobody else may:\n- src\/\*\*\n.*may not change:\n- docs/s,
  );
  expect(repo.read("file", repo.cues)).toBe(repo.read("stdin", repo.cues));
  expect(readFileSync((await repo.ambit("show", task.id)).logs.at(-1), "utf8")).toBe("Thinking\n");
});

test("a set-up that fails or is interrupted starts no agent and leaves no claim", async () => {
  const repo = scratchRepo({ ...files, "ambit.toml": 'setup = "echo No network; exit 1"' });
  const failed = await repo.run("One", ["-w", "src"], 'touch "$CUES/ran"').done;
  expect(failed).toMatchObject({ code: 2, task: { phase: "released" }, stdout: expect.stringContaining("No network") });
  repo.write({ "ambit.toml": `setup = 'touch "$CUES/up"; await-cue never'` });
  const run = repo.run("Two", ["-w", "src"], 'touch "$CUES/ran"');
  await repo.awaitCue("up");
  run.child.kill("SIGINT");
  expect([(await run.done).code, repo.hasCue("ran")]).toEqual([130, false]);
  expect((await repo.ambit("who", "src")).paths[0].holders).toEqual([]);
});

test("a key in the intent, the command or any output is in no stored byte and no commit message", async () => {
  const key = `sk-ant-api03-${"Ab3dE6gH9k".repeat(5)}`;
  const check = 'cat "$CUES/key"; test -e src/mended';
  const repo = scratchRepo({ ...files, "src/mended": "", "ambit.toml": `[checks]\ntest = '${check}'` });
  repo.write({ key: `${key}\n` }, repo.cues);
  const script = `tee "$CUES/prompt"; ambit widen -w lib --why "For ${key}"; rm src/mended; echo 1 > src/a.ts`;
  const { task, code } = await repo.run(`Use ${key} to call it`, ["-w", "src"], script).done;
  expect([code, repo.read("prompt", repo.cues)]).toEqual([22, expect.stringContaining(key)]);
  await repo.ambit("claim", `Refused ${key}`, "-w", "src");
  expect((await repo.ambit("resume", task.id)).error.code).toBe("no-agent");
  expect((await repo.ambit("resume", task.id, `Try ${key}`, "--", "touch", "src/mended")).outcome).toBe("landed");

  expect(existsSync(join(repo.root, ".git/ambit/store.sqlite"))).toBe(true);
  expect(repo.sh(`grep -rlF '${key.slice(-20)}' .git "$AMBIT_HOME" || true`)).toBe("");
  expect(repo.git("cat-file", "--batch-all-objects", "--batch")).not.toContain(key.slice(-20));
});
