// Upgrades data from an earlier release to the current format as it is read. Stored rows are never rewritten.

import type { Card, Closing } from "./card.js";
import type { Event } from "./events.js";
import type { Views } from "./reduce.js";

/** The version in which an event is written. */
export function eventVersion(type: Event["type"]): number {
  return type === "card.closed" ? 2 : 1;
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

export function upgradeEvent(event: Event): Event {
  return event.type === "card.closed" && event.version === 1
    ? { ...event, version: 2, data: upgradeClosing(event.data) }
    : event;
}

function upgradeCard(card: Card): Card {
  const { answer, closeReason: reason } = card;
  return answer === undefined ? card : { ...card, closeReason: upgradeClosing({ reason, answer }).reason };
}

export function upgradeRecord<View extends keyof Views>(view: View, record: Views[View]): Views[View] {
  return view === "cards" ? (upgradeCard(record as Card) as Views[View]) : record;
}
