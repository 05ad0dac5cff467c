import { anchors } from "../jobs.js";
import type { Event, Evidence, Finding } from "./evidence.js";

interface Region {
  pattern: string;
  kind: string;
  symbols?: string[];
  except?: Region[];
}

export interface Entry extends Region {
  mode: string;
}

export interface Claim {
  scope: Entry[];
  isLive: boolean;
  wasGranted: boolean;
  isByHand: boolean;
  /** Its agent has a turn, or a person has claimed it and not yet proposed anything. */
  isAtWork?: boolean;
  /** Its proposal is within scope, and has not come back from the queue for a failed check or a conflict. */
  isSound?: boolean;
}

export function isFrozen({ isSound, isAtWork }: Claim): boolean {
  return isSound === true && !isAtWork;
}

function followWork(claim: Claim, { type, data }: Event): void {
  if (type === "turn.started") Object.assign(claim, { isAtWork: true, isSound: false });
  if (type === "turn.ended") claim.isAtWork = false;
  if (claim.isByHand && type === "claim.granted") claim.isAtWork = true;
  if (claim.isByHand && type === "scope.checked") claim.isAtWork = false;
  if (type === "scope.checked") claim.isSound = data.result !== "violation";
  if (type === "task.returned") claim.isSound = !["check-failed", "conflict"].includes(data.kind);
  if (["proposal.allowed", "proposal.trimmed", "task.queued"].includes(type)) claim.isSound = true;
  if (type === "task.held" && data.concerns) claim.isSound = true;
}

/** Whether a region covers a path, or `path#symbol`. Enough for the patterns that the soak types: `*` and `?`. */
export function covers({ pattern, kind, symbols, except = [] }: Region, place: string): boolean {
  const [path = "", symbol = ""] = place.split("#");
  const source = pattern.replaceAll(".", "\\.").replaceAll("?", "[^/]").replaceAll("*", "[^/]*");
  return (
    new RegExp(`^${source}${kind === "tree" ? "(/.*)?" : ""}$`).test(path) &&
    (!symbols || symbols.includes(symbol)) &&
    !except.some((it) => covers(it, place))
  );
}

/** Yields each event, with the state of every claim after that event. */
export function* replay(journal: Event[]): Generator<[Event, Map<string, Claim>]> {
  const claims = new Map<string, Claim>();
  for (const event of journal) {
    const { type, subject, data } = event;
    if (type === "task.requested")
      claims.set(subject, { scope: data.scope, isLive: false, wasGranted: false, isByHand: !data.agent });
    const claim = claims.get(subject);
    if (claim) {
      if (type === "claim.granted") claim.wasGranted = true;
      if (type === "claim.granted" || type === "claim.retaken") claim.isLive = claim.wasGranted;
      if (["claim.lapsed", "task.landed", "task.released"].includes(type)) claim.isLive = false;
      if (type === "claim.widened") claim.scope = [...claim.scope, ...data.entries];
      if (type === "claim.narrowed") claim.scope = data.scope;
      followWork(claim, event);
    }
    yield [event, claims];
  }
}

/** Promise 1. Each start that an agent recorded must be a turn that began under a claim. */
export function noWorkerWithoutGrant({ journal, agents }: Evidence): Finding {
  const allowedStarts = new Set<string>();
  const cards = new Map<string, string>();
  for (const [{ type, subject, data }, claims] of replay(journal)) {
    if (type === "card.filed") cards.set(subject, data.task);
    if (type === "turn.started" && claims.get(subject)?.isLive) allowedStarts.add(`${subject} ${data.process.pid}`);
    // The resolver works on a copy of a proposal, so the claim must be live again only for landing.
    if (type === "attempt.started" && claims.get(cards.get(subject) ?? "")?.wasGranted)
      allowedStarts.add(`${subject} ${data.process.pid}`);
  }
  const starts = agents.filter(({ did }) => did === "started");
  return {
    cases: { "starts of an agent": starts.length },
    violations: starts
      .filter(({ task, what }) => !allowedStarts.has(`${task} ${what}`))
      .map(({ task, what }) => `The agent of ${task} ran as process ${what} with no live claim.`),
  };
}

/** The mode table, as "held wanted". */
const forbidden = ["read write", "share write", "write share", "write write"];

type FindPath = (held: Entry[], wanted: Entry[]) => string | undefined;

