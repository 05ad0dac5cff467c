import { expect, test } from "vitest";
import { Git } from "../../src/git/git.js";
import { changesBetween } from "../../src/git/objects.js";
import { rollBack } from "../../src/landing/targets/roll-back.js";
import { gitTrap } from "../support/git-trap.js";
import { addRemote, change, filesOn, gatedRepo, land, landChange } from "../support/queue.js";
import { scratchRepo } from "../support/repo.js";

test.each([
  ["merges", "merge-tree", "die"],
  ["has just locked the branch", "ambit: land", 'real "$@" | { read -r _; read -r _; die; }'],
  ["updates the user's files", "read-tree -m -u", "die"],
])("a git that is killed while it %s fails no task of the batch", async (_, words, script) => {
  const repo = gatedRepo();
  const tasks = [await change(repo, { a: "a\n" }), await change(repo, { b: "b\n" })];
  const landing = repo.start(["land", ...tasks.map(({ id }) => id)], { env: gitTrap(repo, words, script) });
  expect(await landing.done).toMatchObject({ outcome: "landed" });
  expect(repo.hasCue("trapped")).toBe(true);
  expect(filesOn(repo)).toEqual(expect.arrayContaining(["a", "b"]));
  expect(repo.sh("git status --porcelain; find .git -name '*.lock'")).toBe("");
});

test.each(["fetch -q", "push --porcelain"])("a killed `git %s` is tried again", async (words) => {
  const repo = gatedRepo({}, "push = true");
  addRemote(repo);
  const task = await change(repo, { a: "a\n" });
  const landing = repo.start(["land", task.id], { env: gitTrap(repo, words, "die") });
  expect(await landing.done).toMatchObject({ outcome: "landed" });
  expect(repo.hasCue("trapped")).toBe(true);
  expect(repo.git("ls-remote", "origin", "main")).toContain(repo.tip());
});

test("taking a half move back leaves no file missing, even while the user's git holds the index", async () => {
  const repo = gatedRepo({ a: "old\n" });
  const git = new Git(repo.root);
  const [from, to] = [repo.tip(), repo.commit({ a: "new\n" })];
  repo.sh(`git reset -q ${from}; touch .git/index.lock`);
  await rollBack(repo.root, await changesBetween(git, from, to));
  expect(repo.read("a")).toBe("old\n");
});

test("a conflict that was resolved without `git add` can be proposed again", async () => {
  const repo = gatedRepo({ f: "base\n" });
  const task = await repo.claim("Say current", ["-s", "f"], { f: "current\n" });
  await landChange(repo, { f: "incoming\n" });
  const { workspace } = (await land(repo, task)).reconciliation;
  repo.write({ f: "both\n" }, workspace);
  await repo.ambit("check", task.id);
  expect(await repo.ambit("propose", task.id)).toMatchObject({ outcome: "proposed" });
  repo.write({ f: "both, and more\n" }, workspace);
  expect(await land(repo, task)).toMatchObject({ outcome: "landed" });
  expect(repo.read("f")).toBe("both, and more\n");
});

test("a roll-back waits for the user's git to let go of the index", async () => {
  const repo = scratchRepo({ "a.txt": "old\n" });
  const entry = () => ({ mode: "100644", id: repo.git("rev-parse", ":a.txt") });
  const before = entry();
  repo.sh("echo new > a.txt; git add a.txt");
  const changes = [{ path: "a.txt", before, after: entry() }];
  repo.write({ ".git/index.lock": "" });
  const unlocking = repo.paste("sleep 0.6; rm .git/index.lock", { json: false });
  expect(await rollBack(repo.root, changes)).toEqual([]);
  await unlocking.done;
  expect([repo.read("a.txt"), repo.git("status", "--porcelain")]).toEqual(["old\n", ""]);
});
