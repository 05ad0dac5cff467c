import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { scratchRepo } from "./repo.js";

/** Fails if any file is called `bad*`. With the cue `hold` it first waits for the cue `go`. It notes each tree it sees. */
const check = `#!/bin/sh
tree=$(git rev-parse 'HEAD^{tree}')
echo $tree >> "$CUES/runs"
if rm "$CUES/hold" 2>/dev/null; then echo $$ > "$CUES/pid"; touch "$CUES/checking"; await-cue go; fi
for file in bad*; do if [ -e "$file" ]; then echo "Error: $file is broken"; exit 1; fi; done
echo $tree >> "$CUES/passed"
`;

export function gatedRepo(files = {}, settings = "") {
  return scratchRepo({ "ambit.toml": `${settings}\n[checks]\ntest = "./check"\n`, check, ...files });
}

/** The lines that scripts have appended to a file among the cues. */
export const noted = (repo, name) => (repo.hasCue(name) ? repo.read(name, repo.cues).trim().split("\n") : []);

/** A task that has written these files, and shares them with others. */
export const change = (repo, files, intent = `Change ${Object.keys(files).join(", ")}`) =>
  repo.claim(
    intent,
    Object.keys(files).flatMap((path) => ["-s", path]),
    files,
  );

/** A task that has run a script in its workspace, and shares the whole repository. */
export async function scripted(repo, script, intent = "Do as the script says") {
  const task = await repo.claim(intent, ["-s", "**"]);
  repo.sh(script, task.workspace);
  return task;
}

export const land = (repo, ...tasks) => repo.ambit("land", ...tasks.map(({ id }) => id));

export const landChange = async (repo, files, intent?) => land(repo, await change(repo, files, intent));

/** Starts a landing, and returns once its check is waiting for the cue `go`. */
export async function landHeld(repo, ...tasks) {
  repo.cue("hold");
  const landing = repo.start(["land", ...tasks.map(({ id }) => id)]);
  await repo.awaitCue("checking");
  return landing;
}

export const filesOn = (repo, ref = "main") => repo.git("ls-tree", "-r", "--name-only", ref).split("\n");

export const statuses = ({ checks }) => Object.fromEntries(checks.map(({ name, status }) => [name, status]));

/** The tasks that have a commit on a branch, oldest first. */
export const landedTasks = (repo, ref = "main") =>
  repo.git("log", "--reverse", "--format=%(trailers:key=Ambit-Task,valueonly)", ref).split("\n").filter(Boolean);

export const lines = (changed = {}) =>
  Array.from({ length: 20 }, (_, index) => `${changed[index + 1] ?? `line ${index + 1}`}\n`).join("");

/** Gives the repository a bare `origin`, and a teammate who pushes to it. */
export function addRemote(repo) {
  const [bare, clone] = [join(repo.sandbox, "origin.git"), join(repo.sandbox, "teammate")];
  repo.sh(`git init -q --bare ${bare}; git remote add origin ${bare}; git push -qu origin main`);
  return {
    bare,
    tip: () => repo.sh("git rev-parse main", bare),
    teammatePushes(files) {
      repo.sh(existsSync(clone) ? `git -C ${clone} pull -q --ff-only` : `git clone -q ${bare} ${clone}`);
      repo.write(files, clone);
      return repo.sh("git add -A; git commit -qm 'A commit of a teammate'; git push -q; git rev-parse HEAD", clone);
    },
  };
}

/** Every move that Ambit made of the branch went forward, to a tree on which the check of `gatedRepo` had passed. */
export function expectOnlyCheckedMoves(repo) {
  const moves = repo.git("log", "-g", "--format=%H %T %gs", "main").split("\n");
  for (const [index, move] of moves.entries()) {
    if (!move.includes("ambit")) continue;
    const [commit, tree] = move.split(" ");
    expect(noted(repo, "passed")).toContain(tree);
    repo.git("merge-base", "--is-ancestor", moves[index + 1].split(" ")[0], commit);
  }
}

/** Leaves edits of the user's about, and gives a function that holds the promises once these tasks have landed. */
export function watchPromises(repo) {
  repo.commit({ "mine/edited": "old\n", "mine/staged": "old\n", ".gitignore": "ignored\n" });
  const mine = { "mine/edited": "1\n", "mine/staged": "2\n", "mine/untracked": "3\n", "mine/ignored": "4\n" };
  repo.write(mine);
  repo.git("add", "mine/staged");
  const userState = () => ({
    status: repo.git("--no-optional-locks", "status", "--porcelain", "--ignored"),
    files: Object.keys(mine).map((path) => repo.read(path)),
    config: repo.read(".git/config"),
    refs: repo.git("for-each-ref", "--format=%(refname)", "refs/heads", "refs/stash"),
  });
  const before = userState();

  return async (...tasks) => {
    const ids = tasks.map(({ id }) => id);
    const [doctor, status, log] = [await repo.ambit("doctor"), await repo.ambit("status"), await repo.ambit("log")];
    expect(doctor, doctor.stdout).toMatchObject({ code: 0 });
    expect(status.tasks.map(({ phase, claim }) => [phase, claim])).toEqual(ids.map(() => ["landed", "none"]));
    expect(status.queues.flatMap((queue) => queue.tasks)).toEqual([]);
    expect(landedTasks(repo).sort()).toEqual(ids.toSorted());
    expect(log.events.filter(({ type }) => type === "task.landed")).toHaveLength(ids.length);
    expect(log.events.filter(({ type, data }) => type === "task.returned" && data.checks)).toEqual([]);
    expectOnlyCheckedMoves(repo);
    expect(userState()).toEqual(before);
    const inGit = readdirSync(join(repo.root, ".git"), { recursive: true, encoding: "utf8" });
    expect(inGit.filter((path) => path.endsWith(".lock"))).toEqual([]);
    for (const id of ids) expect(repo.tip(`refs/ambit/${id}/work^{tree}`)).toBe(repo.tip(`refs/ambit/${id}/proposal:`));
  };
}
