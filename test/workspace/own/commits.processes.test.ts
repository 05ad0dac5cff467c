import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { scratchRepo } from "../../support/repo.js";

const landed = (repo) => repo.git("diff", "--name-only", "main^", "main").split("\n");
const notesOf = (result) => (result.notes ?? []).join("\n");
const commit = (name) => `echo ${name} > ${name}; git add -A; git commit -qm ${name}`;
const savedFiles = (repo, id) => repo.git("log", "-m", "--name-only", "--format=", `refs/ambit/${id}/work`).split("\n");

test("commits and stashes that an agent walks away from are saved and named, and outlast every gc", async () => {
  const repo = scratchRepo();
  repo.git("config", "core.logAllRefUpdates", "false");
  const script = `${commit("checkout")}; git checkout -q $AMBIT_BASE; ${commit("reset")}; git reset -q --hard HEAD~
    git switch -qc own; ${commit("branch")}; git checkout -q $AMBIT_BASE; git branch -qD own
    echo 1 > stash; git stash -qu; git stash drop -q; ${commit("kept")}
    echo 1 > staged; git add staged; rm staged`;
  const result = await repo.run("Wander", ["-w", "**"], script).done;
  expect(landed(repo)).toEqual(["kept"]);
  expect(result.notes).toEqual([
    expect.stringMatching(/commit behind: \w+, \w+, \w+\./),
    expect.stringMatching(/stash behind: \w+\./),
    expect.stringContaining("not on disk: staged."),
  ]);
  await repo.ambit("gc");
  repo.git("gc", "-q", "--prune=now");
  expect(savedFiles(repo, result.task.id)).toEqual(
    expect.arrayContaining(["checkout", "reset", "branch", "stash", "staged"]),
  );
});

test("an agent whose only commit is left behind is not said to have changed nothing", async () => {
  const repo = scratchRepo();
  const result = await repo.run("Look", ["-w", "**"], `${commit("one")}; git checkout -q $AMBIT_BASE`).done;
  expect(result.message).toContain("left nothing to land");
  expect(repo.sh(/git log -p \w+/.exec(notesOf(result))?.[0] ?? "false")).toContain("+one");
});

test("an amend, a squash, a rebase and a popped stash get no note", async () => {
  const repo = scratchRepo({ a: "a\n" });
  const script = `${commit("one")}; echo better > one; git commit -qa --amend -m One; ${commit("two")}
    git reset -q --soft HEAD~2; git commit -qm Both; echo b >> a; git stash -q; git stash pop -q; echo c > a; git add a; echo d > a
    touch "$CUES/up"; await-cue go; git rebase -q --autostash main`;
  const run = repo.run("Tidy", ["-w", "**"], script);
  await repo.awaitCue("up");
  repo.commit({ theirs: "1\n" });
  repo.cue("go");
  expect([notesOf(await run.done), landed(repo)]).toEqual(["", ["a", "one", "two"]]);
});

test("a commit that was left behind is saved even if the workspace's folder is deleted", async () => {
  const repo = scratchRepo();
  const task = await repo.claim("Wander", ["-w", "**"]);
  await repo.ambit("release", task.id);
  repo.sh(`${commit("late")}; git checkout -q HEAD~`, task.workspace);
  rmSync(task.workspace, { recursive: true });
  await repo.ambit("gc");
  expect(savedFiles(repo, task.id)).toContain("late");
});

test("another branch that the agent merges lands and is named, but not with conflict markers", async () => {
  const repo = scratchRepo({ a: "a\n" });
  repo.sh(
    `git switch -qc side; echo side > a; ${commit("extra")}; git switch -q main; echo main > a; git commit -qam Main`,
  );
  const { task, stdout } = await repo.run("Merge", ["-w", "**"], "git merge side || git commit -qam Merged").done;
  expect([stdout, repo.read("a")]).toEqual([expect.stringContaining("conflict markers in a"), "main\n"]);
  repo.write({ a: "both\n" }, task.workspace);
  const result = await repo.ambit("land", task.id);
  expect([landed(repo), notesOf(result)]).toEqual([["a", "extra"], expect.stringContaining("merged side")]);
});

test("markers hold a task that never ran git, unless the file's attribute says that they are text", async () => {
  const repo = scratchRepo();
  const task = await repo.claim("Write", ["-w", "**"], {
    sample: "<<<<<<< a\n1\n=======\n2\n>>>>>>> b\n",
    "a.py": "Returns\n=======\n",
  });
  expect((await repo.ambit("land", task.id)).stdout).toContain("conflict markers in sample,");
  repo.write({ ".gitattributes": "sample conflict-marker-size=20\n" }, task.workspace);
  expect((await repo.ambit("land", task.id)).outcome).toBe("landed");
});

function withUnpushed() {
  const repo = scratchRepo({ a: "1\n2\n3\n4\n5\n", "ambit.toml": "push = true\n" });
  repo.sh("git init -q --bare ../../remote.git; git remote add origin ../../remote.git; git push -qu origin main");
  repo.commit({ wip: "private\n", a: "private\n2\n3\n4\n5\n" });
  return repo;
}

test.each([
  "git merge -q main",
  "git merge -q --squash main",
  "git cherry-pick main",
  "GIT_COMMITTER_DATE=$(git log -1 --format=%cI main) git cherry-pick main",
  "GIT_COMMITTER_DATE=2030-01-01T00:00:00Z git cherry-pick main",
  "git show main:wip > wip",
])("the user's unpushed commit is not pushed after `%s`", async (command) => {
  const repo = withUnpushed();
  const result = await repo.run("Edit", ["-w", "**"], `${command}; echo 6 >> a`).done;
  expect(notesOf(result)).toMatch(/came from commits of main.*wip/);
  expect(repo.sh("git diff --name-only main^ main; git show main:a", `${repo.sandbox}/remote.git`)).toBe(
    "a\n1\n2\n3\n4\n5\n6",
  );
});

test("work that cannot be parted from an unpushed commit does not land", async () => {
  const repo = withUnpushed();
  const result = await repo.run("Edit", ["-w", "**"], "git merge -q main; echo more >> wip").done;
  expect(result.stdout).toContain("among its own in wip");
  expect(repo.sh("git rev-list --count main", `${repo.sandbox}/remote.git`)).toBe("1");
});

test("commits that the user has dropped from the target do not come back, until a task writes them itself", async () => {
  const repo = scratchRepo({ a: "a\n" });
  repo.commit({ before: "before\n" });
  const task = await repo.claim("Edit", ["-w", "**"], { a: "b\n" });
  repo.commit({ during: "during\n" });
  repo.sh("git commit -qam Edit; git rebase -q main", task.workspace);
  repo.git("reset", "-q", "--hard", "HEAD~2");
  repo.commit({ after: "after\n" });
  repo.sh("git rebase -q main", task.workspace);
  await repo.ambit("land", task.id);
  expect(landed(repo)).toEqual(["a"]);
  await repo.run("Again", ["-w", "**"], commit("during")).done;
  expect(landed(repo)).toEqual(["during"]);
});
