// The replies that the board's pages read.

import * as z from "zod/mini";
import { card, pull } from "./card.js";
import { namedObject, optionalText, text, texts } from "./fields.js";
import { answerFields } from "./outcomes.js";
import { queue } from "./queries.js";
import { standing } from "./steering.js";
import { reviewResult, scopeEntry, task, totals } from "./task.js";

/** A task of a running plan that has not begun, and so has no id yet. */
export type PlannedTask = z.infer<typeof plannedTask>;
const plannedTask = namedObject("PlannedTask", { name: text, intent: text, waitsFor: text });

export type Board = z.infer<typeof board>;
export const board = namedObject("Board", {
  ...answerFields,
  /** The name of the checkout's folder. */
  repository: text,
  /** The newest event that the reply includes. */
  seq: z.int(),
  tasks: z.array(task),
  queues: z.array(queue),
  totals,
  /** How many cards and tasks wait for a person. */
  decisions: z.int(),
  /** The proposed tasks that the queue has sent back, for example after a failed check. */
  returned: texts,
  planned: z.array(plannedTask),
  /** Whether a process is at work, so that the reply may change with no event. */
  isBusy: z.boolean(),
});

export type Found = z.infer<typeof found>;
export const found = namedObject("Found", {
  ...answerFields,
  /** The ids of the open tasks that match. */
  open: texts,
  /** Newest first. */
  ended: z.array(task),
  hasMore: z.boolean(),
});

/** A task that blocks another, and a path that both scopes cover. `entries` are those of the waiter that it blocks. */
const wait = z.object({ task: text, path: text, entries: z.array(z.int()) });

export type Claim = z.infer<typeof claim>;
const claim = namedObject("Claim", {
  task: text,
  target: text,
  state: z.enum(["live", "waiting"]),
  scope: z.array(scopeEntry),
  waitsFor: z.array(wait),
});

export type Claims = z.infer<typeof claims>;
export const claims = namedObject("Claims", {
  ...answerFields,
  claims: z.array(claim),
  /** The entries of the checkout's HEAD: at the root, and in each folder above a claim. A folder ends in a slash. */
  tree: texts,
  /** What `ambit who` says of each file, and of each folder whose entries are not listed. `entry` indexes the scope. */
  covers: z.array(z.object({ path: text, task: text, entry: z.int() })),
});

export type Span = z.infer<typeof span>;
const span = namedObject("Span", {
  /** `checking` lasts from joining the queue to the verdict. `idle` is time in which it waits for a person. */
  kind: z.enum(["waiting", "working", "checking", "idle"]),
  /** For `waiting`. `task` is a parent, or a task that it comes after. */
  reason: z.optional(z.enum(["claim", "task", "job", "usage-limit"])),
  /** ISO 8601. */
  from: text,
  /** Absent until the span has ended. */
  to: optionalText,
});

export type Lane = z.infer<typeof lane>;
const lane = namedObject("Lane", { task: text, intent: text, spans: z.array(span) });

export type CostlyPath = z.infer<typeof costlyPath>;
const costlyPath = namedObject("CostlyPath", {
  /** A file, symbols of a file, or a pattern. */
  path: text,
  /** The sum over all tasks that waited for it. */
  waitedMs: z.number(),
  tasks: z.int(),
  /**
   * What would have saved the most of that time.
   * - `stack`: its holder had finished, and the waiters did not ask to stack.
   * - `narrow`: claims on files, in place of a folder or a glob.
   * - `symbols`: claims on symbols, in place of the file.
   * - `share`: shared claims, or `open_paths`.
   * - `together`: one task, since they want the same symbols.
   */
  help: z.enum(["stack", "narrow", "symbols", "share", "together"]),
});

export type Timeline = z.infer<typeof timeline>;
export const timeline = namedObject("Timeline", {
  ...answerFields,
  lanes: z.array(lane),
  /** The paths that were waited for longest since midnight. */
  costliest: z.array(costlyPath),
});

/** A mode as git writes it, such as 100755, and the id of the content. */
const fileSide = z.optional(z.object({ mode: text, id: text }));

export type FileChange = z.infer<typeof fileChange>;
const fileChange = namedObject("FileChange", {
  path: text,
  change: z.enum(["added", "deleted", "changed", "renamed"]),
  /** The earlier path of a renamed file. */
  from: optionalText,
  before: fileSide,
  after: fileSide,
  binary: z.boolean(),
  /** It stays the same for as long as the change to this file does, also on a newer base. */
  fingerprint: text,
  /** The parts of the change that the scope does not cover, as `path` or `path#symbol`. */
  undeclared: texts,
  /** The symbols among those. */
  undeclaredSymbols: texts,
  added: z.int(),
  removed: z.int(),
  /** The hunks, or git's description of a change that has none. Absent if the change is too large to show. */
  patch: optionalText,
});

export type Changes = z.infer<typeof changes>;
export const changes = namedObject("Changes", {
  ...answerFields,
  files: z.array(fileChange),
  /** True if this clone lacks the commits, so that there is no diff to show. */
  missing: z.optional(z.boolean()),
});

export type LogTail = z.infer<typeof logTail>;
export const logTail = namedObject("LogTail", {
  ...answerFields,
  text,
  /** True if the log has more text before `text`. */
  cut: z.boolean(),
});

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

export type Action = z.infer<typeof action>;
export const action = z.enum(actions, `must be one of ${actions.join(", ")}`);

/** One way to answer a card. */
export type Choice = z.infer<typeof choice>;
const choice = namedObject("Choice", {
  action,
  /** The task that the action applies to. */
  task: optionalText,
  description: text,
  /** The commit that the answer must name: the fork's commit for `clear`, and the merge for `accept`. */
  head: optionalText,
  /** Whether the answer takes text. */
  text: z.optional(z.enum(["required", "optional"])),
  /** True if it ends work that is going on. */
  interrupts: z.optional(z.boolean()),
});

export type Checkpoint = z.infer<typeof checkpoint>;
const checkpoint = namedObject("Checkpoint", {
  card,
  task: z.optional(task),
  /** For an escalation: the tasks that still block it. */
  holders: z.array(z.object({ task, path: text })),
  /** For a scope violation: what the task changed and did not declare. */
  undeclared: z.optional(texts),
  /** What an agent has asked. */
  question: optionalText,
  /** The page on which the conflict can be resolved by hand. */
  editor: optionalText,

  /** A commit to read before answering. The card's `changes` route gives its diff. */
  commit: optionalText,
  /** The commit of the task's proposal, if that is what an answer would land. */
  proposal: optionalText,
  choices: z.array(choice),
});

export type Review = z.infer<typeof review>;
const review = namedObject("Review", {
  task,
  /** The commit that `land` would land. */
  proposal: text,
  /** Absent until the checks have run on that commit. */
  result: z.optional(reviewResult),
});

export type Inbox = z.infer<typeof inbox>;
export const inbox = namedObject("Inbox", {
  ...answerFields,
  /** Every open card, oldest first. A `blocked` card waits for a person. */
  checkpoints: z.array(checkpoint),
  reviews: z.array(review),
  /** The other tasks that stand still until a person acts. */
  stalled: z.array(standing),
  /** How many workers are running. With none, a card in the backlog stays there. */
  workers: z.int(),
  /** The conflict cards among the most recently closed cards. */
  closed: z.array(card),
});

/** If `repo` is absent, no forge is set up, and `message` and `hints` say how to set one up. */
export type Pulls = z.infer<typeof pulls>;
export const pulls = namedObject("Pulls", {
  ...answerFields,
  repo: optionalText,
  pulls: z.array(pull),
  hints: z.optional(texts),
});
