import { expect, test } from "vitest";
import { scratchRepo } from "../../support/repo.js";

const notesOf = (result) => (result.notes ?? []).join("\n");
const usersRefs = (repo) =>
  repo.git("for-each-ref", "refs/heads/main", "refs/heads/mine", "refs/tags/v1", "refs/stash");

function withStash() {
  const repo = scratchRepo({ a: "a\n", b: "b\n", c: "c\n" });
  repo.sh("echo older >> c; git stash -q; echo MINE >> a; echo MINE > new; git stash -qu");
  return repo;
}

test("an agent that checks out the target commits on a detached HEAD, and its work goes through the checks", async () => {
  const repo = scratchRepo({ v: "ok\n", "ambit.toml": '[checks]\ntest = "grep -qx ok v"\n' });
  repo.git("switch", "-qc", "feature");
  const script = "git checkout -q main; echo bad > v; git commit -qam Bad";
  const { code, task } = await repo.run("Edit", ["--target", "main", "-w", "v"], script).done;
  repo.git("switch", "-q", "main");
  expect([code === 0, repo.read("v"), repo.saved(task.id, "v")]).toEqual([false, "ok\n", "bad"]);
});

test("an agent's git changes no ref of the user's, and does all that is its own", async () => {
  const repo = withStash();
  repo.write({ ".git/hooks/commit-msg": '#!/bin/sh\necho hooked >> "$1"\n' });
  repo.sh(
    "git branch mine; git tag v1; git init -q --bare ../../remote.git; git remote add origin $PWD/../../remote.git; git push -q origin main",
  );
  const [refs, config] = [usersRefs(repo), repo.read(".git/config")];
  const refused = [
    ...[
      "update-ref refs/heads/main HEAD",
      "branch -f mine",
      "branch -D mine",
      "branch -m mine other",
      "tag -f v1",
      "tag -d v1",
    ],
    ...["push . HEAD:mine", "push origin HEAD:main", "fetch . HEAD:mine", "stash pop", "update-ref -d refs/stash"],
    `-C '${repo.root}' merge $(git rev-parse HEAD)`,
  ];
  const script = `echo 1 >> b; git commit -qam One; git log -1 --format=%B | grep -q hooked
    ${refused.map((command) => `if git ${command}; then exit 9; fi`).join("\n")}
    git stash clear; git fetch -q origin; git switch -qc own; git commit -q --allow-empty -m Two; git branch -m renamed
    git commit -q --allow-empty -m Three; git tag own; git tag -d own; git gc -q; git push -q origin renamed
    git init -q "$CUES/own"; cd "$CUES/own"; test -z "$(git config core.hooksPath)"; echo 1 > f; git add f; git commit -qm 1
    echo 2 > f; git commit -qam 2; echo 3 > f; git stash -q; git rev-parse -q --verify refs/stash`;
  const result = await repo.run("Try", ["-w", "b", "--land", "review"], script).done;
  expect(result.code).toBe(0);
  expect(repo.saved(result.task.id, "b")).toBe("b\n1");
  expect([usersRefs(repo), repo.read(".git/config"), repo.git("status", "--porcelain")]).toEqual([refs, config, ""]);
});

test("two agents that stash at once each get their own entry back, and the user's stash stays whole", async () => {
  const repo = withStash();
  const stash = repo.git("stash", "list");
  const script = (own, other) => `echo ${own} >> ${own}; git stash -q; touch "$CUES/${own}"; await-cue ${other}
    test "$(git stash list | wc -l)" -eq 1; git show stash@{0}:${own} | tail -1 | grep -qx ${own}; mkdir sub; git -C sub stash pop -q`;
  const runs = [repo.run("B", ["-w", "b"], script("b", "c")), repo.run("C", ["-w", "c"], script("c", "b"))];
  expect((await Promise.all(runs.map(({ done }) => done))).map(({ outcome }) => outcome)).toEqual(["landed", "landed"]);
  expect([repo.read("b"), repo.read("c"), repo.git("stash", "list")]).toEqual(["b\nb\n", "c\nc\n", stash]);
});

test("a login shell has the agent's own stash too", async () => {
  const repo = withStash();
  const result = await repo.run("List", ["-w", "b"], "bash -lc 'git stash list | wc -l | tr -d \" \" > b'").done;
  expect([result.outcome, repo.read("b")]).toEqual(["landed", "0\n"]);
});

test("an entry of the user's that is popped in a claimed workspace and then undone is put back", async () => {
  const repo = scratchRepo({ a: "a\n" });
  repo.sh("echo MINE >> a; git stash -q");
  const stash = repo.git("stash", "list");
  const task = await repo.claim("Edit", ["-w", "a"]);
  repo.sh("git stash pop -q; echo a > a", task.workspace);
  await repo.ambit("release", task.id);
  expect(repo.git("stash", "list")).toBe(stash);
});

