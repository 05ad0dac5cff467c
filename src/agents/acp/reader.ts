import type { Exit } from "../../base/spawn.js";
import { shorten } from "../../base/words.js";
import type { Denial, TurnReader, TurnReport, TurnSpec } from "../adapter.js";
import { answerIn, denial, endingOf, parseEvent, spoken, toolCall, totalUsage } from "../stream.js";
import { type Cause, type Event, errorCodes, type Offer } from "./job.js";

type End = Extract<Event, { type: "end" }>;

const tooManyRequests = 429;

function failureOf(spec: TurnSpec, cause: Cause, stderr: string, offer: Offer | undefined): TurnReport {
  if (cause.kind === "protocol") return { failure: cause.words };
  const login = shorten(["log in with its own program", ...(offer?.logins ?? [])].join("; "), 250);
  if (cause.kind === "exit") return endingOf(spec, cause.exit, stderr, { finished: false, login });
  const { code, message } = cause;
  if (code === errorCodes.needsLogin) return { failure: `needs a login (${login}): ${shorten(message, 400)}` };
  const limited = code === errorCodes.quotaExceeded || code === tooManyRequests;
  return endingOf(spec, { code: 1, signal: null }, stderr, { error: message, limited, finished: false, login });
}

function usageOf({ usage }: End): TurnReport["usage"] {
  // An agent may report a cost and no tokens.
  return totalUsage(usage) ?? usage.find(({ costUsd }) => costUsd);
}

/** A reply to the reason for a denial adds to the closing words of the one before. */
function answerOf(spec: TurnSpec, { replies }: End): string | undefined {
  if (!spec.answerSchema) return [...new Set(replies)].join("\n\n") || undefined;
  const drafts = replies.map((reply) => answerIn(spec, reply));
  return drafts.findLast((draft) => parseEvent(draft ?? "")) ?? drafts.at(-1);
}

/** Reads the events of Ambit's client. */
export function acpReader(spec: TurnSpec): TurnReader & { offer(): Offer | undefined } {
  let offer: Offer | undefined;
  let conversation: string | undefined;
  let end: End | undefined;
  const denials: Denial[] = [];
  return {
    offer: () => offer,
    conversation: () => conversation,
    line(raw) {
      const event = parseEvent<Event>(raw);
      if (event?.type === "offer") offer = event.offer;
      if (event?.type === "conversation") conversation = event.id;
      if (event?.type === "end") end = event;
      if (event?.type === "tool") return toolCall(spec, event.tool, { path: event.subject });
      if (event?.type === "denied" && event.call)
        denials.push(denial(spec, event.call.tool, { path: event.call.subject }, event.reason));
      if (event?.type === "denied") return spoken(event.reason.split("\n")[0], "tool");
      return event?.type === "text" ? spoken(event.text) : [];
    },
    end(exit: Exit, stderr) {
      const cause: Cause | undefined = end ? end.cause : { kind: "exit", exit };
      return {
        denials,
        ...(cause && failureOf(spec, cause, stderr, offer)),
        ...(end && { usage: usageOf(end), answer: answerOf(spec, end) }),
      };
    },
  };
}
