import { existsSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { LogFile } from "../../src/base/log-file.js";
import { scratchRepo } from "../support/repo.js";

test("damaged state files are made again, and the unsaved work of their workspace is kept", async () => {
  const repo = scratchRepo({ "ambit.toml": '[checks]\ntest = "true"\n' });
  const task = await repo.claim("Edit", ["-w", "a.txt"], { "a.txt": "unsaved\n" });
  await repo.run("First", ["-w", "b.txt"], "touch b.txt").done;
  const damage = (text: string) =>
    repo.sh(`for f in $(find .git -name '*.json') .git/ambit/locks/*; do printf '${text}' > "$f"; done`);

  damage('{"kind":"wo');
  expect((await repo.run("Second", ["-w", "c.txt"], "touch c.txt").done).outcome).toBe("landed");
  damage("");
  expect((await repo.ambit("gc")).kept).toEqual([{ path: task.workspace, why: `${task.id} is working` }]);
  damage("not what it should be, and long enough to be read as a header");
  expect((await repo.start(["land"], { cwd: task.workspace }).done).outcome).toBe("landed");
  expect(repo.read("a.txt")).toBe("unsaved\n");
});

test("a log keeps its beginning and its end within its limit", () => {
  const path = join(scratchRepo(null).sandbox, "logs", "turn.log");
  const log = new LogFile(path, 2000);
  for (let line = 0; line < 1000; line++) {
    log.append(`line ${line}\n`);
    expect(statSync(path).size).toBeLessThanOrEqual(2000);
  }
  expect(readFileSync(path, "utf8")).toMatch(/^line 0\n[^[]*\[Ambit left out the middle[^[]*\nline 998\nline 999\n$/);
});

test("gc prunes the old logs of tasks that have ended, and keeps those of open ones", async () => {
  const repo = scratchRepo();
  const ended = await repo.run("Lands", ["-w", "a"], "echo said; touch a").done;
  const open = await repo.run("Fails", ["-w", "b"], "echo said; exit 1").done;
  const logs = [ended, open].map(({ task }) => join(repo.root, ".git/ambit/tasks", task.id, "turn-1.log"));
  for (const log of logs) utimesSync(log, 0, 0);
  await repo.ambit("gc");
  expect(logs.map(existsSync)).toEqual([false, true]);
});

test.each([".git", ".bare"])("a bare %s beside its worktrees has workspaces named for the project", async (name) => {
  const repo = scratchRepo();
  repo.sh(`git clone -q --bare . ../shop/${name}; git -C ../shop/${name} worktree add -q ../main main`);
  const cwd = join(repo.root, "../shop/main");
  const { task } = await repo.start(["claim", "Edit", "-w", "a"], { cwd }).done;
  expect(basename(dirname(task.workspace))).toMatch(/^shop-/);
});

test("a workspace below a hidden folder is not given to another task", async () => {
  const repo = scratchRepo();
  const first = await repo.run("First", ["-w", "a"], "touch a").done;
  const hidden = join(repo.env.AMBIT_HOME, ".git-00000000");
  repo.sh(`mkdir '${hidden}'; git worktree move '${first.task.workspace}' '${hidden}'`);
  const second = await repo.claim("Second", ["-w", "b"]);
  expect(basename(dirname(second.workspace))).toMatch(/^app-/);
  expect(readdirSync(hidden)).toEqual([]);
});