/** Finds a path that the mode table forbids. It tries every path and symbol, and in each folder some files that do not exist yet. */
export function forbiddenPaths({ commits }: Evidence): FindPath {
  const files = [...commits.values()].filter(({ parents }) => parents.length === 0).flatMap(({ places }) => places);
  const futureFiles = files.flatMap((file) => ["new.txt", "new.cfg"].map((name) => file.replace(/[^/]*$/, name)));
  const placesIn = (path: string) =>
    path.endsWith(".js") ? Array.from({ length: anchors }, (_, n) => `${path}#s${n}`) : [path];
  const allPaths = [...new Set([...files, ...futureFiles])].flatMap(placesIn);
  const known = new Map<Entry, string[]>();
  const pathsOf = (entry: Entry) => {
    const candidates = entry.kind === "literal" ? placesIn(entry.pattern) : allPaths;
    if (!known.has(entry))
      known.set(
        entry,
        candidates.filter((path) => covers(entry, path)),
      );
    return known.get(entry) as string[];
  };
  const common = (a: Entry, b: Entry) =>
    pathsOf(a).find((it) => covers(b, it)) ?? pathsOf(b).find((it) => covers(a, it));
  return (held, wanted) =>
    held
      .flatMap((a) => wanted.map((b) => (forbidden.includes(`${a.mode} ${b.mode}`) ? common(a, b) : undefined)))
      .find(Boolean);
}

export const writing = (scope: Entry[]) => scope.filter(({ mode }) => mode !== "read");

/** The tasks that were asked for with `start` or `--stack`, by what their people typed. */
export function stackedRequests({ journal, commands }: Evidence): Set<string> {
  const asked = commands.filter(({ args }) => args[0] === "start" || args.includes("--stack")).map(({ job }) => job);
  const requests = journal.filter(({ type, data }) => type === "task.requested" && asked.includes(data.intent));
  return new Set(requests.filter(({ data }) => data.stack).map(({ subject }) => subject));
}

/**
 * Promise 2. Two claims may overlap only if a stacked request borrowed from a frozen task. Those two may then retake and
 * widen their claims, unless both are at work.
 */
export function noForbiddenPair(evidence: Evidence): Finding {
  const pathOf = forbiddenPaths(evidence);
  const stacked = stackedRequests(evidence);
  const loans = new Set<string>();
  const violations: string[] = [];
  const cases = { grants: 0, "of symbols": 0, "live claims beside them": 0 };
  for (const [{ seq, type, subject, data }, claims] of replay(evidence.journal)) {
    if (type === "stack.joined" && stacked.has(subject))
      for (const lender of data.lenders) loans.add(`${subject} ${lender}`).add(`${lender} ${subject}`);
    const claim = claims.get(subject);
    if (!claim?.isLive || !["claim.granted", "claim.retaken", "claim.widened"].includes(type)) continue;
    cases.grants++;
    if (claim.scope.some(({ symbols }) => symbols)) cases["of symbols"]++;
    for (const [id, other] of claims) {
      if (id === subject || !other.isLive) continue;
      cases["live claims beside them"]++;
      const mayShare = type === "claim.granted" ? isFrozen(other) : !(claim.isAtWork && other.isAtWork);
      if (mayShare && loans.has(`${subject} ${id}`)) continue;
      // A read claim does not stop a lapsed claim from being retaken.
      const held = type === "claim.retaken" ? writing(other.scope) : other.scope;
      const path = pathOf(held, type === "claim.widened" ? data.entries : claim.scope);
      if (path) violations.push(`Event ${seq}, ${type}, gave ${subject} ${path} while ${id} held it.`);
    }
  }
  return { cases, violations };
}

/** Promise 1, for plans. A task begins only after the one that it comes after has landed, and runs only once. */
export function plansKeepOrder({ journal, jobs }: Evidence): Finding {
  const requests = journal.filter(({ type }) => type === "task.requested");
  const tasksOf = (job: string) => requests.filter(({ data }) => data.intent === job);
  const landingsOf = (job: string) =>
    journal.filter(({ type, subject }) => type === "task.landed" && tasksOf(job).some((it) => it.subject === subject));
  // A plan that is interrupted releases the tasks whose agent has not started, and its next run asks for them again.
  const has = (task: string, type: string) => journal.some((it) => it.subject === task && it.type === type);
  const wasWithdrawn = (task: string) => has(task, "task.released") && !has(task, "turn.started");
  const planned = jobs.filter(({ manner }) => manner.startsWith("planned"));
  const violations = planned.flatMap(({ job, manner, after }) => {
    // A plan in the background records all of its tasks at once. The rule for `--after` checks when they begin.
    const [first] = manner === "planned" ? tasksOf(job) : [];
    const again = tasksOf(job)
      .filter(({ subject }) => !wasWithdrawn(subject))
      .slice(1);
    const landedAt = after === undefined ? 0 : (landingsOf(after)[0]?.seq ?? Number.POSITIVE_INFINITY);
    return [
      ...(first && first.seq < landedAt ? [`${job} (${first.subject}) began before ${after} had landed.`] : []),
      ...again.map(({ subject }) => `${job} was begun a second time, as ${subject}.`),
    ];
  });
  const ordered = planned.filter(({ after }) => after).length;
  return { cases: { "tasks of plans": planned.length, "that come after another": ordered }, violations };
}
