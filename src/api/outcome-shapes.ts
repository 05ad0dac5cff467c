import * as z from "zod/mini";
import type * as Model from "../model/outcome.js";
import { maybeText, named, shape, text, texts, whole, yesNo } from "./shapes.js";

export const scopeEntry = shape<Model.ScopeEntry>("ScopeEntry")({
  pattern: text,
  mode: z.enum(["read", "share", "write"]),
  symbols: z.optional(texts),
  except: z.optional(texts),
});

const spending = {
  inputTokens: z.number(),
  cachedTokens: z.number(),
  outputTokens: z.number(),
  costUsd: z.optional(z.number()),
  turns: whole,
  turnsWithoutCost: whole,
};

export const totals = shape<Model.Totals>("Totals")({ ...spending, refusedRuns: whole });

const link = { number: whole, url: text };
const pullLink = z.optional(shape<Model.PullLink>("PullLink")(link));

export const pull = shape<Model.PullSummary>("Pull")({
  ...link,
  title: text,
  author: text,
  branch: text,
  base: text,
  fork: yesNo,
  head: maybeText,
  state: z.enum(["clean", "conflicted", "unrelated", "gone"]),
  conflicts: texts,
  card: maybeText,
});

export const task = shape<Model.TaskSummary>("Task")({
  id: text,
  intent: text,
  phase: z.enum([
    "waiting",
    "working",
    "proposed",
    "landing",
    "reconciling",
    "in-review",
    "held",
    "landed",
    "released",
  ]),
  holder: text,
  target: text,
  scope: z.array(scopeEntry),
  workspace: z.nullable(text),
  leaseExpiresAt: z.nullable(text),
  claim: z.enum(["waiting", "live", "lapsed", "none"]),
  state: text,
  spent: shape<Model.Spending>("Spending")(spending),
  machine: maybeText,
  pull: pullLink,
});

const option = shape<Model.Option>("Option")({ name: text, command: text, description: text });
const blocker = shape<Model.Blocker>("Blocker")({ task, path: text });
export const merged = z.array(shape<Model.MechanicalMerge>("MechanicalMerge")({ path: text, rule: text }));

export const check = shape<Model.CheckResult>("CheckResult")({
  name: text,
  status: z.enum(["passed", "flaky", "failed", "timed-out", "already-failing", "skipped", "not-run"]),
  output: text,
  command: text,
  durationMs: z.optional(z.number()),
  reused: z.optional(yesNo),
  log: maybeText,
});

const attempt = shape<Model.Attempt>("Attempt")({
  number: whole,
  head: text,
  incoming: text,
  choices: z.array(
    z.object({
      path: text,
      hunk: z.optional(whole),
      strategy: z.enum(["both", "current", "incoming", "mix", "unresolved"]),
    }),
  ),
  failed: z.optional(
    z.enum(["agent", "rules", "markers", "duplicates", "dropped-work", "repeat", "build", "lint", "tests"]),
  ),
  detail: maybeText,
});

export const card = shape<Model.CardSummary>("Card")({
  id: text,
  kind: text,
  task: maybeText,
  pull: pullLink,
  labels: texts,
  state: z.enum(["backlog", "working", "blocked", "closed"]),
  notes: texts,
  actions: z.array(option),
  title: maybeText,
  assignee: maybeText,
  progress: maybeText,
  attempts: z.optional(z.array(attempt)),
  resolution: maybeText,
});

const notice = shape<Model.Notice>("Notice")({
  kind: z.enum(["asked", "handed-over", "answered"]),
  from: text,
  intent: text,
  path: maybeText,
});

export const journalEntry = shape<Model.JournalEntry>("JournalEntry")({
  seq: whole,
  at: text,
  actor: shape<Model.Actor>("Actor")({
    kind: z.enum(["person", "agent"]),
    name: text,
    task: maybeText,
    machine: maybeText,
    clone: maybeText,
  }),
  subject: text,
  type: text,
  version: whole,
  data: z.unknown(),
  summary: text,
});

export const queue = shape<Model.QueueSummary>("Queue")({
  target: text,
  tasks: texts,
  batch: texts,
  check: maybeText,
  draining: yesNo,
});

const report = {
  task: z.optional(task),
  message: text,
  notes: z.optional(texts),
  notices: z.optional(z.array(notice)),
  options: z.optional(z.array(option)),
  card: z.optional(card),
};

/** The fields that every answer has. */
export const answer = { ...report, outcome: z.literal("ok") };

export const failure = shape<Model.Failure>("Failure")({
  ...report,
  outcome: z.literal("error"),
  error: z.object({ code: text, message: text, hints: texts }),
});

/** Each outcome has more fields of its own, as the command's `--json` does. */
export type Decided = Model.Report & { outcome: Model.Outcome["outcome"]; commit?: string };

export const decided: z.ZodMiniType<Decided> = z.looseObject({
  ...report,
  outcome: z.enum([
    "granted",
    "proposed",
    "landed",
    "in-review",
    "resolved",
    "unchanged",
    "ok",
    "partial",
    "not-granted",
    "scope-violation",
    "lease-lost",
    "agent-failed",
    "conflict",
    "check-failed",
    "root-diverged",
    "needs-person",
  ]),
  commit: maybeText,
});
named.add(decided, { id: "Outcome" });

export const status = shape<Model.Status>("Status")({
  ...answer,
  tasks: z.array(task),
  queues: z.array(queue),
  cards: z.array(card),
  totals,
});

export const taskDetail = shape<Model.TaskDetail>("TaskDetail")({
  ...answer,
  task,
  asked: z.array(z.object({ from: text, intent: text, path: text, at: text })),
  handedOver: z.array(z.object({ from: text, intent: text, given: yesNo })),
  blockers: z.array(blocker),
  outside: texts,
  checks: z.array(check),
  commits: texts,
  merged,
  saved: maybeText,
  logs: texts,
  cards: z.array(card),
  history: z.array(journalEntry),
  totals,
});

export const cards = shape<Model.Answer<{ cards: Model.CardSummary[]; workers: number }>>("Cards")({
  ...answer,
  cards: z.array(card),
  workers: whole,
});
