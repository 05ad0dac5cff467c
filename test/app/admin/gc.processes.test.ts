import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { filesOn } from "../../support/queue.js";
import { scratchRepo } from "../../support/repo.js";

const refsOf = (repo, { id }) =>
  repo.git("for-each-ref", "--format=%(refname:lstrip=3)", `refs/ambit/${id}/`).split("\n").filter(Boolean);
const run = async (repo, file, script = `echo ${file} > ${file}`) =>
  (await repo.run(`Add ${file}`, ["-w", file], script).done).task;

/** Prunes whatever has landed, and then has git drop all that no ref holds. */
async function prune(repo) {
  const result = await repo.ambit("gc", "--older-than", "1ms");
  repo.sh("git reflog expire --expire=now --all; git gc -q --prune=now");
  return result;
}

test("gc deletes the refs of old landed work, which can still be read and undone", async () => {
  const repo = scratchRepo();
  const task = await run(repo, "a");
  const committer = await run(repo, "b", "echo 1 > b; git add b; git commit -qm One; echo 2 > b");
  const planned = await repo.ambit("gc", "--dry-run", "--older-than", "1ms");
  expect(planned.removed.map(existsSync)).toEqual([true]);
  expect(await repo.ambit("gc")).toMatchObject({ removed: planned.removed, refs: [] });
  expect(refsOf(repo, task)).toEqual(["base", "proposal", "work"]);

  expect((await prune(repo)).refs).toEqual(planned.refs);
  expect([refsOf(repo, task), refsOf(repo, committer)]).toEqual([[], []]);
  expect(await repo.ambit("show", task.id)).not.toHaveProperty("saved");
  expect((await repo.ambit("diff", task.id)).diff).toContain("+a\n");
  expect((await repo.ambit("why", "a")).task.id).toBe(task.id);
  expect((await repo.ambit("land", task.id)).outcome).toBe("landed");
  expect((await repo.ambit("undo", task.id)).outcome).toBe("landed");
  expect([filesOn(repo), (await repo.ambit("doctor")).code]).toEqual([["README.md", "b"], 0]);
});

test("gc keeps work that never landed", async () => {
  const repo = scratchRepo({ ".gitignore": "ignored\n" });
  const trimmed = await run(repo, "a", "touch a; echo notes > NOTES.md");
  await repo.ambit("trim", trimmed.id);
  const leftBehind = await run(
    repo,
    "b",
    "touch old; git add old; git commit -qm Old; git reset -q --hard HEAD^; touch b",
  );
  const ignored = (await repo.run("Ignored", ["-w", "ignored", "-w", "c"], "echo 1 > ignored; touch c").done).task;
  const editedLater = await run(repo, "d");
  repo.write({ d: "later\n" }, editedLater.workspace);
  await repo.ambit("gc");
  const released = await repo.claim("Released", ["-w", "e"], { e: "e\n" });
  await repo.ambit("release", released.id);

  await prune(repo);
  expect([repo.saved(trimmed.id, "NOTES.md"), repo.saved(editedLater.id, "d"), repo.saved(released.id, "e")]).toEqual([
    "notes",
    "later",
    "e",
  ]);
  expect(repo.git("log", "--format=%s", `refs/ambit/${leftBehind.id}/work`)).toContain("Old");
  expect(repo.git("show", `refs/ambit/${ignored.id}/work-left-out:ignored`)).toBe("1");
  expect(refsOf(repo, trimmed)).toEqual(["work"]);
});

test("gc keeps the proposal of a task whose commit was squashed away, so that it can be undone", async () => {
  const repo = scratchRepo();
  const [one] = [await run(repo, "a"), await run(repo, "b")];
  repo.sh('message=$(git log -2 --format=%B); git reset -q --soft HEAD~2; git commit -qm "$message"');
  await prune(repo);
  expect(refsOf(repo, one)).toEqual(["proposal"]);
  expect((await repo.ambit("diff", one.id)).paths).toEqual(["a"]);
  await repo.ambit("undo", one.id);
  expect(filesOn(repo)).toEqual(["README.md", "b"]);
});

test("gc removes the workspace of a task whose agent failed, and the task goes on from its saved work", async () => {
  const repo = scratchRepo();
  const dead = await run(repo, "a", "echo half > a; exit 1");
  const open = await repo.claim("By hand", ["-w", "b"]);
  expect(await repo.ambit("gc")).toMatchObject({ removed: [dead.workspace], kept: [{ path: open.workspace }] });
  await repo.ambit("resume", dead.id, "--", "sh", "-c", "echo rest >> a");
  expect(repo.read("a")).toBe("half\nrest\n");
});
