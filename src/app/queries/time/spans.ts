// Replays a task's events, to find what it was doing when.

import type { Span } from "../../../model/board.js";
import type { Event } from "../../../model/events.js";
import { nextStep } from "../../../model/phases.js";
import { isTaskEvent, reduceTask } from "../../../model/reduce-task.js";
import { awaitsParent, isFrozen } from "../../../model/stack/facts.js";
import { hasEnded, type Task } from "../../../model/task.js";
import type { Scope } from "../../../scope/region.js";

/** The task as it was from one event to the next. The last period of an open task has no end. */
export interface Period {
  from: number;
  to: number;
  doing?: Doing;
  /** What it held. */
  held?: Scope;
  /** What it waited for. */
  wanted?: Scope;
  isFrozen: boolean;
}

type Doing = Pick<Span, "kind" | "reason">;

function doingOf(task: Task): Doing | undefined {
  const { phase, turn, supervisor, background, stopped, halt } = task;
  if (hasEnded(task)) return undefined;
  if (turn) return { kind: "working" };
  if (phase === "landing") return { kind: "checking" };
  if (awaitsParent(task)) return { kind: "waiting", reason: "task" };
  const step = nextStep(task);
  const isByHand = phase === "working" && !task.agent && task.claim === "live";
  if (isByHand) return { kind: "working" };
  if (stopped || halt?.outcome || step === "report" || !(supervisor ?? background)) return { kind: "idle" };
  if (step === "wait" || step === "await-paths") return { kind: "waiting", reason: "claim" };
  if (step === "await-after" || task.turnWaitsFor) return { kind: "waiting", reason: "task" };
  if (task.pausedUntil && step === "turn") return { kind: "waiting", reason: "usage-limit" };
  return { kind: step === "check-review" || step === "submit" || step === "queue" ? "checking" : "working" };
}

export function periodsOf(events: Event[]): Period[] {
  const periods: Period[] = [];
  let task: Task | undefined;
  for (const event of events.filter(isTaskEvent)) {
    task = reduceTask(task, event);
    const last = periods.at(-1);
    if (last) last.to = event.at;
    const doing = doingOf(task);
    periods.push({
      from: event.at,
      to: Infinity,
      doing,
      held: task.claim === "live" ? task.scope : undefined,
      wanted: doing?.reason === "claim" ? (task.wish?.entries ?? task.scope) : undefined,
      isFrozen: isFrozen(task),
    });
  }
  // Leave out empty periods, such as the wait of a task that was granted at once.
  return periods.filter(({ from, to }) => from < to);
}

/** `wasBlocked` tells a wait for a claim from a wait for a free job, which the journal does not. */
export function spansOf(periods: Period[], wasBlocked: (period: Period) => boolean): Span[] {
  const spans: Span[] = [];
  for (const period of periods) {
    const { doing, from, to } = period;
    if (!doing) continue;
    const reason = doing.reason === "claim" && !wasBlocked(period) ? "job" : doing.reason;
    const [start, end] = [new Date(from).toISOString(), to === Infinity ? undefined : new Date(to).toISOString()];
    const last = spans.at(-1);
    if (last?.kind === doing.kind && last.reason === reason && last.to === start) last.to = end;
    else spans.push({ kind: doing.kind, reason, from: start, to: end });
  }
  return spans;
}
