import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { covers, replay } from "./claims.js";
import { type Evidence, type Finding, git, habits, lines } from "./evidence.js";
import { undoneLines } from "./lines.js";

/** Every line of every file that these revisions reach. Every line that an agent or a user adds is unique. */
function linesReachedBy(repository: string, revisions: string[]): string[] {
  const onlyBlobs = ["--objects", "--filter=object:type=blob", "--filter-provided-objects", "--no-object-names"];
  const blobs = git(repository, ["rev-list", ...onlyBlobs, ...revisions]);
  return lines(git(repository, ["cat-file", "--batch"], blobs));
}

/** A task that has not ended, or that has just ended by hand, is expected to keep its workspace. */
function linesInWorkspaces(clone: string): string[] {
  const folders = lines(git(clone, ["worktree", "list", "--porcelain"])).flatMap(
    (line) => /^worktree (.*\/work-\w+)$/.exec(line)?.[1] ?? [],
  );
  return folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .flatMap((entry) => lines(readFileSync(join(entry.parentPath, entry.name), "utf8"))),
  );
}

/** Promise 5. */
export function noWorkLost(evidence: Evidence): Finding {
  const { journal, agents, clones, target, positions, user, states } = evidence;
  const undone = undoneLines(evidence);
  const violations: string[] = [];
  const committed = new Set([...clones, target].flatMap((repository) => linesReachedBy(repository, ["--all"])));
  const onDisk = new Set(clones.flatMap(linesInWorkspaces));
  const tip = lines(git(target, ["grep", "-h", "", "refs/heads/main", "--", "src"]));
  const onTip = new Set(tip);
  const own = tip.filter((line) => /^(job|user)-/.test(line));
  if (new Set(own).size < own.length)
    violations.push(`The target has ${own.find((line, at) => own.indexOf(line) < at)} twice.`);

  const writes = new Map(agents.filter(({ did }) => did === "wrote").map((it) => [`${it.job} ${it.what}`, it]));
  for (const [line, { task }] of writes)
    if (!committed.has(line) && !onDisk.has(line)) violations.push(`"${line}", which ${task} wrote, was lost.`);

  // Only an undo deletes such a line, so the target must still have every other that it ever had.
  for (const line of new Set(linesReachedBy(target, positions)))
    if (/^(job-|user-|anchor )/.test(line) && !onTip.has(line) && !undone.has(line))
      violations.push(`The target has lost "${line}".`);

  // The target must have a line if the task's first scope covers it, and the task that wrote it landed.
  const expectedLines = new Map<string, string[]>();
  for (const [{ type, subject }, claims] of replay(journal)) {
    if (type === "claim.granted") {
      const scope = claims.get(subject)?.scope.filter(({ mode }) => mode !== "read") ?? [];
      const mine = [...writes].filter(
        ([, { task, what }]) => task === subject && scope.some((entry) => covers(entry, what)),
      );
      expectedLines.set(
        subject,
        mine.map(([line]) => line),
      );
    }
    if (type === "task.landed")
      for (const line of expectedLines.get(subject) ?? [])
        if (!onTip.has(line) && !undone.has(line))
          violations.push(`${subject} landed, and the target lacks "${line}".`);
  }

  for (const { task, did, what, job } of agents)
    if (did === "misses" && expectedLines.get(task)?.includes(`${job} ${what}`))
      violations.push(`"${job} ${what}", which ${task} wrote, was gone at its next turn.`);

  const edits = user.flatMap((entry) => (entry.did === "edit" ? entry : []));
  for (const entry of user) if (entry.did === "miss") violations.push(`The user's "${entry.line}" was overwritten.`);
  for (const { line, fate } of edits) {
    if (fate === "private" && committed.has(line)) violations.push(`The user's "${line}" was committed or stashed.`);
    if (fate === "user" && !onTip.has(line)) violations.push(`The target lacks the user's "${line}".`);
  }
  for (const after of states.filter(({ when }) => when === "after")) {
    if (states.find(({ clone }) => clone === after.clone)?.config !== after.config)
      violations.push(`The git config of clone ${after.clone} has changed.`);
  }
  return { cases: { "lines by agents": writes.size, "by users": edits.length }, violations };
}

/** Promise 5. A worktree's HEAD or reflog does not count, since git prunes those with the worktree. */
export function everyCommitSaved(evidence: Evidence): Finding {
  const saved = new Set(evidence.clones.flatMap((clone) => lines(git(clone, ["rev-list", "--glob=refs/*"]))));
  const made = evidence.agents.filter(({ did }) => did === "committed");
  return {
    cases: {
      "commits by agents": made.length,
      "reset or amended": habits(evidence, "resets", "squashes", "amends"),
      "left behind": habits(evidence, "experiments", "walks-away"),
    },
    violations: made.flatMap(({ task, what }) =>
      saved.has(what) ? [] : `${what}, which the agent of ${task} committed, is under no ref.`,
    ),
  };
}
