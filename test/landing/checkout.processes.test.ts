import { join } from "node:path";
import { expect, test } from "vitest";
import {
  change,
  expectOnlyCheckedMoves,
  filesOn,
  gatedRepo,
  land,
  landChange,
  landHeld,
  noted,
  scripted,
} from "../support/queue.js";

test("edited, staged, untracked and ignored files in the way are named and kept", async () => {
  const repo = gatedRepo({ edited: "old\n", staged: "old\n", "folder/tracked": "old\n" });
  const task = await scripted(
    repo,
    "rm -r folder; mkdir parent; for f in edited staged untracked ignored folder parent/child; do echo new > $f; done; git add -A",
  );
  const paths = ["edited", "folder/ignored", "ignored", "parent", "staged", "untracked"];
  repo.write(Object.fromEntries(paths.map((path) => [path, "mine\n"])));
  repo.sh("git add staged; printf 'ignored\nparent\n' > .git/info/exclude");
  const state = () => [
    repo.tip(),
    repo.git("status", "--porcelain", "--ignored"),
    paths.map((path) => repo.read(path)),
  ];
  const before = state();
  expect(await land(repo, task)).toMatchObject({ code: 23, outcome: "root-diverged", paths });
  expect(state()).toEqual(before);

  repo.git("stash", "-q", "--all");
  expect(await land(repo, task)).toMatchObject({ code: 0 });
  expect([repo.read("folder"), repo.git("status", "--porcelain")]).toEqual(["new\n", ""]);
});

test.each(["--assume-unchanged", "--skip-worktree"])("an edit hidden by %s is kept", async (flag) => {
  const repo = gatedRepo({ a: "old\n" });
  repo.sh(`git update-index ${flag} a; echo hidden > a`);
  expect(await landChange(repo, { a: "new\n" })).toMatchObject({ code: 23, paths: ["a"] });
  expect(repo.read("a")).toBe("hidden\n");
});

test("in a batch, only the task that meets the user's file waits", async () => {
  const repo = gatedRepo();
  const tasks = [await change(repo, { a: "a\n" }), await change(repo, { b: "b\n" })];
  repo.write({ a: "mine\n" });
  expect((await land(repo, ...tasks)).results).toMatchObject([{ paths: ["a"] }, { outcome: "landed" }]);
  expectOnlyCheckedMoves(repo);
});

test("unrelated edits, and a file saved or touched during the check, stay uncommitted", async () => {
  const repo = gatedRepo({ a: "old\n", edited: "old\n", staged: "old\n" });
  const task = await change(repo, { a: "new\n" });
  repo.sh("echo mine > staged; git add staged");
  const landing = await landHeld(repo, task);
  repo.sh("echo mine > edited; echo mine > untracked; touch -t 202001010000 a");
  repo.cue("go");
  expect(await landing.done).toMatchObject({ code: 0 });
  expect(repo.git("status", "--porcelain")).toBe(" M edited\nM  staged\n?? untracked");
  expect([repo.git("show", "--name-only", "--format="), repo.read("a")]).toEqual(["a", "new\n"]);
});

test("a commit of the user's during the check is integrated and checked again", async () => {
  const repo = gatedRepo();
  const landing = await landHeld(repo, await change(repo, { a: "a\n" }));
  const mine = repo.commit({ mine: "mine\n" });
  repo.cue("go");
  expect(await landing.done).toMatchObject({ code: 0 });
  expect(repo.tip("main^")).toBe(mine);
  expect(noted(repo, "runs")).toHaveLength(2);
  expectOnlyCheckedMoves(repo);
});

test.each([
  ["an amend", "git rm -q secret; git commit -q --amend --allow-empty -m Amended"],
  ["a reset", "git reset -q --hard HEAD^"],
])("what %s took off the target does not come back", async (_, script) => {
  const repo = gatedRepo();
  repo.commit({ secret: "oops\n" });
  const task = await change(repo, { a: "a\n" });
  const mine = repo.sh(`${script}; git rev-parse HEAD`);
  expect(await land(repo, task)).toMatchObject({ code: 0 });
  expect([repo.tip("main^"), filesOn(repo)]).toEqual([mine, ["a", "ambit.toml", "check"]]);
});

test("on another branch the user's files are untouched, and a linked worktree of the target follows", async () => {
  const repo = gatedRepo({ a: "old\n" });
  const tasks = [await change(repo, { a: "new\n" }), await change(repo, { b: "b\n" })];
  const first = repo.sh("git switch -qc other; echo mine > a; git rev-parse HEAD");
  expect(await land(repo, tasks[0])).toMatchObject({ code: 0 });
  const linked = join(repo.sandbox, "linked");
  repo.git("worktree", "add", "-q", linked, "main");
  expect(await land(repo, tasks[1])).toMatchObject({ code: 0 });
  expect(repo.sh("cat a b; git status --porcelain", linked)).toBe("new\nb");
  expect([repo.tip("HEAD"), repo.git("status", "--porcelain"), repo.read("a")]).toEqual([first, " M a", "mine\n"]);
});

test("a rebase of the target holds the landing until it is over", async () => {
  const repo = gatedRepo();
  const tip = repo.commit({ mine: "mine\n" });
  const task = await change(repo, { a: "a\n" });
  repo.sh("git rebase -q --exec false HEAD^ || true");
  expect(await land(repo, task)).toMatchObject({ code: 23, message: expect.stringContaining("rebase") });
  expect(repo.tip()).toBe(tip);
  repo.git("rebase", "--abort");
  expect(await land(repo, task)).toMatchObject({ code: 0 });
});

test("a lock of the user's on the index is named, and left where it is", async () => {
  const repo = gatedRepo();
  const task = await change(repo, { a: "a\n" });
  repo.write({ ".git/index.lock": "theirs" });
  expect(await land(repo, task)).toMatchObject({ code: 23, message: expect.stringContaining("index.lock") });
  expect(repo.read(".git/index.lock")).toBe("theirs");
});

test("a filter that fails half-way through the user's files is named, and leaves them as they were", async () => {
  const repo = gatedRepo({ a: "old\n", "z.big": "old\n", ".gitattributes": "*.big filter=big\n" });
  repo.sh(`git config filter.big.clean cat; git config filter.big.required true
    git config filter.big.smudge 'text=$(cat); [ "$text$PWD" != "new${repo.root}" ] && echo "$text"'`);
  const refused = await landChange(repo, { a: "new\n", added: "new\n", "z.big": "new\n" });
  expect(refused).toMatchObject({ code: 23, message: expect.stringContaining("smudge filter big failed") });
  expect(repo.git("status", "--porcelain")).toBe("");
});

test("a failure is no verdict when the user has mended the target during the check", async () => {
  const repo = gatedRepo({ bad: "" });
  const landing = await landHeld(repo, await change(repo, { a: "a\n" }));
  repo.sh("git rm -q bad; git commit -qm Mend");
  repo.cue("go");
  expect(await landing.done).toMatchObject({ code: 0 });
  expectOnlyCheckedMoves(repo);
});
