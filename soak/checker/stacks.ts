import { type Claim, type Entry, forbiddenPaths, replay, stackedRequests, writing } from "./claims.js";
import { type Evidence, type Finding, landings } from "./evidence.js";
import { linesWrittenBy } from "./lines.js";

/** As docs/guarantees.md states it. */
const maxPasses = 4;

/** Each task with each task that it began on. */
function families({ journal }: Evidence): { child: string; parent: string }[] {
  return journal
    .filter(({ type }) => type === "stack.joined")
    .flatMap(({ subject, data }) =>
      data.parents.map(({ task }: { task: string }) => ({ child: subject, parent: task })),
    );
}

/** A repair carries a task too, whether or not it has a parent. */
export function carriesOfChildren(evidence: Evidence): number {
  const children = new Set(families(evidence).map(({ child }) => child));
  const carries = evidence.journal.filter(({ type, data }) => type === "task.carried" && data.work);
  return carries.filter(({ subject }) => children.has(subject)).length;
}

/**
 * Promise 2. Each agent, as it starts, records which others are alive. An agent goes on if its claim ends during its
 * turn, so such a turn is left out. A person's work by hand is known only from the journal.
 */
export function noTwoTurnsOnPaths(evidence: Evidence): Finding {
  const pathOf = forbiddenPaths(evidence);
  const scopes = new Map<string, Entry[]>();
  const running = new Map<string, string>();
  const violations: string[] = [];
  const cases = { "pairs of agents": 0, "turns of children": 0 };
  const children = new Set(families(evidence).map(({ child }) => child));
  for (const [{ seq, type, subject, data }, claims] of replay(evidence.journal)) {
    const claim = claims.get(subject) as Claim;
    if (type === "turn.ended") running.delete(subject);
    if (running.has(subject) && !claim.isLive) scopes.delete(running.get(subject) as string);
    if (type !== "turn.started") continue;
    const scope = writing(claim.scope);
    running.set(subject, `${subject} ${data.process.pid}`);
    scopes.set(`${subject} ${data.process.pid}`, scope);
    const holders = [...claims].filter(([id, it]) => id !== subject && it.isLive && pathOf(writing(it.scope), scope));
    if (children.has(subject)) cases["turns of children"]++;
    for (const [id, other] of holders)
      if (other.isByHand && other.isAtWork)
        violations.push(`Event ${seq} began a turn of ${subject} while a person was at work on ${id}.`);
  }
  for (const [first, ...others] of evidence.together) {
    for (const other of others.filter(({ task }) => task !== first?.task)) {
      const [wanted, held] = [first, other].map((agent) => scopes.get(`${agent?.task} ${agent?.pid}`));
      if (!wanted || !held) continue;
      cases["pairs of agents"]++;
      const path = pathOf(held, wanted);
      if (path) violations.push(`The agents of ${first?.task} and ${other.task} ran at once, and both had ${path}.`);
    }
  }
  return { cases, violations };
}

/** Promise 2. Passes are counted from the grants, and not from Ambit's own count. */
export function noWaiterStarves(evidence: Evidence): Finding {
  const pathOf = forbiddenPaths(evidence);
  const stacked = stackedRequests(evidence);
  /** In the order of the wait queue, each with those that have passed it. */
  const waiters = new Map<string, string[]>();
  const violations: string[] = [];
  let waits = 0;
  for (const [{ type, subject }, claims] of replay(evidence.journal)) {
    const scopeOf = (task: string) => (claims.get(task) as Claim).scope;
    if (type === "claim.granted" && stacked.has(subject)) {
      for (const [waiter, passers] of waiters) {
        if (waiter === subject) break;
        if (pathOf(scopeOf(waiter), scopeOf(subject)) && passers.push(subject) > maxPasses)
          violations.push(`${waiter} was passed ${passers.length} times, by ${passers.join(", ")}.`);
      }
    }
    if (["claim.waiting", "claim.granted", "claim.lapsed", "task.released"].includes(type)) waiters.delete(subject);
    if (type !== "claim.waiting") continue;
    waiters.set(subject, []);
    waits++;
  }
  return { cases: { "places in the wait queue": waits }, violations };
}

/** Promise 3. A parent's lines land in its own commit or not at all, and a child lands only once its parent has ended. */
export function noParentLandsThroughChild(evidence: Evidence): Finding {
  const { journal, commands } = evidence;
  const commits = landings(evidence);
  const all = families(evidence);
  const eventOf = (task: string, ...types: string[]) =>
    journal.find(({ subject, type }) => subject === task && types.includes(type));
  const endOf = (task: string) => eventOf(task, "task.landed", "task.released");
  const parents = [...new Set(all.map(({ parent }) => parent))];

  const carried = parents.flatMap((parent) => {
    // Whoever resolves the conflict of an undo works under the name of the undone job, whose lines landed long before.
    if (eventOf(parent, "task.requested")?.data.undoes) return [];
    const own = linesWrittenBy(evidence, parent).filter((line) => line.startsWith("job-"));
    const isCleared = commands.some(({ args }) => args[0] === "land" && args[1] === parent);
    const needsReview = eventOf(parent, "task.requested")?.data.land === "review";
    const mayLand = endOf(parent)?.type === "task.landed" && (isCleared || !needsReview);
    return commits
      .filter(({ task }) => task !== parent || !mayLand)
      .flatMap(({ id, task, added }) =>
        added.flatMap((line) => (own.includes(line) ? `${id} of ${task} adds "${line}", which ${parent} wrote.` : [])),
      );
  });
  const early = all.flatMap(({ child, parent }) => {
    const [landing, end] = [eventOf(child, "task.landed"), endOf(parent)];
    return landing && !(end && end.seq < landing.seq) ? `${child} landed while its parent ${parent} was open.` : [];
  });
  const landed = all.filter(({ child }) => eventOf(child, "task.landed"));
  const cases = {
    "landed children": new Set(landed.map(({ child }) => child)).size,
    "whose parent was released": landed.filter(({ parent }) => endOf(parent)?.type === "task.released").length,
    carries: carriesOfChildren(evidence),
  };
  return { cases, violations: [...carried, ...early] };
}

/** Promise 6. The soak's people never break up a stack to free it, and give up on a child that waits for nothing. */
export function noStackDeadlocks(evidence: Evidence): Finding {
  const { journal, commands } = evidence;
  const joins = journal.filter(({ type }) => type === "stack.joined");
  const members = new Set<string>(joins.flatMap(({ subject, data }) => [subject, ...data.lenders]));
  const ended = journal.filter(({ type }) => type === "task.landed" || type === "task.released");
  const cleared = commands.flatMap(({ reply }) => (reply?.outcome === "queued" ? (reply.task?.id ?? []) : []));
  return {
    cases: { "tasks that lent or borrowed": members.size, "cleared before a parent": new Set(cleared).size },
    violations: [...members]
      .filter((task) => !ended.some(({ subject }) => subject === task))
      .map((task) => `${task} was in a stack, and never ended.`),
  };
}
