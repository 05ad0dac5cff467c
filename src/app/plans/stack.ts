// What `plan --stack` adds to a plan in the foreground. It records a task only once that can start, so that the plan can end.

import type { Context } from "../../context/context.js";
import { describePlace } from "../../model/describe/stack.js";
import { stackKey, withAncestors } from "../../model/stack/family.js";
import { canStart, Line, type Waiter } from "../../model/stack/line.js";
import type { Task } from "../../model/task.js";
import type { PathRules } from "../../scope/region.js";
import { lapseExpired } from "../../store/claims.js";
import type { Transaction } from "../../store/transaction.js";
import { makeOffer, type Offer } from "../claims/stack/offer.js";
import { isHalfCarried, needsTending } from "../tasks/stack/left.js";
import { beginSupervising } from "../tasks/supervision/supervise.js";
import type { Obstacle } from "./admit.js";
import type { Item } from "./file.js";

function waiterOf({ request, stacksOn, stackWait }: Item): Waiter {
  return { ...request, stacksOn, stackWait };
}

/** Asks git what the item would be built on. Returns undefined while it must wait. */
export async function offerFor(ctx: Context, item: Item): Promise<Offer | undefined> {
  const open = await ctx.repo.store.openTasks();
  const place = new Line(open, ctx.settings.rules).placeOf(waiterOf(item));
  if (!canStart(place)) return undefined;
  const offer = await makeOffer(ctx, waiterOf(item), place.lenders, open);
  if (offer.kind !== "stacks") item.stackWait = offer;
  return offer;
}

/** Returns undefined if the item can be granted with `offer`. */
export async function obstacleToStack(
  tx: Transaction,
  item: Item,
  rules: PathRules,
  offer: Offer | undefined,
): Promise<Obstacle | undefined> {
  await lapseExpired(tx);
  const open = await tx.openTasks();
  const place = tx.search(() => new Line(open, rules).placeOf(waiterOf(item)));
  if (place.blockers.length > 0) return { kind: "blocked", found: place.blockers };
  if (place.stackWait) {
    const { tasks, text } = describePlace(place, item.request);
    const parents = open.filter(({ id }) => tasks.includes(id));
    return { kind: "cannot-stack", below: withAncestors(parents, open).map(({ id }) => id), text };
  }
  return canStart(place) && offer?.key === stackKey(place.lenders, open) ? undefined : { kind: "changed" };
}

/** Whether a task that the plan has finished with must follow a parent, be repaired or see the queue through. */
export function needsDriver({ repo }: Context<"repo">, task: Task): boolean {
  // No step of the driver finishes a carry that was cut off.
  const hasStep = needsTending(repo, task) && !isHalfCarried(task);
  return hasStep || (task.phase === "landing" && !task.supervisor && !task.background);
}

/** Returns whether this process now supervises the task. */
export function takeAgain(ctx: Context<"repo">, id: string): Promise<boolean> {
  return ctx.repo.transact(async (tx) => {
    if (!needsDriver(ctx, await tx.task(id))) return false;
    await beginSupervising(tx, id);
    return true;
  });
}
