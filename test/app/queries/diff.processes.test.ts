import { join } from "node:path";
import { expect, test } from "vitest";
import { lines } from "../../support/queue.js";
import { scratchRepo } from "../../support/repo.js";

const changedLines = ({ diff }) => diff.split("\n").filter((line) => /^[+-](?![+-]{2} )/.test(line));

async function underReview(changes) {
  const repo = scratchRepo({ a: lines(), "src/b.ts": "0\n" });
  const task = await repo.claim("Edit", ["-s", "**", "--land", "review"], changes);
  await repo.ambit("propose", task.id);
  const since = (...flags) => repo.ambit("diff", task.id, "--since-review", ...flags);
  return { repo, since, ...task };
}

test("diff takes files, folders and globs, from the current folder", async () => {
  const { repo, id } = await underReview({ a: "1\n", "src/b.ts": "1\n", "src/c.md": "1\n", ":!odd": "\0" });
  const pathsIn = async (cwd, ...paths) =>
    (await repo.start(["diff", id, "--", ...paths], { cwd: join(repo.root, cwd) }).done).paths;
  expect(await pathsIn("", "src", ":!odd")).toEqual([":!odd", "src/b.ts", "src/c.md"]);
  expect(await pathsIn("src", "*.md", "../a")).toEqual(["a", "src/c.md"]);
  expect(await pathsIn("", ".")).toHaveLength(4);
  expect((await repo.ambit("diff", id, "--", "none")).message).toBe(`${id} has changed nothing in none.`);
  expect((await repo.ambit("diff", id, "--", "../x")).error.code).toBe("bad-path");
  const { stdout } = await repo.start(["diff", id, "--stat", "--", "src/b.ts"], { json: false }).done;
  expect(stdout).toBe(" src/b.ts | 2 +-\n 1 file changed, 1 insertion(+), 1 deletion(-)\n");
});

test("--since-review shows what changed after the last reading, without the target's work", async () => {
  const { repo, id, workspace, since } = await underReview({ a: lines({ 1: "first" }) });
  expect((await since()).notes).toContain(`You have not reviewed ${id} before, so this is its whole change.`);
  expect(await since()).toMatchObject({ diff: "", message: `${id} has changed nothing since your review.` });
  repo.commit({ a: lines({ 10: "theirs" }), theirs: "1\n" });
  repo.sh("git commit -qam Mine; git merge -q --no-edit main; sed -i.old 's/line 20/second/' a; rm a.old", workspace);

  expect((await since("--stat")).paths).toEqual(["a"]);
  expect(changedLines(await since())).toEqual(["-line 20", "+second"]);
  expect(changedLines(await since())).toEqual(["-line 20", "+second"]);
  await repo.ambit("diff", id);
  expect((await since()).diff).toBe("");
});

test("--since-review shows the task's whole change to a file in which it conflicted", async () => {
  const { repo, id, since } = await underReview({ a: lines({ 1: "mine" }), "src/b.ts": "1\n" });
  await repo.ambit("diff", id);
  repo.commit({ a: lines({ 1: "theirs", 10: "theirs too" }) });
  const { workspace } = (await repo.ambit("land", id)).reconciliation;
  repo.write({ a: lines({ 1: "both", 10: "theirs too" }) }, workspace);
  expect(await repo.ambit("land", id)).toMatchObject({ outcome: "proposed" });
  expect(changedLines(await since())).toEqual(["-theirs", "+both"]);
});

test("--since-review starts from the version that a note was sent on", async () => {
  const { repo, id, since } = await underReview({ "src/b.ts": "1\n" });
  await repo.ambit("resume", id, "Add a line", "--", "sh", "-c", "echo 2 >> src/b.ts");
  expect(changedLines(await since())).toEqual(["+2"]);
});

test("--stat lets a person land a newer version than they read, and a part of the diff does not", async () => {
  const { repo, id, workspace } = await underReview({ a: "1\n" });
  await repo.ambit("diff", id);
  repo.write({ "src/b.ts": "2\n" }, workspace);
  await repo.ambit("propose", id);
  await repo.ambit("diff", id, "--", "a");
  expect((await repo.ambit("land", id)).error.code).toBe("head_moved");
  await repo.ambit("diff", id, "--stat");
  expect((await repo.ambit("land", id)).outcome).toBe("landed");
});
