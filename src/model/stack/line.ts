// Who is in the way of a waiting task, and whom a stacked request may borrow from or pass.

import { mayMeet } from "../../scope/match.js";
import type { PathRules } from "../../scope/region.js";
import { type Collision, collisions, type Wanted } from "../grants.js";
import type { Task } from "../task.js";
import { isFrozen, type StackWait } from "./facts.js";
import { stackKey } from "./family.js";

/** After this many passes, later requests wait behind a waiter, so that it cannot starve. */
export const maxPasses = 4;

/** Lower than the ticket of any waiter. */
const ticketOfWish = 0;

/** A waiting task, or a request that has not been recorded. */
export type Waiter = Pick<Task, "target" | "scope" | "land"> &
  Partial<Pick<Task, "id" | "ticket" | "stack" | "stacksOn" | "stackWait">>;

export interface Place {
  /** The claims that it must wait for. */
  blockers: Collision[];
  /** The tasks of `--after` that are no longer frozen. */
  unfrozen: Task[];
  /** The frozen tasks whose claims it would borrow, and those that `--after` names. */
  lenders: Task[];
  /** The earlier waiters that it would pass. */
  passed: Task[];
  /** Set while the last try to stack it on these lenders still holds. */
  stackWait?: StackWait;
}

type Asker = Pick<Task, "target" | "land">;

/** Whether a stacked request could build on this task once that is frozen. */
export function canEverLend(holder: Asker, asker: Asker): boolean {
  return holder.target === asker.target && (holder.land === "pr") === (asker.land === "pr");
}

export function lendsTo(holder: Task, asker: Asker): boolean {
  return canEverLend(holder, asker) && isFrozen(holder);
}

export function canStart({ blockers, unfrozen, stackWait }: Place): boolean {
  return blockers.length === 0 && unfrozen.length === 0 && !stackWait;
}

/** The wait queues among a set of open tasks. It keeps what it has worked out, so make a new one after any change. */
export class Line {
  private readonly open: Task[];
  private readonly rules: PathRules;
  private readonly places = new Map<Waiter, Place>();

  constructor(open: Task[], rules: PathRules) {
    this.open = open;
    this.rules = rules;
  }

  placeOf(waiter: Waiter): Place {
    const place = this.places.get(waiter) ?? this.findPlace(waiter);
    this.places.set(waiter, place);
    return place;
  }

  /** The place of the paths that a task has wished for. As with any widening, no waiter is in its way. */
  placeOfWish({ id, target, land, wish }: Task): Place {
    const waiter = { id, target, land, scope: wish?.entries ?? [], stackWait: wish?.stackWait };
    return this.findPlace({ ...waiter, stack: { checkout: "" }, ticket: ticketOfWish });
  }

  /** A task that waits to widen holds other paths meanwhile, so it goes ahead of new requests as soon as it can. */
  private readyWishes(tasks: Task[]): Task[] {
    return tasks.flatMap((task) =>
      task.wish && task.supervisor && !task.turn && canStart(this.placeOfWish(task))
        ? { ...task, scope: task.wish.entries }
        : [],
    );
  }

  private findPlace(waiter: Waiter): Place {
    const { id, scope, ticket, target, stacksOn = [] } = waiter;
    const wanted: Wanted = { id, scope, standing: { kind: "in-line", ticket } };
    const others = this.open.filter((other) => other.target === target);
    const among = (tasks: Task[]) =>
      collisions(
        wanted,
        tasks.filter((task) => mayMeet(task.scope, scope)),
        this.rules,
      );
    if (!waiter.stack) return { blockers: among(others), unfrozen: [], lenders: [], passed: [] };

    const frozen = others.filter((other) => other.id !== id && lendsTo(other, waiter));
    const unfrozen = others.filter((other) => stacksOn.includes(other.id) && !frozen.includes(other));
    const holders = among(others.filter((other) => other.claim === "live" && !frozen.includes(other)));
    if (holders.length + unfrozen.length > 0) return { blockers: holders, unfrozen, lenders: [], passed: [] };

    const wishes = ticket === ticketOfWish ? [] : among(this.readyWishes(others));
    if (wishes.length > 0) return { blockers: wishes, unfrozen, lenders: [], passed: [] };

    const waiters = among(others.filter(({ claim }) => claim === "waiting"));
    const blockers = waiters.filter(({ task }) => (task.passes ?? 0) >= maxPasses || canStart(this.placeOf(task)));
    // A frozen task lends also after its lease has lapsed.
    const lenders = frozen
      .filter((other) => stacksOn.includes(other.id) || among([{ ...other, claim: "live" }]).length > 0)
      .sort((a, b) => a.createdAt - b.createdAt);
    const stackWait = waiter.stackWait?.key === stackKey(lenders, others) ? waiter.stackWait : undefined;
    return { blockers, unfrozen, lenders, passed: waiters.map(({ task }) => task), stackWait };
  }
}
