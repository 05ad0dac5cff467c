import * as z from "zod/mini";
import type * as Model from "../model/board.js";
import { answer, card, pull, queue, scopeEntry, task, totals } from "./outcome-shapes.js";
import { maybeText, shape, text, texts, whole, yesNo } from "./shapes.js";

export const board = shape<Model.Board>("Board")({
  ...answer,
  repository: text,
  seq: whole,
  tasks: z.array(task),
  queues: z.array(queue),
  totals,
  decisions: whole,
  returned: texts,
});

const claim = shape<Model.Claim>("Claim")({
  task: text,
  target: text,
  state: z.enum(["live", "waiting"]),
  scope: z.array(scopeEntry),
  waitsFor: z.array(shape<Model.Wait>()({ task: text, path: text })),
});

export const claims = shape<Model.Claims>("Claims")({ ...answer, claims: z.array(claim), tree: texts });

const span = shape<Model.Span>("Span")({
  kind: z.enum(["waiting", "working", "checking", "idle"]),
  from: text,
  to: maybeText,
});

export const timeline = shape<Model.Timeline>("Timeline")({
  ...answer,
  lanes: z.array(shape<Model.Lane>("Lane")({ task: text, intent: text, spans: z.array(span) })),
});

const fileChange = shape<Model.FileChange>("FileChange")({
  path: text,
  change: z.enum(["added", "deleted", "changed"]),
  undeclared: texts,
  added: whole,
  removed: whole,
  patch: maybeText,
});

export const changes = shape<Model.Changes>("Changes")({ ...answer, files: z.array(fileChange) });

export const logTail = shape<Model.LogTail>("LogTail")({ ...answer, text, cut: yesNo });

const actions = [
  "allow",
  "trim",
  "release",
  "narrow",
  "resume",
  "wait",
  "land",
  "retry",
  "accept",
  "close",
  "clear",
] as const;
export const action = z.enum(actions, `must be one of ${actions.join(", ")}`);

const choice = shape<Model.Choice>("Choice")({
  action,
  task: maybeText,
  description: text,
  head: maybeText,
  text: z.optional(z.enum(["required", "optional"])),
});

const checkpoint = shape<Model.Checkpoint>("Checkpoint")({
  card,
  task: z.optional(task),
  holders: z.array(z.object({ task, path: text })),
  question: maybeText,
  editor: maybeText,
  commit: maybeText,
  choices: z.array(choice),
});

export const inbox = shape<Model.Inbox>("Inbox")({
  ...answer,
  checkpoints: z.array(checkpoint),
  reviews: z.array(shape<Model.Review>("Review")({ task, proposal: text })),
  closed: z.array(card),
});

export const pulls = shape<Model.Pulls>("Pulls")({
  ...answer,
  repo: maybeText,
  pulls: z.array(pull),
  hints: z.optional(texts),
});
