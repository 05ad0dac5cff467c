import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { covers, replay } from "./claims.js";
import { type Evidence, type Finding, git, lines } from "./evidence.js";

/** Every line of every file that these revisions reach. Each line that anyone adds is unlike all others. */
function linesReachedBy(repository: string, revisions: string[]): string[] {
  const blobs = git(repository, [
    "rev-list",
    "--objects",
    "--filter=object:type=blob",
    "--filter-provided-objects",
    "--no-object-names",
    ...revisions,
  ]);
  return lines(git(repository, ["cat-file", "--batch"], blobs));
}

/** A task that has not ended, or that has just ended by hand, rightly keeps its workspace. */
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
export function noWorkLost({ journal, agents, clones, target, user, states }: Evidence): Finding {
  const broken: string[] = [];
  const committed = new Set([...clones, target].flatMap((repository) => linesReachedBy(repository, ["--all"])));
  const onDisk = new Set(clones.flatMap(linesInWorkspaces));
  const tip = lines(git(target, ["grep", "-h", "", "refs/heads/main", "--", "src"]));
  const onTip = new Set(tip);
  const own = tip.filter((line) => /^(job|user)-/.test(line));
  if (new Set(own).size < own.length)
    broken.push(`The target has ${own.find((line, at) => own.indexOf(line) < at)} twice.`);

  const writes = new Map(agents.filter(({ did }) => did === "wrote").map((it) => [`${it.job} ${it.what}`, it]));
  for (const [line, { task }] of writes)
    if (!committed.has(line) && !onDisk.has(line)) broken.push(`"${line}", which ${task} wrote, is nowhere.`);

  // Nobody takes a line out, so the target must still have all that it ever had.
  for (const line of new Set(linesReachedBy(target, ["refs/heads/main"])))
    if (/^(job-|user-|anchor )/.test(line) && !onTip.has(line)) broken.push(`The target has lost "${line}".`);

  // A line is owed to the target if the task's first scope covers it, and a turn that wrote it went on to land.
  const owed = new Map<string, string[]>();
  for (const [{ type, subject }, claims] of replay(journal)) {
    if (type === "claim.granted") {
      const scope = claims.get(subject)?.scope.filter(({ mode }) => mode !== "read") ?? [];
      const mine = [...writes].filter(
        ([, { task, what }]) => task === subject && scope.some((entry) => covers(entry, what)),
      );
      owed.set(
        subject,
        mine.map(([line]) => line),
      );
    }
    if (type === "task.landed")
      for (const line of owed.get(subject) ?? [])
        if (!onTip.has(line)) broken.push(`${subject} landed, and the target lacks "${line}".`);
  }

  for (const { task, did, what, job } of agents)
    if (did === "misses" && owed.get(task)?.includes(`${job} ${what}`))
      broken.push(`"${job} ${what}", which ${task} wrote, was gone at its next turn.`);

  const edits = user.flatMap((entry) => (entry.did === "edit" ? entry : []));
  for (const entry of user) if (entry.did === "miss") broken.push(`The user's "${entry.line}" was overwritten.`);
  for (const { line, private: isPrivate } of edits) {
    if (isPrivate && committed.has(line)) broken.push(`The user's "${line}" was committed or stashed.`);
    if (!isPrivate && !onTip.has(line)) broken.push(`The target lacks the user's "${line}".`);
  }
  for (const after of states.filter(({ when }) => when === "after")) {
    if (states.find(({ clone }) => clone === after.clone)?.config !== after.config)
      broken.push(`The git config of clone ${after.clone} has changed.`);
  }
  return { cases: writes.size, looked: `${writes.size} lines by agents, ${edits.length} by users`, broken };
}
