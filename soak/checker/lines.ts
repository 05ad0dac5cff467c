import { type Evidence, type Finding, habits, landings } from "./evidence.js";

// Every line that an agent or a user adds is unique, so each landed line can be traced to whoever wrote it.

/** The task that each undo reverts, by the undo's own task. */
function undos({ journal }: Evidence): Map<string, string> {
  const requests = journal.filter(({ type, data }) => type === "task.requested" && data.undoes);
  return new Map(requests.map(({ subject, data }) => [subject, data.undoes]));
}

export function linesWrittenBy({ agents }: Evidence, task: string): string[] {
  return agents.flatMap(({ task: by, did, what, job }) => {
    if (by !== task) return [];
    return did === "wrote" ? `${job} ${what}` : did === "adds" ? `${what} ${job}`.trim() : [];
  });
}

/** The lines of the tasks whose undo has landed. */
export function undoneLines(evidence: Evidence): Set<string> {
  const reverts = undos(evidence);
  return new Set(landings(evidence).flatMap(({ task }) => linesWrittenBy(evidence, reverts.get(task) ?? "")));
}

/** The soak's agent keeps both sides of a conflict, and so may itself bring back a line that an undo took out. */
function wasKept({ agents, journal }: Evidence, undone: Set<string>, task: string, line: string): boolean {
  if (!undone.has(line)) return false;
  // As the resolver, it goes by its card's id.
  const cards = journal.filter(({ type, data }) => type === "card.filed" && data.task === task);
  const ids = [task, ...cards.map(({ subject }) => subject)];
  return agents.some((it) => ids.includes(it.task) && it.did === "resolves" && line.endsWith(it.what));
}

/** Promise 3. Whatever the agent took in from the target, a stash or the set-up is not its change. */
export function eachLineIsOwn(evidence: Evidence): Finding {
  const { user } = evidence;
  const reverts = undos(evidence);
  const undone = undoneLines(evidence);
  const commits = landings(evidence).filter(({ task }) => !reverts.has(task));
  const violations = commits.flatMap(({ id, task, added, removed }) => {
    const own = linesWrittenBy(evidence, task);
    const foreign = added.filter((line) => !own.includes(line) && !wasKept(evidence, undone, task, line));
    return [
      ...foreign.map((line) => `${id} of ${task} adds "${line}", which its agent did not write.`),
      ...removed.map((line) => `${id} of ${task} removes "${line}", which its agent did not.`),
    ];
  });
  const cases = {
    "landed lines": commits.flatMap(({ added }) => added).length,
    merges: habits(evidence, "merges", "merges-draft"),
    rebases: habits(evidence, "rebases"),
    "rewrites by users": user.filter(({ did }) => did === "amend" || did === "rebase").length,
  };
  return { cases, violations };
}

/** Promise 3. A person's answer covers only what that person had been shown. */
export function nothingUnreadLands(evidence: Evidence): Finding {
  const { journal, readings } = evidence;
  const shown = (task: string, part: "lines" | "undeclared") =>
    readings.flatMap((reading) => (reading.task === task && "lines" in reading ? reading[part] : []));
  const inReview = journal.filter(({ type, data }) => type === "task.requested" && data.land === "review");
  const reviewed = landings(evidence).filter(({ task }) => inReview.some(({ subject }) => subject === task));
  const unread = reviewed.flatMap(({ id, task, added }) =>
    added.flatMap((line) =>
      shown(task, "lines").includes(line) ? [] : `${id} of ${task} adds "${line}", which its reviewer never saw.`,
    ),
  );
  const unseen = journal
    .filter(({ type }) => type === "proposal.allowed")
    .flatMap(({ seq, subject, data }) =>
      data.paths.flatMap(({ path }: { path: string }) =>
        shown(subject, "undeclared").includes(path)
          ? []
          : `Event ${seq} allowed ${subject} ${path}, which the person was never shown.`,
      ),
    );
  const changed = (what: string) => readings.filter((it) => "changed" in it && it.changed === what).length;
  const cases = { reviews: reviewed.length, "changed after reading": changed("review") };
  return { cases: { ...cases, "violations likewise": changed("violation") }, violations: [...unread, ...unseen] };
}

/** Promise 5. An undo takes out every line that its task landed, and changes nothing else. */
export function undoIsExact(evidence: Evidence): Finding {
  const commits = landings(evidence);
  const reverts = undos(evidence);
  const gone = undoneLines(evidence);
  const undone = evidence.jobs.filter(({ manner, end }) => manner === "undone" && end === "landed");
  const violations = undone.flatMap(({ task }) => {
    const landed = commits.flatMap((commit) => (commit.task === task ? commit.added : []));
    const own = linesWrittenBy(evidence, task as string).filter((line) => landed.includes(line));
    const reverting = commits.filter((commit) => reverts.get(commit.task) === task);
    const removed = reverting.flatMap((commit) => commit.removed);
    const added = reverting.flatMap((undo) => undo.added.filter((line) => !wasKept(evidence, gone, undo.task, line)));
    return [
      ...own.flatMap((line) => (removed.includes(line) ? [] : `The undo of ${task} left "${line}".`)),
      ...removed.flatMap((line) => (landed.includes(line) ? [] : `The undo of ${task} took out "${line}" too.`)),
      ...added.map((line) => `The undo of ${task} added "${line}".`),
    ];
  });
  return { cases: { undos: undone.length }, violations };
}
