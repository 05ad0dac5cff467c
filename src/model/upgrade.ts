// Upgrades data from an earlier release to the current format as it is read. Stored rows are never rewritten.

import type { Card, Closing } from "./cards/card.js";
import type { Event } from "./events.js";
import type { Views } from "./reduce.js";
import type { Phase } from "./schemas/task.js";
import type { Task } from "./task.js";
import type { PreparedReconciliation } from "./task-state.js";

/** The version in which an event is written. */
export function eventVersion(type: Event["type"]): number {
  return type === "card.closed" || type === "reconciliation.prepared" ? 2 : 1;
}

/** Version 1 stored only these sentences. Never change them here, even if the displayed text changes. */
const version1Reasons = new Map<string, Closing["reason"]>([
  ["resolved", "resolved"],
  ["the two sides merge without a conflict", "merges-cleanly"],
  ["by a person", "by-person"],
]);

export function upgradeClosing({ reason, answer }: Partial<Closing> & Pick<Closing, "answer">): Closing {
  return { reason: reason ?? version1Reasons.get(answer) ?? "other", answer };
}

/** Version 1 had the intents only as part of the prompt. */
function upgradeReconciliation(stored: PreparedReconciliation): PreparedReconciliation {
  if (stored.intents) return stored;
  const [, current = "", incoming = ""] =
    /^Current, this task:\n- (.*?)\nIncoming, already on [^\n]*:(.*?)\n\nConflicts:/ms.exec(stored.prompt) ?? [];
  return {
    ...stored,
    intents: { current: [current], incoming: incoming.split("\n- ").slice(1) },
  };
}

export function upgradeEvent(event: Event): Event {
  if (event.version > 1) return event;
  if (event.type === "card.closed") return { ...event, version: 2, data: upgradeClosing(event.data) };
  if (event.type === "reconciliation.prepared")
    return { ...event, version: 2, data: upgradeReconciliation(event.data) };
  return event;
}

function upgradeTask(task: Task): Task {
  // `stop` once took a task out of the phase `held` without clearing what held it.
  const { heldBy, question: _, ...unheld } = task;
  if (heldBy && (task.phase as Phase) !== "held") return upgradeTask(unheld as Task);
  return task.reconciliation ? { ...task, reconciliation: upgradeReconciliation(task.reconciliation) } : task;
}

function upgradeCard(card: Card): Card {
  const { answer, closeReason: reason } = card;
  return answer === undefined ? card : { ...card, closeReason: upgradeClosing({ reason, answer }).reason };
}

export function upgradeRecord<View extends keyof Views>(view: View, record: Views[View]): Views[View] {
  if (view === "tasks") return upgradeTask(record as Task) as Views[View];
  return view === "cards" ? (upgradeCard(record as Card) as Views[View]) : record;
}
