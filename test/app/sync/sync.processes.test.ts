import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gitTrap } from "../../support/git-trap.js";
import { lines, stackRepo } from "./support.js";

const has = (task, path) => existsSync(join(task.workspace, path));

test("sync keeps committed, staged, untracked and ignored files, and says what came in", async () => {
  const repo = stackRepo("", { ".gitignore": "*.log\n", "gone.txt": "x\n", "old.txt": "some\nlines\nof\ntext\n" });
  const task = await repo.claim("Edit", ["-w", "**/*.txt"]);
  expect((await repo.ambit("sync", task.id)).outcome).toBe("unchanged");
  repo.edit(task, "one", "A");
  repo.sh(
    `git checkout -qb mine; git commit -qam "Own commit"; git rm -q gone.txt; git mv old.txt new.txt
     echo staged > s.txt; git add s.txt; echo loose > u.txt; echo ignored > i.log`,
    task.workspace,
  );
  repo.commit({ "f.txt": lines("one", "two", "C"), "old.txt": "some\nlines\nof\ntext\nmore\n" }, "Newer");

  const synced = await repo.start(["sync"], { cwd: task.workspace }).done;
  expect(synced).toMatchObject({ outcome: "ok", arrived: { paths: ["f.txt", "old.txt"], parents: [] } });
  expect([synced.task.workspace, synced.message]).toEqual([task.workspace, expect.stringContaining("- Newer")]);
  expect(repo.sh("cat s.txt u.txt i.log; tail -1 new.txt", task.workspace)).toBe("staged\nloose\nignored\nmore");
  expect([has(task, "gone.txt"), has(task, "old.txt")]).toEqual([false, false]);
  expect(repo.git("log", "--format=%s", `refs/ambit/${task.id}/work`)).toContain("Own commit");
  expect((await repo.ambit("sync", task.id)).outcome).toBe("unchanged");
  expect((await repo.ambit("land", task.id)).outcome).toBe("landed");
  expect(repo.read("f.txt")).toBe(lines("A", "two", "C"));
  expect(repo.git("ls-files", "*.txt", "*.log").split("\n")).toEqual(["a.txt", "f.txt", "new.txt", "s.txt", "u.txt"]);
});

test("edits that conflict are marked in the same workspace, and land only once each is resolved", async () => {
  const repo = stackRepo();
  const task = await repo.claim("Edit", ["-w", "*.txt"], { "a.txt": "edited\n", "both.txt": "mine\n" });
  repo.edit(task, "one", "mine");
  repo.git("rm", "-q", "a.txt");
  repo.commit({ "f.txt": lines("theirs", "two", "three"), "both.txt": "theirs\n" });

  const { outcome, reconciliation } = await repo.ambit("sync", task.id);
  expect([outcome, reconciliation.workspace]).toEqual(["conflict", task.workspace]);
  expect(reconciliation.conflicts.map(({ path }) => path).sort()).toEqual(["a.txt", "both.txt", "f.txt"]);
  expect(repo.read("f.txt", task.workspace)).toMatch(/^<{7} .*\nmine\n.*theirs\n>{7}/s);
  expect((await repo.ambit("land", task.id)).message).toContain("unresolved conflicts in a.txt");
  repo.sh("git rm -q a.txt", task.workspace);
  expect((await repo.ambit("land", task.id)).message).toContain("conflict markers in both.txt");
  repo.write({ "f.txt": lines("both", "two", "three"), "both.txt": "both\n" }, task.workspace);
  expect((await repo.ambit("land", task.id)).outcome).toBe("landed");
  expect(repo.read("f.txt")).toBe(lines("both", "two", "three"));
});

test("a proposal keeps its review through a sync, and is reconciled as usual if it conflicts", async () => {
  const repo = stackRepo();
  await repo.proposed("a", "one", "A");
  await repo.proposed("b", "two", "B");
  await repo.ambit("diff", "a");
  repo.commit({ "a.txt": "newer\n" });
  expect(await repo.ambit("sync", "a")).toMatchObject({ outcome: "ok", task: { phase: "proposed" } });
  expect((await repo.ambit("land", "a")).outcome).toBe("landed");
  repo.commit({ "f.txt": lines("A", "theirs", "three") });
  expect(await repo.ambit("sync", "b")).toMatchObject({ outcome: "conflict", task: { phase: "reconciling" } });
  expect((await repo.ambit("sync", "b")).error.code).toBe("task-busy");
});

