import type { Event, Evidence, Finding } from "./evidence.js";

interface Region {
  pattern: string;
  kind: string;
  except?: Region[];
}

export interface Entry extends Region {
  mode: string;
}

export interface Claim {
  scope: Entry[];
  isLive: boolean;
  wasGranted: boolean;
}

/** Enough for the patterns that the soak types: `*` and `?`. */
export function covers({ pattern, kind, except = [] }: Region, path: string): boolean {
  const source = pattern.replaceAll(".", "\\.").replaceAll("?", "[^/]").replaceAll("*", "[^/]*");
  return (
    new RegExp(`^${source}${kind === "tree" ? "(/.*)?" : ""}$`).test(path) && !except.some((it) => covers(it, path))
  );
}

/** Yields each event, with the state of every claim after that event. */
export function* replay(journal: Event[]): Generator<[Event, Map<string, Claim>]> {
  const claims = new Map<string, Claim>();
  for (const event of journal) {
    const { type, subject, data } = event;
    if (type === "task.requested") claims.set(subject, { scope: data.scope, isLive: false, wasGranted: false });
    const claim = claims.get(subject);
    if (claim) {
      if (type === "claim.granted") claim.wasGranted = true;
      if (type === "claim.granted" || type === "claim.retaken") claim.isLive = claim.wasGranted;
      if (["claim.lapsed", "task.landed", "task.released"].includes(type)) claim.isLive = false;
      if (type === "claim.widened") claim.scope = [...claim.scope, ...data.entries];
      if (type === "claim.narrowed") claim.scope = data.scope;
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
    cases: starts.length,
    examined: `${starts.length} starts of an agent`,
    violations: starts
      .filter(({ task, what }) => !allowedStarts.has(`${task} ${what}`))
      .map(({ task, what }) => `The agent of ${task} ran as process ${what} with no live claim.`),
  };
}

/** The mode table, as "held wanted". */
const forbidden = ["read write", "share write", "write share", "write write"];

/** Promise 2. Overlap is found by trying every path, including new paths in each folder for files that do not exist yet. */
export function noForbiddenPair({ journal, commits }: Evidence): Finding {
  const files = [...commits.values()].filter(({ parents }) => parents.length === 0).flatMap(({ paths }) => paths);
  const futureFiles = files.flatMap((file) => ["new.txt", "new.cfg"].map((name) => file.replace(/[^/]*$/, name)));
  const allPaths = [...new Set([...files, ...futureFiles])];
  const known = new Map<Entry, string[]>();
  const pathsOf = (entry: Entry) => {
    if (!known.has(entry))
      known.set(entry, entry.kind === "literal" ? [entry.pattern] : allPaths.filter((path) => covers(entry, path)));
    return known.get(entry) as string[];
  };

  const violations: string[] = [];
  let [grants, pairs] = [0, 0];
  for (const [{ seq, type, subject, data }, claims] of replay(journal)) {
    const claim = claims.get(subject);
    if (!claim?.isLive || !["claim.granted", "claim.retaken", "claim.widened"].includes(type)) continue;
    grants++;
    for (const [id, other] of claims) {
      if (id === subject || !other.isLive) continue;
      pairs++;
      for (const wanted of type === "claim.widened" ? (data.entries as Entry[]) : claim.scope) {
        for (const held of other.scope) {
          // A read claim does not stop a lapsed claim from being retaken.
          if (!forbidden.includes(`${held.mode} ${wanted.mode}`) || (type === "claim.retaken" && held.mode === "read"))
            continue;
          const path = pathsOf(wanted).find((it) => covers(held, it)) ?? pathsOf(held).find((it) => covers(wanted, it));
          if (path)
            violations.push(`Event ${seq} let ${subject} ${wanted.mode} ${path} while ${id} held it to ${held.mode}.`);
        }
      }
    }
  }
  return { cases: pairs, examined: `${grants} grants, against ${pairs} live claims`, violations };
}
