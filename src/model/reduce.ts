import type { Card } from "./cards/card.js";
import { isCardEvent, reduceCard } from "./cards/reduce.js";
import type { Event } from "./events.js";
import type { Evidence } from "./evidence.js";
import type { Totals } from "./outcome.js";
import type { Queue } from "./queue.js";
import { isTaskEvent, reduceTask } from "./reduce-task.js";
import type { Task } from "./task.js";
import { addTurn, noTotals } from "./usage.js";

/** Everything that is derived from the journal. */
export interface Views {
  tasks: Task;
  cards: Card;
  queues: Queue;
  evidence: Evidence;
  totals: Totals;
}

/** The one record that an event changes, and how. */
export type Update = {
  [View in keyof Views]: { view: View; id: string; apply(before: Views[View] | undefined): Views[View] };
}[keyof Views];

export function updateFor(event: Event): Update | undefined {
  const id = event.subject;
  if (isTaskEvent(event)) return { view: "tasks", id, apply: (task) => reduceTask(task, event) };
  if (isCardEvent(event)) return { view: "cards", id, apply: (card) => reduceCard(card, event) };

  const queue = (change: Partial<Queue> | ((before: Queue) => Partial<Queue>)): Update => {
    const target = id.slice(id.indexOf(":") + 1);
    const apply = (before: Queue = { target, batch: [] }) => ({
      ...before,
      ...(typeof change === "function" ? change(before) : change),
    });
    return { view: "queues", id: target, apply };
  };
  switch (event.type) {
    case "queue.taken":
      return queue({ drainer: event.data });
    case "queue.left":
      return queue({ drainer: undefined, batch: [], check: undefined, jobs: undefined });
    case "batch.started":
      return queue({ batch: event.data.tasks, check: undefined });
    case "check.started": {
      const check = { ...event.data, since: event.at };
      const { job } = check;
      if (job === undefined) return queue({ check });
      return queue(({ jobs = [] }) => ({ jobs: [...jobs.filter((it) => it.job !== job), { ...check, job }] }));
    }
    case "job.ended":
      return queue(({ jobs = [] }) => ({ jobs: jobs.filter(({ job }) => job !== event.data.job) }));
    case "move.started":
      return queue({
        move: { ...event.data, at: event.at, seq: event.seq, clone: event.actor.clone },
        check: undefined,
      });
    case "move.settled":
      return queue({ move: undefined });
    case "check.finished": {
      const { key, result, facts } = event.data;
      return { view: "evidence", id: key, apply: () => (facts ? { ...result, facts } : result) };
    }
    case "usage.recorded":
      return { view: "totals", id, apply: (totals = noTotals) => addTurn(totals, event.data.usage) };
    case "claim.refused":
      return event.data.run
        ? { view: "totals", id, apply: (totals = noTotals) => ({ ...totals, refusedRuns: totals.refusedRuns + 1 }) }
        : undefined;
    case "agent.limited":
    case "supervisor.started":
    case "supervisor.ended":
    case "draft.made":
    case "draft.used":
    case "name.given":
    case "plan.started":
      return undefined;
  }
}
