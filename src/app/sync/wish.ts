// Grants a widening that waits. The paths and the work of their holders arrive in one transaction, or neither does.

import { pause } from "../../base/timing.js";
import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { describePlace } from "../../model/describe/stack.js";
import { describeScope } from "../../model/describe/task.js";
import { type Collision, notCoveredBy } from "../../model/grants.js";
import type { StackWait, Wish, WishEnd } from "../../model/stack/facts.js";
import { depthOf, parentsIn, stackKey, withAncestors } from "../../model/stack/family.js";
import { Line, type Place } from "../../model/stack/line.js";
import { pushedBy } from "../../model/stack/pulls.js";
import { cycleOfParents, cycleOfWaits, heightOf } from "../../model/stack/wish.js";
import type { Task } from "../../model/task.js";
import type { PathRules } from "../../scope/region.js";
import { lapseExpired, renewClaim } from "../../store/claims.js";
import type { Transaction } from "../../store/transaction.js";
import { joinStack } from "../claims/stack/grant.js";
import { baseForScope, meets } from "../claims/stack/offer.js";
import { addToScope, changesCoveredBy } from "../claims/widen.js";
import { pollPullRequests } from "../tasks/pull-request.js";
import { recover } from "../tasks/recover.js";
import { type CarryResult, carry, onRequest } from "./carry.js";

/** No event is written when a lease expires or a holder dies. */
const pollMs = 2000;
const minPollMs = 100;

export type WishResult =
  /** `before` is the task as it was. For `without`, see `WishEnd`. */
  | { kind: "granted"; before: Task; carried: CarryResult; unexcused: string[]; without: string[] }
  | { kind: "cycle"; tasks: string[] }
  /** The task's own claim has lapsed, and these tasks have its paths. */
  | { kind: "lost"; found: Collision[] };

/** `state` tells when it is worth asking git again. */
type Waiting = { kind: "waiting"; place: Place; state: string };

function look(task: Task, { entries, why }: Wish, open: Task[], rules: PathRules): Omit<Waiting, "kind"> {
  const place = new Line(open, rules).placeOfWish({ ...task, wish: { entries, why } });
  const family = stackKey([...place.lenders, ...parentsIn(task, open)], open);
  return { place, state: JSON.stringify([place.blockers.length > 0, family, heightOf(task, open), task.target]) };
}

/** The tasks that the wish last waited for, and that lost their claim with work that has not landed. */
async function waitedForInVain({ repo }: Context<"repo">, { wish }: Task, lenders: Task[]): Promise<string[]> {
  const awaited = await Promise.all((wish?.waitsFor ?? []).map((id) => repo.store.task(id)));
  return awaited
    .filter(({ phase, claim, wasEmpty }) => (phase === "released" ? !wasEmpty : claim === "lapsed"))
    .map(({ id }) => id)
    .filter((id) => !lenders.some((lender) => lender.id === id));
}

/** Tries once. Returns undefined if something changed meanwhile. `last` is the result of the try before. */
export async function tryWish(
  ctx: Context,
  id: string,
  wish: Wish,
  last?: Waiting,
): Promise<WishResult | Waiting | undefined> {
  const { rules, config } = ctx.settings;
  const open = await ctx.repo.store.openTasks();
  const task = open.find((other) => other.id === id);
  if (!task) return undefined;
  const { place, state } = look(task, wish, open, rules);
  if (place.blockers.length > 0) return { kind: "waiting", place, state };
  if (last?.state === state) return last;
  const found = await ctx.repo.transact((tx) => renewClaim(tx, id, rules));
  if (found.length > 0) return { kind: "lost", found };

  const { lenders } = place;
  const family = withAncestors([task], open);
  const added: Task[] = [];
  for (const lender of lenders)
    if (!family.includes(lender) && (await meets(ctx, lender, wish.entries))) added.push(lender);
  const cycle = added.map((lender) => cycleOfParents(task, lender, open)).find(Boolean);
  if (cycle) return { kind: "cycle", tasks: cycle };
  const wait = (kind: StackWait["kind"], tasks: Task[]): Waiting => {
    const stackWait = { kind, tasks: tasks.map((it) => it.id), key: stackKey(lenders, open) };
    return { kind: "waiting", place: { ...place, stackWait }, state };
  };
  if (added.length > 0 && depthOf(added, open) + heightOf(task, open) > config.stackDepth) return wait("depth", added);
  // A branch that is pushed has its base already.
  if (added.length > 0 && pushedBy(task)) return wait("branches", added);
  const parents = [...parentsIn(task, open), ...added];
  const base = await baseForScope(ctx, { ...task, scope: wish.entries }, parents, open);
  if (typeof base === "string") return wait(base, parents);

  const entries = notCoveredBy(task.scope, wish.entries, rules, { sameMode: true });
  const unexcused = await changesCoveredBy(ctx, task, entries);
  const ids = added.map((it) => it.id);
  const without = await waitedForInVain(ctx, task, lenders);
  const accept = async (tx: Transaction) => {
    await lapseExpired(tx);
    const [now, all] = [await tx.task(id), await tx.openTasks()];
    const isWanted = now.claim === "live" && now.stopped === task.stopped && Boolean(now.wish) === Boolean(task.wish);
    if (!isWanted || tx.search(() => look(now, wish, all, rules)).state !== state) return false;
    if (entries.length > 0) await addToScope(tx, now, entries, wish.why, unexcused);
    await joinStack(tx, id, lenders, { kind: "stacks", key: state, parents: ids, base }, open);
    if (now.wish) await tx.append(id, "wish.ended", { kind: "granted", entries: wish.entries, parents: ids, without });
    return true;
  };
  const carried = await carry(ctx, id, { ...onRequest, onto: { base, accept } });
  return carried.kind === "changed" ? undefined : { kind: "granted", before: task, carried, unexcused, without };
}

