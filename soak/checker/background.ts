import { isFrozen, replay } from "./claims.js";
import { type Event, type Evidence, type Finding, git } from "./evidence.js";

function eventsByTask({ journal }: Evidence): Map<string, Event[]> {
  const events = new Map<string, Event[]>();
  for (const event of journal) {
    if (event.type === "task.requested") events.set(event.subject, []);
    events.get(event.subject)?.push(event);
  }
  return events;
}

/** The task of each card. As the resolver, an agent goes by its card's id. */
function tasksOfCards({ journal }: Evidence): Map<string, string> {
  return new Map(journal.filter(({ type }) => type === "card.filed").map(({ subject, data }) => [subject, data.task]));
}

/** Promise 1. Each agent, as it starts, records which others are alive. */
export function noTurnRunsTwice({ together, journal }: Evidence): Finding {
  const violations = together.flatMap(([first, ...others]) =>
    others
      .filter(({ task }) => task === first?.task)
      .map(({ task, pid }) => `The agent of ${task} started as process ${first?.pid} while process ${pid} still ran.`),
  );
  const again = journal.filter(({ type }) => type === "turn.continued").length;
  return { cases: { "starts of an agent": together.length, "turns run again after a cut": again }, violations };
}

/** The supervisors' agents, as "TASK PID", each with the clone that it ran in. */
function backgroundAgents(evidence: Evidence): Map<string, string> {
  const cards = tasksOfCards(evidence);
  const supervisors = new Map<string, string>();
  const holders = new Map<string, string>();
  const agents = new Map<string, string>();
  for (const { type, subject, data } of evidence.journal) {
    const process = `${data.process?.pid} ${data.process?.started}`;
    if (type === "supervisor.started") supervisors.set(process, subject);
    if (type === "task.supervised") holders.set(subject, process);
    if (type !== "turn.started" && type !== "attempt.started") continue;
    const clone = supervisors.get(holders.get(cards.get(subject) ?? subject) ?? "");
    if (clone) agents.set(`${subject} ${data.process.pid}`, clone);
  }
  return agents;
}

/** Promise 1. An agent counts for as long as it lives, also after its supervisor has died. */
export function atMostJobsRun(evidence: Evidence): Finding {
  const jobs = Number(/^jobs = (\d+)$/m.exec(git(evidence.target, ["show", "refs/heads/main:ambit.toml"]))?.[1]);
  const agents = backgroundAgents(evidence);
  const cloneOf = ({ task, pid }: { task: string; pid: string }) => agents.get(`${task} ${pid}`);
  const groups = evidence.together.flatMap((group) => {
    const clone = group[0] && cloneOf(group[0]);
    return clone ? [group.filter((agent) => cloneOf(agent) === clone)] : [];
  });
  const most = Math.max(0, ...groups.map(({ length }) => length));
  return {
    cases: { "starts in the background": groups.length, [`at once, of ${jobs} allowed`]: most },
    violations: groups
      .filter(({ length }) => !(length <= jobs))
      .map((group) => `With jobs = ${jobs}, these ran at once: ${group.map(({ task }) => task).join(", ")}.`),
  };
}

/** Each task with each parent that was frozen when the task began on it, as "CHILD PARENT". */
function stackedOnFrozen({ journal }: Evidence): Set<string> {
  const pairs = new Set<string>();
  for (const [{ type, subject, data }, claims] of replay(journal))
    for (const { task } of type === "stack.joined" ? data.parents : []) {
      const parent = claims.get(task);
      if (parent && isFrozen(parent)) pairs.add(`${subject} ${task}`);
    }
  return pairs;
}

/**
 * Promise 1. A task begins on the earlier one's work, which has landed or is frozen. Only a person may start it without
 * that work, and the soak's do so only if it was released.
 */
export function nothingStartsEarly(evidence: Evidence): Finding {
  const events = eventsByTask(evidence);
  const ordered = evidence.jobs.flatMap(({ job, task, afterTask }) =>
    task && afterTask ? { job, task, afterTask } : [],
  );
  const stacked = stackedOnFrozen(evidence);
  let waited = 0;
  const violations = ordered.flatMap(({ job, task, afterTask }) => {
    const own = events.get(task) ?? [];
    const began = own.find(({ type }) => type === "claim.granted" || type === "turn.started");
    const end = events.get(afterTask)?.find(({ type }) => type === "task.landed" || type === "task.released");
    if (!began) return [];
    if (!end || (own[0] as Event).seq < end.seq) waited++;
    if (stacked.has(`${task} ${afterTask}`)) return [];
    if (!end || began.seq < end.seq)
      return `${job} (${task}) began at event ${began.seq}, without the work of ${afterTask}.`;
    const wasResumed = own.some(({ type, seq }) => type === "task.resumed" && seq > end.seq && seq < began.seq);
    // A task that had nothing to land counts as done.
    return end.type === "task.landed" || end.data.wasEmpty || wasResumed
      ? []
      : `${job} (${task}) began by itself, although ${afterTask} was released.`;
  });
  return { cases: { "tasks that come after another": ordered.length, "that had to wait": waited }, violations };
}

/**
 * Promise 6. A background task that waits keeps its place, and starts with no person's help. Only a stop, or the
 * failure of a task that it comes after, may end its wait.
 */
export function noWaiterIsLost(evidence: Evidence): Finding {
  const { journal, commands } = evidence;
  const events = eventsByTask(evidence);
  const posts = journal.filter(({ type }) => type === "supervisor.started");
  const cases = { "background tasks": 0, "that waited for a new supervisor": 0 };
  const violations = commands
    .flatMap(({ reply }) => [reply, ...(reply?.results ?? [])])
    .flatMap((reply) => (reply?.outcome === "started" && reply.task && !events.has(reply.task.id) ? reply.task.id : []))
    .map((task) => `${task} was reported as started, and the journal does not have it.`);
  for (const [task, own] of events) {
    const request = own[0] as Event;
    if (!request.data.background) continue;
    cases["background tasks"]++;
    const grant = own.find(({ type }) => type === "claim.granted");
    if (!grant) violations.push(`${task} was never granted its paths.`);
    const wait = own.filter(({ seq }) => seq < (grant?.seq ?? Number.POSITIVE_INFINITY));
    if (posts.some(({ seq }) => seq > request.seq && seq < (grant?.seq ?? 0)))
      cases["that waited for a new supervisor"]++;
    let needsPerson = false;
    for (const { seq, at, type, data } of wait) {
      needsPerson ||= type === "task.stopped" || data.outcome?.error?.code === "dependency-failed";
      // In a team, a machine that is silent for this long gives up its places. Its tasks must still start by themselves.
      if (type === "claim.lapsed" && evidence.clones.length > 1 && at - request.at >= 45_000) continue;
      if (!needsPerson && ["claim.lapsed", "task.released", "task.resumed"].includes(type))
        violations.push(`${task} only had to wait, and event ${seq} is its ${type}.`);
    }
  }
  return { cases, violations };
}
