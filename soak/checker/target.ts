import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { covers, type Entry, replay } from "./claims.js";
import { type Commit, type Evidence, type Finding, git, landings } from "./evidence.js";

/** A widening counts as a declaration only if the agent asked for it before it wrote the path. */
function askedFirst({ agents }: Evidence, task: string, path: string): boolean {
  return agents.find((entry) => entry.task === task && entry.what === path)?.did === "widens";
}

/** A rename on the target may carry a declared edit to the file's new path. */
function wasCarried({ agents }: Evidence, declared: Entry[], path: string): boolean {
  return agents.some(
    ({ did, what: from, job: to }) => did === "renames" && to === path && declared.some((it) => covers(it, from)),
  );
}

/** Promise 3. */
export function nothingUndeclaredLands(evidence: Evidence): Finding {
  const { journal, commits, commands } = evidence;
  const violations: string[] = [];
  const permitted = new Map<string, Entry[]>();
  const checkedCommits = new Set<string>();
  let handedOverAt = -1;
  for (const [{ seq, type, subject, actor, data }, claims] of replay(journal)) {
    if (type === "task.requested")
      permitted.set(
        subject,
        data.scope.filter(({ mode }: Entry) => mode !== "read"),
      );
    if (type === "intent.handed-over") handedOverAt = seq;
    if (type === "claim.widened") {
      // A person who hands an intent over declares its paths, except those that had already changed.
      const except = data.unexcused.map((pattern: string) => ({ pattern, kind: "literal" }));
      const entries: Entry[] =
        handedOverAt === seq - 1
          ? data.entries.map((entry: Entry) => ({ ...entry, except: [...(entry.except ?? []), ...except] }))
          : data.entries.filter(
              ({ pattern }: Entry) =>
                askedFirst(evidence, subject, pattern) || wasCarried(evidence, permitted.get(subject) ?? [], pattern),
            );
      permitted.get(subject)?.push(...entries.filter(({ mode }) => mode !== "read"));
    }
    if (
      type === "proposal.allowed" &&
      actor.kind === "person" &&
      commands.some(({ args }) => args[0] === "allow" && args[1] === subject)
    )
      for (const { path } of data.paths)
        permitted.get(subject)?.push({ pattern: path, kind: "literal", mode: "write" });
    if (type !== "move.started") continue;

    for (const { task, commit: id } of data.landings) {
      const commit = commits.get(id);
      if (!commit || checkedCommits.has(id)) continue;
      checkedCommits.add(id);
      if (commit.task !== task) violations.push(`${id} landed for ${task}, and its trailer names ${commit.task}.`);
      if (!claims.get(task)?.isLive) violations.push(`${id} landed while ${task} held no claim.`);
      for (const path of commit.places.filter((path) => !permitted.get(task)?.some((entry) => covers(entry, path))))
        violations.push(`${id} of ${task} changes ${path}, which was neither declared nor allowed.`);
    }
  }
  for (const commit of commits.values())
    if (!checkedCommits.has(commit.id) && !commit.isUsers)
      violations.push(`${commit.id} is on the target, but no task or user made it.`);
  const changing = (mark: string) => landings(evidence).filter(({ places }) => places.some((it) => it.includes(mark)));
  const cases = { "landed commits": checkedCommits.size, "to symbols": changing("#").length };
  return { cases: { ...cases, "to renamed files": changing(".moved").length }, violations };
}

/** Promise 4. The reflog gives the target's commits, and the records of check.sh give the checked trees. */
export function onlyCheckedMoves(evidence: Evidence): Finding {
  const { journal, positions, commits, checks, target } = evidence;
  const planned = new Set(
    journal.filter(({ type }) => type === "move.started").map(({ data }) => `${data.from} ${data.to}`),
  );
  const violations: string[] = [];
  let moves = 0;
  for (const [index, to] of positions.entries()) {
    const from = positions[index - 1];
    const commit = commits.get(to) as Commit;
    if (!from || commit.isUsers) continue;
    if (git(target, ["rev-list", "-1", from, `^${to}`]))
      violations.push(`The target went from ${from} to ${to}, which lacks it.`);
    moves++;
    if (!planned.has(`${from} ${to}`)) violations.push(`The move from ${from} to ${to} was not planned from there.`);
    if (!checks.has(`${commit.tree} passed`))
      violations.push(`The target moved to ${to}, whose tree no check had passed from a clean start.`);
  }
  const away = evidence.user.filter((entry) => entry.did === "switch" && entry.branch === "unconfigured").length;
  return { cases: { moves, "switches to a branch with no ambit.toml": away }, violations };
}

/** Promise 4. Each clone borrows the target's objects, and has nothing else from any earlier run. */
export function freshClonesPass({ folder, positions, target }: Evidence): Finding {
  const objects = git(target, ["rev-parse", "--path-format=absolute", "--git-path", "objects"]);
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  const tips = [...new Set(positions)];
  const violations = tips.flatMap((tip) => {
    const cwd = mkdtempSync(join(folder, "fresh-"));
    git(cwd, ["init", "-q", "--template="]);
    writeFileSync(join(cwd, ".git", "objects", "info", "alternates"), objects);
    git(cwd, ["checkout", "-q", tip]);
    const gate = readFileSync(join(cwd, "ambit.toml"), "utf8").matchAll(/^(?:setup|test) = "(.*)"$/gm);
    const script = Array.from(gate, ([, command]) => command).join(" && ");
    const { status, stdout } = spawnSync("sh", ["-c", script], { cwd, env, encoding: "utf8" });
    rmSync(cwd, { recursive: true });
    return status === 0 ? [] : `The target pointed to ${tip}, which fails in a fresh clone: ${stdout.split("\n")[0]}`;
  });
  return { cases: { tips: tips.length }, violations };
}
