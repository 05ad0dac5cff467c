import { expect, test } from "vitest";
import { scratchRepo } from "../support/repo.js";

const land = async (repo, path: string, script = `echo ${path} >> ${path}`) =>
  (await repo.run(`Change ${path}`, ["-w", path], script).done).task.id;
const states = async (repo) => Object.fromEntries((await repo.ambit("status")).tasks.map((it) => [it.id, it.state]));
const prune = (repo) =>
  repo.sh(`git for-each-ref --format='delete %(refname)' refs/ambit | git update-ref --stdin
    ambit gc; git for-each-ref --format='delete %(refname)' refs/ambit | git update-ref --stdin
    rm -f .git/ORIG_HEAD; git reflog expire --expire=now --all; git gc -q --prune=now`);

test("a task is undone after a rebase and a prune, and again after its undo was undone", async () => {
  const repo = scratchRepo({ a: "0\n" });
  repo.commit({ b: "dropped\n" });
  const id = await land(repo, "a");
  repo.git("rebase", "-q", "--onto", "HEAD~2", "HEAD~1");
  prune(repo);
  const undo = await repo.ambit("undo", id);
  expect([undo.outcome, repo.read("a")]).toEqual(["landed", "0\n"]);
  await repo.ambit("undo", undo.task.id);
  expect((await states(repo))[id]).toMatch(/^as \w+, not checked, now \w+$/);
  expect([(await repo.ambit("undo", id)).outcome, repo.read("a")]).toEqual(["landed", "0\n"]);
  expect((await repo.ambit("undo", id)).message).toContain("undone already");
});

test("one of several squashed tasks is found and undone alone, whether or not the commit still names it", async () => {
  const repo = scratchRepo({ a: "0\n", b: "0\n" });
  const [a, b] = [await land(repo, "a"), await land(repo, "b")];
  repo.sh("old=$(git rev-parse HEAD); git reset -q --hard HEAD~2; git merge -q --squash $old; git commit -q --no-edit");
  expect((await repo.ambit("why", "a:2")).task.id).toBe(a);
  repo.sh("echo more >> b; git commit -qa --amend -m 'All in one'");
  expect((await states(repo))[b]).not.toContain("no longer");
  expect([(await repo.ambit("undo", a)).outcome, repo.read("a"), repo.read("b")]).toEqual([
    "landed",
    "0\n",
    "0\nb\nmore\n",
  ]);
});

test("a plan runs again the tasks that were reverted or reset away, but not one that a later task replaced", async () => {
  const repo = scratchRepo();
  const task = (name: string, command: string, after: string[], path = name) => ({
    name,
    intent: name,
    write: [path],
    command,
    after,
  });
  const tasks = [
    task("make", "printf '#!/bin/sh\\nrm -f \"$0\"' > tool; chmod +x tool", [], "tool"),
    task("use", "./tool", ["make"], "tool"),
    task("a", "echo a > a", ["use"]),
    task("b", "echo b > b", ["a"]),
    task("c", "echo c > c", ["b"]),
  ];
  repo.write({ "plan.json": JSON.stringify({ tasks }) }, repo.cues);
  const plan = () => repo.ambit("plan", `${repo.cues}/plan.json`);
  const first = await plan();
  expect(first.outcome).toBe("landed");
  const [, , a, b, c] = first.results.map((result) => result.task.id);
  repo.sh("git reset -q --hard HEAD^; git revert --no-edit HEAD; git rm -q a; git commit -qm 'Not needed'");
  expect(await states(repo)).toMatchObject({
    [b]: expect.stringContaining("reverted by"),
    [c]: expect.stringContaining("no longer on main"),
  });
  expect((await repo.task(a)).state).toContain("reverted by");
  expect(await repo.ambit("undo", c)).toMatchObject({
    outcome: "unchanged",
    message: expect.stringContaining("no longer"),
  });
  expect((await plan()).results.map(({ skipped }) => Boolean(skipped))).toEqual([true, true, false, false, false]);
  expect((await repo.ambit("undo", c)).outcome).toBe("unchanged");
});

test("an undo takes out its own changelog entry, and offers the resolver for a conflict", async () => {
  const repo = scratchRepo({ "CHANGELOG.md": "# Log\n", a: "0\n" });
  const first = await land(repo, "b", "echo b > b; printf '\\n## Unreleased\\n\\n- One\\n' >> CHANGELOG.md");
  const second = await land(repo, "a", "echo 1 > a; echo '- Two' >> CHANGELOG.md");
  expect((await repo.ambit("undo", first)).outcome).toBe("landed");
  expect(repo.read("CHANGELOG.md")).toBe("# Log\n\n## Unreleased\n\n- Two\n");
  repo.commit({ a: "2\n" });
  const { outcome, task, options } = await repo.ambit("undo", second);
  expect([outcome, options.map(({ command }) => command)]).toEqual([
    "conflict",
    expect.arrayContaining([expect.stringContaining(`ambit resolve ${task.id}`)]),
  ]);
});
