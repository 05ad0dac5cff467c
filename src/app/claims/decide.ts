import { identify } from "../../base/processes.js";
import { type Collision, collisions, freePart, type Wanted, writersOfReads, writes } from "../../model/grants.js";
import { holderOn } from "../../model/machines.js";
import { lendsTo } from "../../model/stack/line.js";
import type { TaskRequest } from "../../model/task.js";
import { nameSubject } from "../../model/task-parts/names.js";
import type { PathRules, Scope } from "../../scope/region.js";
import { fileCard } from "../../store/cards.js";
import { currentClaims, grant, renewWaiterLease } from "../../store/claims.js";
import type { Transaction } from "../../store/transaction.js";
import { makeName, requireFreeName } from "./names.js";
import { notifyHolders, recordRefusal } from "./refusal.js";

export const defaultLeaseMs = 30 * 60_000;

/** What to do if the paths are not free. */
export type Fallback = "stack" | "split" | "wait" | "hand-over" | "escalate";

export type Decision =
  /** A task was created. `found` lists the blocking claims, and `scope` is what the task got or waits for. */
  | { kind: "accepted"; id: string; scope: Scope; found: Collision[]; writers: Collision[] }
  | { kind: "refused"; found: Collision[]; free: Scope };

/** Returns the free part of a scope, or nothing if that part is read-only: the task asked to write. */
function usablePart(wanted: Wanted, claims: Parameters<typeof freePart>[1], rules: PathRules): Scope {
  const free = freePart(wanted, claims, rules);
  const isUsable = writes(free).length > 0 && collisions({ ...wanted, scope: free }, claims, rules).length === 0;
  return isUsable ? free : [];
}

export function canTakeHandOver([first]: Collision[]): boolean {
  return first?.task.claim === "live" && !first.task.undoes;
}

/** Grants, queues or refuses a new request, in the caller's transaction. The calling process supervises the task. */
export async function decide(
  tx: Transaction,
  given: TaskRequest,
  rules: PathRules,
  fallback?: Fallback,
): Promise<Decision> {
  const request = { ...given, holder: holderOn(given.holder, tx.actor) };
  // A plan's names need only be unique in its file, so they are adjusted and never refused.
  const chosen = request.planned ? undefined : request.name;
  if (chosen !== undefined) await requireFreeName(tx, chosen);
  const wanted: Wanted = { scope: request.scope, standing: { kind: "in-line" } };
  // Such a task joins the wait queue later, and until then nothing is in its way.
  const isEarly = Boolean(request.after?.length || request.needsDraft || (request.planned && request.background));
  const claims = isEarly ? [] : await currentClaims(tx, request.target, wanted);
  const found = tx.search(() => collisions(wanted, claims, rules));
  const asker = { ...request, from: request.holder };

  let { scope } = request;
  if (found.length > 0 && fallback !== "stack" && fallback !== "wait" && fallback !== "escalate") {
    scope = tx.search(() => usablePart(wanted, claims, rules));
    if (fallback !== "split" || scope.length === 0) {
      if (fallback !== "hand-over" || !canTakeHandOver(found)) await recordRefusal(tx, asker, found);
      return { kind: "refused", found, free: scope };
    }
  }

  const writers = tx.search(() => writersOfReads(scope, claims, rules));
  const id = await tx.freshId("tasks");
  const name = chosen ?? (await makeName(tx, id, request));
  await tx.append(id, "task.requested", { ...request, name, scope });
  await tx.append(nameSubject(name), "name.given", { task: id });
  await tx.append(id, "task.supervised", { process: identify(process.pid) });
  const isInTheWay = ({ task }: Collision) => task.claim === "live" && !(request.stack && lendsTo(task, request));
  const toNotify = request.background || request.stack ? found.filter(isInTheWay) : found;
  await notifyHolders(tx, { ...asker, from: `${id} (${request.holder})`, waiter: id }, toNotify);
  if (isEarly) return { kind: "accepted", id, scope, found, writers };
  const isFree = found.length === 0 || fallback === "split";
  // The supervisor grants a background task when a job is free too. A stacked one may have parents that hold no claim.
  if (isFree && !request.background && !request.stack) {
    await grant(tx, id, request.leaseMs);
  } else if (isFree || fallback === "wait" || fallback === "stack") {
    await tx.append(id, "claim.waiting", {});
    await renewWaiterLease(tx, await tx.task(id));
  } else {
    await fileCard(tx, id, { kind: "escalation", blockers: found.map(({ task, path }) => ({ task: task.id, path })) });
  }
  return { kind: "accepted", id, scope, found, writers };
}
