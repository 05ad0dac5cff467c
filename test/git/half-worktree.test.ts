import { expect, test } from "vitest";
import { hasNewFormats, scratchRepo } from "../support/repo.js";

const halves = {
  // With the reftable format, git never writes that.
  ...(!hasNewFormats && { "a HEAD of zeros": "sed 's/./0/g' HEAD > zeros; mv zeros HEAD" }),
  "an empty commondir": ": > commondir",
};

/** A repository that lands on a remote, and whose first `git worktree add` gets only half-way before `then`. */
function cutShort(half, then) {
  const repo = scratchRepo({ "ambit.toml": "push = true\n" });
  repo.sh("git clone -q --bare . ../remote.git; git remote add origin ../remote.git");
  const git = repo.sh("command -v git");
  const shim = `#!/bin/sh
case "$*" in *"worktree add"*) [ -e "$CUES/half" ] || {
  '${git}' "$@"; cd "$(dirname '${repo.root}'/.git/worktrees/*/locked)"; ${half}; touch "$CUES/half"; ${then}
} ;; esac
exec '${git}' "$@"
`;
  repo.write({ "bin/git": shim }, repo.sandbox);
  repo.sh("chmod +x bin/git", repo.sandbox);
  return repo;
}

/** Git looks at the worktrees only when there is something to fetch. */
function pushElsewhere(repo) {
  repo.sh(
    'git update-ref refs/heads/main "$(git commit-tree -p main -m More main^{tree})"',
    `${repo.root}/../remote.git`,
  );
}

test.each(Object.entries(halves))("a kill that leaves %s fails no later fetch", async (_, half) => {
  const repo = cutShort(half, "kill -9 $PPID $$");
  await repo.run("First", ["-w", "a.txt"], "touch a.txt").done;
  pushElsewhere(repo);
  expect(() => repo.git("fetch", "-q", "origin")).toThrow(/worktrees/);

  await repo.ambit("status");
  repo.git("fetch", "-q", "origin");
  expect((await repo.run("Second", ["-w", "b.txt"], "touch b.txt").done).outcome).toBe("landed");
  await repo.ambit("gc");
  expect(repo.git("worktree", "list").split("\n")).toHaveLength(1);
});

test.each(Object.entries(halves))("a git that stops at %s holds up no task that is under way", async (_, half) => {
  const repo = cutShort(half, "await-cue on; exit");
  repo.cue("half");
  const first = repo.run("First", ["-w", "a.txt"], 'rm "$CUES/half"; touch "$CUES/began" a.txt; await-cue go');
  await repo.awaitCue("began");
  const second = repo.run("Second", ["-w", "b.txt"], "touch b.txt");
  await repo.awaitCue("half");
  pushElsewhere(repo);
  repo.cue("go");
  expect((await first.done).outcome).toBe("landed");
  repo.cue("on");
  expect((await second.done).outcome).toBe("landed");
  expect(repo.git("worktree", "list")).not.toContain("locked");
});

test("a worktree that the user is adding is left alone", async () => {
  const repo = scratchRepo();
  repo.sh("git worktree add -q --lock --reason initializing --detach ../own; : > .git/worktrees/own/commondir");
  await repo.ambit("status");
  expect(repo.read(".git/worktrees/own/commondir")).toBe("");
});
