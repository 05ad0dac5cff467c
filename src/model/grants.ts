import { remembered } from "../scope/effort.js";
import { overlap, subtract } from "../scope/overlap.js";
import type { Entry, Mode, PathRules, Scope } from "../scope/region.js";
import { isAtWork } from "./stack/facts.js";
import type { Task } from "./task.js";

/** Whether a held mode (outer key) prevents a wanted mode (inner key) from being granted. */
const excludes: Record<Mode, Record<Mode, boolean>> = {
  read: { read: false, share: false, write: true },
  share: { read: false, share: false, write: true },
  write: { read: false, share: true, write: true },
};

export interface Collision {
  task: Task;
  /** A path that both entries cover. */
  path: string;
  held: Entry;
  wanted: Entry;
}

/** Which claims can block a request. */
export type Standing =
  /** Live claims, and waiters with a lower ticket. A new request has no ticket, so every waiter can block it. */
  | { kind: "in-line"; ticket?: number }
  /** Live claims only, so that a holder never waits for a task that is waiting for it. */
  | { kind: "holder" }
  /** Live writers only: retaking a lapsed claim does not harm a reader. */
  | { kind: "retake"; isAtWork?: boolean };

export interface Wanted {
  /** The task that asks, if it exists. */
  id?: string;
  scope: Scope;
  standing: Standing;
}

/** Two tasks of which one has lent to the other hold their paths together. They only must not be at work together. */
function holdsTogether({ id = "", standing }: Wanted, other: Task): boolean {
  if (standing.kind === "in-line" || !other.sharesWith?.includes(id)) return false;
  return !isAtWork(other) || (standing.kind === "retake" && !standing.isAtWork);
}

function canBeBlockedBy(request: Wanted, other: Task): boolean {
  const { id, standing } = request;
  if (other.id === id || holdsTogether(request, other)) return false;
  if (other.claim === "live") return true;
  return other.claim === "waiting" && standing.kind === "in-line" && other.ticket < (standing.ticket ?? Infinity);
}

export function modesCollide(held: Entry, wanted: Entry): boolean {
  return excludes[held.mode][wanted.mode];
}

/** Which pairs of modes count, for each kind of search. */
const pairings = {
  blocks: modesCollide,
  blocksRetake: (held: Entry, wanted: Entry) => modesCollide(held, wanted) && held.mode !== "read",
  writesRead: (held: Entry, wanted: Entry) => wanted.mode === "read" && held.mode !== "read",
};
type Pairing = keyof typeof pairings;

function pairingFor({ standing }: Wanted): Pairing {
  return standing.kind === "retake" ? "blocksRetake" : "blocks";
}

function firstOverlap(
  heldScope: Scope,
  scope: Scope,
  rules: PathRules,
  pairing: Pairing,
): Omit<Collision, "task"> | undefined {
  return remembered([pairing, heldScope, scope], () => {
    for (const held of heldScope) {
      for (const wanted of scope) {
        const path = pairings[pairing](held, wanted) ? overlap(held, wanted, rules) : undefined;
        if (path !== undefined) return { path, held, wanted };
      }
    }
    return undefined;
  });
}

function collisionWith(task: Task, scope: Scope, rules: PathRules, pairing: Pairing): Collision[] {
  const found = firstOverlap(task.scope, scope, rules, pairing);
  return found ? [{ task, ...found }] : [];
}

/** One collision for each blocking task, holders before waiters. An empty list means that the request is granted. */
export function collisions(request: Wanted, claims: Task[], rules: PathRules): Collision[] {
  return claims
    .filter((other) => canBeBlockedBy(request, other))
    .flatMap((other) => collisionWith(other, request.scope, rules, pairingFor(request)))
    .sort((a, b) => Number(b.task.claim === "live") - Number(a.task.claim === "live") || a.task.ticket - b.task.ticket);
}

/** A path where a held scope would prevent a wanted scope from being granted. */
export function blockingPath(held: Scope, wanted: Scope, rules: PathRules): string | undefined {
  return firstOverlap(held, wanted, rules, "blocks")?.path;
}

/** The same, with the two entries. */
export function collisionOf(held: Scope, wanted: Scope, rules: PathRules): Omit<Collision, "task"> | undefined {
  return firstOverlap(held, wanted, rules, "blocks");
}

/** The tasks that write what `scope` only reads. They do not block it, but the reader should be told. */
export function writersOfReads(scope: Scope, claims: Task[], rules: PathRules): Collision[] {
  return claims
    .filter((other) => other.claim === "live")
    .flatMap((other) => collisionWith(other, scope, rules, "writesRead"));
}

/** The part of a request that can be granted now. */
export function freePart(request: Wanted, claims: Task[], rules: PathRules): Scope {
  const held = claims.filter((other) => canBeBlockedBy(request, other)).flatMap((other) => other.scope);
  const pairing = pairingFor(request);
  return remembered(["free", pairing, held, request.scope], () =>
    request.scope.flatMap((wanted) => {
      const taken = held.filter(
        (entry) => pairings[pairing](entry, wanted) && overlap(entry, wanted, rules) !== undefined,
      );
      return subtract(wanted, taken, rules) ?? [];
    }),
  );
}

/** The entries of `scope` that have files which `held` lacks. With `sameMode`, only held entries of their mode count. */
export function notCoveredBy(held: Scope, scope: Scope, rules: PathRules, { sameMode = false } = {}): Scope {
  return remembered([`uncovered ${sameMode}`, held, scope], () =>
    scope.filter((entry) => subtract(entry, sameMode ? held.filter(({ mode }) => mode === entry.mode) : held, rules)),
  );
}

export function writes(scope: Scope): Scope {
  return scope.filter((entry) => entry.mode !== "read");
}
