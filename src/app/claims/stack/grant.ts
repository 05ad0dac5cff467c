import { pause } from "../../../base/timing.js";
import { listSome } from "../../../base/words.js";
import type { Context } from "../../../context/context.js";
import { describePlace } from "../../../model/describe/stack.js";
import { nextStep } from "../../../model/phases.js";
import { stackKey, withAncestors } from "../../../model/stack/family.js";
import { canStart, Line, type Place } from "../../../model/stack/line.js";
import type { Task } from "../../../model/task.js";
import type { PathRules } from "../../../scope/region.js";
import { grant, lapseExpired, renewWaiterLease } from "../../../store/claims.js";
import type { Transaction } from "../../../store/transaction.js";
import { pollPullRequests } from "../../tasks/pull-request.js";
import { recover } from "../../tasks/recover.js";
import { withOpenTasks } from "../../tasks/stack/base.js";
import { makeOffer, type Offer } from "./offer.js";

/** No event is written when a lease expires or a holder dies. */
const pollMs = 2000;
const minPollMs = 100;

/** Records that a task borrows from `lenders`, and is built on the parents in `offer`. */
export async function joinStack(
  tx: Transaction,
  id: string,
  lenders: Task[],
  { parents, base }: Extract<Offer, { kind: "stacks" }>,
  open: Task[],
): Promise<void> {
  if (lenders.length === 0) return;
  // An ancestor must be able to take its paths back, since nothing that is built on it can land first.
  const ancestors = withAncestors(
    lenders.filter((lender) => parents.includes(lender.id)),
    open,
  );
  const all = [...new Set([...ancestors, ...lenders].map((task) => task.id))];
  for (const lender of all) await tx.append(lender, "claim.lent", { to: id, isParent: parents.includes(lender) });
  await tx.append(id, "stack.joined", { lenders: all, parents: base?.parents ?? [], base: base?.commit });
}

/** Looks, without a lock, at what a stacked request would get. Returns undefined while it must wait. */
export function prepareOffer(ctx: Context, id: string, hasAsked = false): Promise<Offer | undefined> {
  return withOpenTasks(ctx, async (open) => {
    const task = open.find((other) => other.id === id);
    const place = task && new Line(open, ctx.settings.rules).placeOf(task);
    if (!place || !canStart(place)) return undefined;
    // Nothing is built on a pull request that has ended.
    if (!hasAsked && (await pollPullRequests(ctx, place.lenders, 0))) return prepareOffer(ctx, id, true);
    return makeOffer(ctx, task, place.lenders, open);
  });
}

/** A task of `--after` that was released takes the request back to where that is reported. */
async function hasLostEarlier(tx: Transaction, { id, stacksOn = [] }: Task): Promise<boolean> {
  for (const earlier of stacksOn) {
    const { phase, wasEmpty } = await tx.task(earlier);
    if (phase !== "released" || wasEmpty) continue;
    await tx.append(id, "after.set", { tasks: stacksOn });
    return true;
  }
  return false;
}

/** Grants a stacked request if `offer` still holds. Returns its place if it goes on waiting. */
export async function tryStack(
  tx: Transaction,
  id: string,
  rules: PathRules,
  offer: Offer | undefined,
): Promise<Place | undefined> {
  const found = await tx.task(id);
  if (nextStep(found) !== "wait" || (await hasLostEarlier(tx, found))) return undefined;
  if (found.claim !== "waiting") await tx.append(id, "claim.waiting", {});
  const task = await tx.task(id);
  await renewWaiterLease(tx, task);
  await lapseExpired(tx);
  const open = await tx.openTasks();
  const place = tx.search(() => new Line(open, rules).placeOf(task));
  const { lenders, passed } = place;
  if (!canStart(place) || offer?.key !== stackKey(lenders, open)) return place;
  if (offer.kind !== "stacks") {
    await tx.append(id, "stack.refused", offer);
    return { ...place, stackWait: offer };
  }
  for (const waiter of passed) await tx.append(waiter.id, "claim.passed", { by: id });
  await joinStack(tx, id, lenders, offer, open);
  await grant(tx, id, task.leaseMs);
  return undefined;
}

/** Returns once a stacked request has been granted, or has stopped waiting. */
export async function waitToStack(ctx: Context, id: string): Promise<void> {
  const { repo, settings, output } = ctx;
  for (let shown = ""; ; ) {
    const seq = await repo.store.lastSeq();
    const offer = await prepareOffer(ctx, id);
    const place = await repo.transact((tx) => tryStack(tx, id, settings.rules, offer));
    if (!place) return;
    if (canStart(place)) continue;

    const { tasks, text } = describePlace(place, await repo.store.task(id));
    if (text !== shown) {
      output.progress({ kind: "info", task: id, text: `${id} is waiting, and has started nothing. ${text}` });
      output.progress({ kind: "step", task: id, text: `Waiting for ${listSome(tasks)}` });
    }
    shown = text;
    if ((await repo.store.nextChange(seq, ctx.signal, pollMs)) === seq) await recover(ctx);
    await pollPullRequests(ctx, [...place.blockers.map(({ task }) => task), ...place.lenders]);
    await pause(minPollMs, ctx.signal);
  }
}