test("a child that is being edited gets its parent's new proposal, and its own change stays its own", async () => {
  const repo = stackRepo();
  const a = await repo.proposed("a", "one", "A");
  const b = await repo.claim("b", ["--name", "b", "-w", "f.txt", "--stack"]);
  repo.edit(b, "two", "B");
  repo.edit(a, "A", "A2");
  await repo.ambit("propose", "a");
  expect((await repo.ambit("sync", "b")).arrived).toEqual({ paths: ["f.txt"], parents: [a.id] });
  expect(repo.read("f.txt", b.workspace)).toBe(lines("A2", "B", "three"));
  expect(await repo.changedLines("b")).toEqual(["-two", "+B"]);
});

test("an ignored file in the way of the target's is copied out, and a changed lockfile is named", async () => {
  const repo = stackRepo('[setup]\ncommand = "echo built > built.log"', { ".gitignore": "*.log\n" });
  const task = await repo.claim("Edit", ["-w", "a.txt"], { "a.txt": "mine\n", "x.log": "mine\n", "d.log": "file\n" });
  repo.write({ "x.log": "theirs\n", "d.log/in": "theirs\n" });
  repo.git("add", "-f", "x.log", "d.log");
  repo.commit({ "package-lock.json": "{}\n" });
  const notes = (await repo.ambit("sync", task.id)).notes.join("\n");
  expect(repo.sh("cat x.log d.log", /A copy is in (.*)\./.exec(notes)[1])).toBe("mine\nfile");
  expect(repo.sh("cat x.log d.log/in built.log", task.workspace)).toBe("theirs\ntheirs\nbuilt");
  expect(notes).toContain("changes package-lock.json. Install the dependencies again");
});

test("files with a git filter are in their decoded form after a sync", async () => {
  const repo = stackRepo();
  for (const way of ["clean", "smudge"]) repo.git("config", `filter.rot.${way}`, "tr a-z n-za-m");
  repo.commit({ ".gitattributes": "*.rot filter=rot\n", "s.rot": lines("one", "two") });
  const task = await repo.claim("Edit", ["--name", "edit", "-w", "s.rot"], { "s.rot": lines("mine", "two") });
  repo.commit({ "s.rot": lines("one", "theirs") });
  expect((await repo.ambit("sync", "edit")).outcome).toBe("ok");
  expect(repo.read("s.rot", task.workspace)).toBe(lines("mine", "theirs"));
  expect((await repo.ambit("land", "edit")).outcome).toBe("landed");
  expect(repo.read("s.rot")).toBe(lines("mine", "theirs"));
});

test("a running agent may sync its own workspace, and a person may not", async () => {
  const repo = stackRepo();
  const script = `echo mine > b.txt; git add b.txt; git commit -qm Own; touch "$CUES/began"; await-cue go
    ambit sync; cat a.txt >> b.txt; git commit -qam More`;
  await repo.begin("job", ["-w", "b.txt"], script);
  await repo.awaitCue("began");
  repo.commit({ "a.txt": "newer\n" });
  expect((await repo.ambit("sync", "job")).error.code).toBe("agent-running");
  repo.cue("go");
  expect((await repo.ambit("wait", "job")).outcome).toBe("landed");
  expect(repo.read("b.txt")).toBe("mine\nnewer\n");
});

test.each(["merge-tree", "commit-tree", "read-tree --reset", "read-tree -u", "--no-deref HEAD", "--index-info"])(
  "a sync that is killed at git %s loses nothing, and the next one finishes it",
  async (words) => {
    const repo = stackRepo("", { ".gitignore": "*.log\n" });
    const task = await repo.claim("Edit", ["-w", "*.txt"], { "u.txt": "u\n", "i.log": "i\n", "a.txt": "edited\n" });
    repo.edit(task, "one", "A");
    repo.git("rm", "-q", "a.txt");
    repo.commit({ "f.txt": lines("one", "two", "C"), "n.txt": "n\n" });
    const env = gitTrap(repo, words, 'real "$@"; kill -9 $PPID');
    expect((await repo.start(["sync", task.id], { env }).done).code).toBe(null);

    expect(["ok", "conflict"]).toContain((await repo.ambit("sync", task.id)).outcome);
    expect(repo.sh("cat u.txt i.log n.txt a.txt", task.workspace)).toBe("u\ni\nn\nedited");
    expect((await repo.ambit("land", task.id)).message).toContain("unresolved conflicts in a.txt");
    repo.sh("git add a.txt", task.workspace);
    expect((await repo.ambit("land", task.id)).outcome).toBe("landed");
    expect(repo.read("f.txt")).toBe(lines("A", "two", "C"));
  },
);
