import { covers, type Entry, replay } from "./claims.js";
import { type Commit, type Evidence, type Finding, git, lines } from "./evidence.js";

function isUsers({ user }: Evidence, { id, parents, subject }: Commit): boolean {
  const isPull = parents.length === 2 && subject.startsWith("Merge branch 'main' of ");
  return parents.length === 0 || isPull || user.some((entry) => entry.did === "commit" && entry.commit === id);
}

/** Only a widening that the agent asked for, before it wrote there, is a declaration. */
function askedFirst({ agents }: Evidence, task: string, path: string): boolean {
  return agents.find((entry) => entry.task === task && entry.what === path)?.did === "widens";
}

/** Promise 3. */
export function nothingUndeclaredLands(evidence: Evidence): Finding {
  const { journal, commits, commands } = evidence;
  const broken: string[] = [];
  const leave = new Map<string, Entry[]>();
  const judged = new Set<string>();
  let handedOverAt = -1;
  for (const [{ seq, type, subject, actor, data }, claims] of replay(journal)) {
    if (type === "task.requested")
      leave.set(
        subject,
        data.scope.filter(({ mode }: Entry) => mode !== "read"),
      );
    if (type === "intent.handed-over") handedOverAt = seq;
    if (type === "claim.widened") {
      // A person who hands an intent over declares its paths, but none that had been changed by then.
      const except = data.unexcused.map((pattern: string) => ({ pattern, kind: "literal" }));
      const entries: Entry[] =
        handedOverAt === seq - 1
          ? data.entries.map((entry: Entry) => ({ ...entry, except: [...(entry.except ?? []), ...except] }))
          : data.entries.filter(({ pattern }: Entry) => askedFirst(evidence, subject, pattern));
      leave.get(subject)?.push(...entries.filter(({ mode }) => mode !== "read"));
    }
    if (
      type === "proposal.allowed" &&
      actor.kind === "person" &&
      commands.some(({ args }) => args.join(" ") === `allow ${subject}`)
    )
      for (const { path } of data.paths) leave.get(subject)?.push({ pattern: path, kind: "literal", mode: "write" });
    if (type !== "move.started") continue;

    for (const { task, commit: id } of data.landings) {
      const commit = commits.get(id);
      if (!commit || judged.has(id)) continue;
      judged.add(id);
      if (commit.task !== task) broken.push(`${id} landed for ${task}, and its trailer names ${commit.task}.`);
      if (!claims.get(task)?.isLive) broken.push(`${id} landed while ${task} held no claim.`);
      for (const path of commit.paths.filter((path) => !leave.get(task)?.some((entry) => covers(entry, path))))
        broken.push(`${id} of ${task} changes ${path}, which was neither declared nor allowed.`);
    }
  }
  for (const commit of commits.values())
    if (!judged.has(commit.id) && !isUsers(evidence, commit))
      broken.push(`${commit.id} is on the target, and is nobody's.`);
  return { cases: judged.size, looked: `${judged.size} landed commits`, broken };
}

/** The rule of check.sh, applied anew. */
function passes(target: string, commit: string): boolean {
  const pattern = "^(BROKEN|CLASH|<<<<<<<|anchor 0)";
  const found = lines(git(target, ["grep", "-hE", pattern, commit, "--", "src"])).filter((line) => line !== "anchor 0");
  return found.every((line) => line.startsWith("CLASH")) && new Set(found).size === found.length;
}

/** Promise 4. Git's own reflog says where the target has stood, and the check's own record what was checked. */
export function onlyCheckedMoves(evidence: Evidence): Finding {
  const { journal, positions, commits, checks, target } = evidence;
  const planned = new Set(
    journal.filter(({ type }) => type === "move.started").map(({ data }) => `${data.from} ${data.to}`),
  );
  const broken: string[] = [];
  let moves = 0;
  for (const [index, to] of positions.entries()) {
    const from = positions[index - 1];
    if (!from) continue;
    if (git(target, ["rev-list", "-1", from, `^${to}`]))
      broken.push(`The target went from ${from} to ${to}, which lacks it.`);
    if (!passes(target, to)) broken.push(`The target stood on ${to}, which fails the check.`);
    const commit = commits.get(to) as Commit;
    if (isUsers(evidence, commit)) continue;
    moves++;
    if (!planned.has(`${from} ${to}`)) broken.push(`The move from ${from} to ${to} was not planned from there.`);
    if (!checks.has(`${commit.tree} passed`)) broken.push(`The target moved to ${to}, whose tree no check had passed.`);
  }
  return { cases: moves, looked: `${moves} moves, among ${positions.length - 1 - moves} of the users'`, broken };
}