test("an autostash that does not apply goes to the agent's own stash", async () => {
  const repo = withStash();
  const stash = repo.git("stash", "list");
  const script = `echo 1 > b; git commit -qam One; one=$(git rev-parse HEAD); git checkout -q HEAD~; echo 2 > b
    git rebase -q --autostash $one; git reset -q --hard $AMBIT_BASE; git stash pop -q`;
  await repo.run("Rebase", ["-w", "b"], script).done;
  expect([repo.read("b"), repo.git("stash", "list")]).toEqual(["2\n", stash]);
});

test("hooks at a relative core.hooksPath run for the agent, and its own `ambit land` is not restricted", async () => {
  const repo = scratchRepo({ ".hooks/pre-commit": "#!/bin/sh\necho hooked > mark; git add mark\n" });
  repo.git("config", "core.hooksPath", ".hooks");
  repo.write({
    "ambit.toml": '[checks]\ntest = "git branch -f scratch && ! git config core.hooksPath | grep ambit"\n',
  });
  repo.git("branch", "scratch");
  await repo.run("Land", ["-w", "**"], "git commit -q --allow-empty -m One; ambit land").done;
  expect(repo.read("mark")).toBe("hooked\n");
});

test("the user's stash that is popped in a claimed workspace does not land, and is put back", async () => {
  const repo = withStash();
  const stash = repo.git("stash", "list");
  const task = await repo.claim("Edit", ["-w", "**"]);
  repo.sh("git stash -q; git stash pop -q; echo 1 >> b", task.workspace);
  const result = await repo.ambit("land", task.id);
  expect([repo.git("diff", "--name-only", "main^", "main"), repo.git("stash", "list")]).toEqual(["b", stash]);
  expect(notesOf(result)).toContain("came from your stash: a, new.");
});

test("a target that is moved from a claimed workspace is put back, and is no longer checked out there", async () => {
  const repo = scratchRepo({ v: "ok\n", "ambit.toml": '[checks]\ntest = "grep -qx ok v"\n' });
  repo.git("switch", "-qc", "feature");
  const task = await repo.claim("Edit", ["--target", "main", "-w", "v"]);
  repo.sh("git checkout -q main; echo bad > v; git commit -qam Bad", task.workspace);
  const result = await repo.ambit("land", task.id);
  repo.git("switch", "-q", "main");
  expect([result.outcome, repo.read("v"), repo.saved(task.id, "v")]).toEqual(["check-failed", "ok\n", "bad"]);
  expect(notesOf(result)).toContain("main is back at");
});

test("a later task may reuse the branch of an earlier one, until the user has moved it", async () => {
  const repo = scratchRepo();
  const run = (name) =>
    repo.run(
      name,
      ["-w", name],
      `git checkout -qB agent; echo 1 > ${name}; git add -A; git commit -qm x; git checkout -q --detach`,
    ).done;
  expect([(await run("a")).outcome, (await run("b")).outcome]).toEqual(["landed", "landed"]);
  repo.git("branch", "-f", "agent", "main~2");
  expect([(await run("c")).outcome, repo.tip("agent")]).toEqual(["agent-failed", repo.tip("main~2")]);
});

test("a target with an empty reflog is put back too", async () => {
  const repo = scratchRepo();
  const tip = repo.tip();
  repo.sh("git switch -qc mine; git reflog expire --expire=now --all");
  const task = await repo.claim("Add b", ["--target", "main", "-w", "b"]);
  repo.sh("git checkout -q main; echo b > b; git add -A; git commit -qm Unchecked", task.workspace);
  expect([(await repo.ambit("propose", task.id)).outcome, repo.tip()]).toEqual(["proposed", tip]);
});

test("what an agent did to the guard's hooks does not reach the workspace's next task", async () => {
  const repo = scratchRepo({ a: "a\n" });
  repo.git("branch", "mine");
  const damage = `cd "$(git config core.hooksPath)"; echo 'exit 0' > reference-transaction; touch extra`;
  const first = await repo.run("Install hooks", ["-w", "a"], `echo 1 > a; ${damage}`).done;
  const look = `ls "$(git config core.hooksPath)" | grep -c extra > a || true; git branch -f mine || echo refused >> a`;
  const second = await repo.run("Move a branch", ["-w", "a"], look).done;
  expect([second.task.workspace, repo.read("a")]).toEqual([first.task.workspace, "0\nrefused\n"]);
});
