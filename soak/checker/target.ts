import { covers, type Entry, replay } from "./claims.js";
import { type Commit, type Evidence, type Finding, git, lines } from "./evidence.js";

function isUsers({ user }: Evidence, { id, parents, subject }: Commit): boolean {
  const isPull = parents.length === 2 && subject.startsWith("Merge branch 'main' of ");
  return parents.length === 0 || isPull || user.some((entry) => entry.did === "commit" && entry.commit === id);
}

/** A widening counts as a declaration only if the agent asked for it before it wrote the path. */
function askedFirst({ agents }: Evidence, task: string, path: string): boolean {
  return agents.find((entry) => entry.task === task && entry.what === path)?.did === "widens";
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
          : data.entries.filter(({ pattern }: Entry) => askedFirst(evidence, subject, pattern));
      permitted.get(subject)?.push(...entries.filter(({ mode }) => mode !== "read"));
    }
    if (
      type === "proposal.allowed" &&
      actor.kind === "person" &&
      commands.some(({ args }) => args.join(" ") === `allow ${subject}`)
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
      for (const path of commit.paths.filter((path) => !permitted.get(task)?.some((entry) => covers(entry, path))))
        violations.push(`${id} of ${task} changes ${path}, which was neither declared nor allowed.`);
    }
  }
  for (const commit of commits.values())
    if (!checkedCommits.has(commit.id) && !isUsers(evidence, commit))
      violations.push(`${commit.id} is on the target, but no task or user made it.`);
  return { cases: checkedCommits.size, examined: `${checkedCommits.size} landed commits`, violations };
}

/** A second implementation of the rule in check.sh. */
function passes(target: string, commit: string): boolean {
  const pattern = "^(BROKEN|CLASH|<<<<<<<|anchor 0)";
  const found = lines(git(target, ["grep", "-hE", pattern, commit, "--", "src"])).filter((line) => line !== "anchor 0");
  return found.every((line) => line.startsWith("CLASH")) && new Set(found).size === found.length;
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
    if (!from) continue;
    if (git(target, ["rev-list", "-1", from, `^${to}`]))
      violations.push(`The target went from ${from} to ${to}, which lacks it.`);
    if (!passes(target, to)) violations.push(`The target pointed to ${to}, which fails the check.`);
    const commit = commits.get(to) as Commit;
    if (isUsers(evidence, commit)) continue;
    moves++;
    if (!planned.has(`${from} ${to}`)) violations.push(`The move from ${from} to ${to} was not planned from there.`);
    if (!checks.has(`${commit.tree} passed`))
      violations.push(`The target moved to ${to}, whose tree no check had passed.`);
  }
  return { cases: moves, examined: `${moves} moves, among ${positions.length - 1 - moves} of the users'`, violations };
}
