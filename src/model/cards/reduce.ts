import type { CardEvents, Event, EventOf } from "../events.js";
import type { Card } from "./card.js";
import type { Resolution } from "./resolution.js";

type Changes = {
  [Type in Exclude<keyof CardEvents, "card.filed" | "card.closed">]: (
    resolution: Resolution,
    data: CardEvents[Type],
  ) => Partial<Resolution>;
};

const changes: Changes = {
  "card.taken": (_, worker) => ({ worker, pause: undefined }),
  "card.left": ({ pauses = 0 }, { pause }) => ({ worker: undefined, pause, pauses: pause ? pauses + 1 : 0 }),
  "card.assigned": (_, { agent }) => ({ agent }),
  "card.blocked": (_, block) => ({ block }),
  "card.accepted": ({ resolved }) => ({
    block: undefined,
    resolved: resolved && { ...resolved, unchecked: undefined, accepted: true },
  }),
  "card.cleared": ({ cleared }, { head }) => ({ block: undefined, pause: undefined, cleared: head ?? cleared }),
  "card.edited": (_, { commit }) => ({ resolved: undefined, block: undefined, edited: commit }),
  "card.seen": (_, { head }) => ({ head }),
  "card.mirrored": (_, mirrored) => ({ mirrored }),
  "card.recovered": (_, state) => ({ ...state, mirrored: { block: state.block } }),
  "card.retried": ({ round, attempts, earlier, hint: before }, { hint }) => ({
    round: round + 1,
    attempts: [],
    earlier: [...earlier, ...attempts],
    block: undefined,
    pause: undefined,
    resolved: undefined,
    // An answer to a question still applies in later rounds.
    hint: [before, hint].filter(Boolean).join("\n") || undefined,
  }),
  "attempt.started": (_, running) => ({ running }),
  "attempt.ended": ({ attempts }, { attempt, resolved }) => ({
    attempts: [...attempts, attempt],
    running: undefined,
    resolved,
  }),
  // A passing attempt that could not be delivered does not count either.
  "attempt.voided": ({ attempts, resolved }, { alsoPrevious }) => ({
    attempts: resolved || alsoPrevious ? attempts.slice(0, -1) : attempts,
    running: undefined,
    resolved: undefined,
  }),
};

export function isCardEvent(event: Event): event is EventOf<CardEvents> {
  return event.type === "card.filed" || event.type === "card.closed" || event.type in changes;
}

export function reduceCard(card: Card | undefined, event: EventOf<CardEvents>): Card {
  if (event.type === "card.filed") {
    const resolution =
      event.data.question.kind === "merge-conflict" ? { round: 1, attempts: [], earlier: [] } : undefined;
    return { id: event.subject, ...event.data, filedAt: event.at, resolution };
  }
  if (!card) throw new Error(`${event.type} is about ${event.subject}, which is not a card.`);
  if (event.type === "card.closed") return { ...card, answer: event.data.answer, closeReason: event.data.reason };
  const resolution = card.resolution as Resolution;
  const change = changes[event.type] as (resolution: Resolution, data: unknown) => Partial<Resolution>;
  return { ...card, resolution: { ...resolution, ...change(resolution, event.data) } };
}