export function describeWaiting(task: Task, place: Place): { tasks: string[]; text: string } {
  return describePlace(place, { ...task, stack: { checkout: "" } });
}

/** The wish with what it waits for, or the cycle that this wait would close. Call it in the transaction that records it. */
export async function checkWait(
  tx: Transaction,
  task: Task,
  wish: Wish,
  place: Place,
  rules: PathRules,
): Promise<{ wish: Wish; cycle?: string[] }> {
  const waiting = { ...wish, waitsFor: describeWaiting(task, place).tasks, stackWait: place.stackWait };
  const open = await tx.openTasks();
  return { wish: waiting, cycle: tx.search(() => cycleOfWaits({ ...task, wish: waiting }, open, rules)) };
}

/** Ends a task's wish, if it still has one. */
export async function endWish(tx: Transaction, id: string, end: (wish: Wish) => WishEnd): Promise<void> {
  const { wish } = await tx.task(id);
  if (wish) await tx.append(id, "wish.ended", end(wish));
}

/** Of two waits that close a cycle together, only the one that notices it first is ended. */
async function goOnWaiting(tx: Transaction, id: string, place: Place, rules: PathRules): Promise<string[] | undefined> {
  const task = await tx.task(id);
  if (!task.wish) return undefined;
  const { wish, cycle } = await checkWait(tx, task, task.wish, place, rules);
  if (cycle) await tx.append(id, "wish.ended", { kind: "cycle", entries: wish.entries, tasks: cycle });
  else if (JSON.stringify(wish) !== JSON.stringify(task.wish)) await tx.append(id, "wish.changed", wish);
  return cycle;
}

/** Waits until the task's wish has an answer. Returns undefined as soon as `goesOn` is false, or the wish is gone. */
export async function waitForWish(
  ctx: Context,
  id: string,
  goesOn: (task: Task) => boolean,
): Promise<WishResult | undefined> {
  const { repo, settings, output, signal } = ctx;
  let last: Waiting | undefined;
  for (let shown = ""; ; await pause(minPollMs, signal)) {
    const seq = await repo.store.lastSeq();
    const task = await repo.store.task(id);
    if (!task.wish || !goesOn(task)) return undefined;
    const result = await tryWish(ctx, id, task.wish, last);
    if (!result) continue;
    if (result.kind === "cycle")
      await repo.transact((tx) => endWish(tx, id, ({ entries }) => ({ kind: "cycle", entries, tasks: result.tasks })));
    if (result.kind !== "waiting") return result;
    last = result;
    const cycle = await repo.transact((tx) => goOnWaiting(tx, id, result.place, settings.rules));
    if (cycle) return { kind: "cycle", tasks: cycle };

    const { tasks, text } = describeWaiting(task, result.place);
    if (text !== shown) {
      output.progress({ kind: "info", task: id, text: `${id} needs ${describeScope(task.wish.entries)}. ${text}` });
      output.progress({ kind: "step", task: id, text: `Waiting for ${listSome(tasks)}, to widen its claim` });
    }
    shown = text;
    if ((await repo.store.nextChange(seq, signal, pollMs)) === seq) await recover(ctx);
    await pollPullRequests(ctx, [...result.place.blockers.map((blocker) => blocker.task), ...result.place.lenders]);
  }
}
