import { type Collision, collisions, type Wanted } from "../model/grants.js";
import { isAtWork } from "../model/stack/facts.js";
import { hasEnded, type Task } from "../model/task.js";
import type { PathRules } from "../scope/region.js";
import { closeConflict, fileHandOverCards, unhold } from "./cards.js";
import type { Reader } from "./reader.js";
import type { Transaction } from "./transaction.js";

// The claim operations that both the use cases and the queue need. Each runs in its caller's transaction.

/** Other machines cannot see that a waiter has died, and must not wait behind it for a full lease. */
const teamWaiterLeaseMs = 45_000;

/** Renews a task's place in the wait queue. Outside a team, a background task needs no lease to keep it. */
export function renewWaiterLease(tx: Transaction, { id, leaseMs, background }: Task): Promise<void> {
  if (tx.actor.clone) return tx.extendLease(id, background ? teamWaiterLeaseMs : Math.min(leaseMs, teamWaiterLeaseMs));
  return background ? tx.dropLease(id) : tx.extendLease(id, leaseMs);
}

/** A claim cannot end while a move that lands its work is open. */
export async function isPinned(reader: Reader, task: Task): Promise<boolean> {
  if (task.phase !== "landing") return false;
  const { move } = await reader.queue(task.target);
  return move?.landings.some((landing) => landing.task === task.id) ?? false;
}

export async function lapse(tx: Transaction, task: Task, why: string): Promise<void> {
  if (await isPinned(tx, task)) return;
  await tx.dropLease(task.id);
  if (task.claim !== "live" && task.claim !== "waiting") return;
  await tx.append(task.id, "claim.lapsed", { why });
  await fileHandOverCards(tx, task);
}

export async function lapseExpired(tx: Transaction): Promise<void> {
  for (const subject of await tx.expiredLeases()) {
    const task = await tx.get("tasks", subject);
    if (task) await lapse(tx, task, "its lease ran out");
    else await tx.dropLease(subject);
  }
}

/** Leases are not in the journal. A claim that a rebuild restored without a lease would never lapse. */
export async function restoreLeases(tx: Transaction): Promise<void> {
  for (const task of await tx.openTasks()) {
    const { id, claim, leaseMs } = task;
    if ((claim === "live" || claim === "waiting") && (await tx.leaseEnd(id)) === undefined)
      await (claim === "waiting" ? renewWaiterLease(tx, task) : tx.extendLease(id, leaseMs));
  }
}

export async function currentClaims(tx: Transaction, target: string, request: Wanted): Promise<Task[]> {
  await lapseExpired(tx);
  return tx.claimsNear(target, request.scope);
}

export async function findCollisions(
  tx: Transaction,
  target: string,
  request: Wanted,
  rules: PathRules,
): Promise<Collision[]> {
  const claims = await currentClaims(tx, target, request);
  return tx.search(() => collisions(request, claims, rules));
}

/** Renews a task's lease, first retaking its claim if it has lapsed. Returns the collisions that prevent that. */
export async function renewClaim(tx: Transaction, id: string, rules: PathRules): Promise<Collision[]> {
  const task = await tx.task(id);
  if (task.claim === "none") return [];
  if (task.claim === "lapsed") {
    if (task.phase === "waiting") return [];
    const standing = { kind: "retake", isAtWork: isAtWork({ ...task, claim: "live" }) } as const;
    const found = await findCollisions(tx, task.target, { id, scope: task.scope, standing }, rules);
    if (found.length > 0) return found;
    await tx.append(id, "claim.retaken", {});
  }
  await (task.claim === "waiting" ? renewWaiterLease(tx, task) : tx.extendLease(id, task.leaseMs));
  return [];
}

export async function grant(tx: Transaction, id: string, leaseMs: number): Promise<void> {
  await tx.append(id, "claim.granted", {});
  await tx.extendLease(id, leaseMs);
}

export async function release(tx: Transaction, task: Task, why: string, wasEmpty?: true): Promise<void> {
  if (hasEnded(task)) return;
  await unhold(tx, task, why);
  await closeConflict(tx, task.id, "its task was released");
  await tx.append(task.id, "task.released", { why, wasEmpty });
  await tx.dropLease(task.id);
  await fileHandOverCards(tx, task);
}
