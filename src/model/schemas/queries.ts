// The replies of commands that only read, and of `doctor` and `gc`.

import * as z from "zod/mini";
import { card, mechanicalMerge } from "./card.js";
import { namedObject, optionalText, text, texts } from "./fields.js";
import { answerFields, failure } from "./outcomes.js";
import { activity, blocker, checkResult, journalEntry, reviewResult, scopeEntry, task, totals } from "./task.js";

export type QueueSummary = z.infer<typeof queue>;
export const queue = namedObject("Queue", {
  target: text,
  /** In the order in which they will land. */
  tasks: texts,
  /** The part of `tasks` that is being checked together. */
  batch: texts,
  check: optionalText,
  /** With `check_jobs` above 1: each check that is running, and the tasks whose merged tree it runs on. */
  running: z.optional(z.array(z.object({ check: text, tasks: texts }))),
  /** False when no process is working on the queue. */
  draining: z.boolean(),
  /** The set-up, check or move that is running. */
  activity: z.optional(activity),
});

export type Status = z.infer<typeof status>;
export const status = namedObject("Status", {
  ...answerFields,
  tasks: z.array(task),
  queues: z.array(queue),
  cards: z.array(card),
  totals,
});

/** One verdict of the checks on a proposal. */
export type CheckRun = z.infer<typeof checkRun>;
const checkRun = namedObject("CheckRun", {
  /** ISO 8601. */
  at: text,
  purpose: z.enum(["review", "landing"]),
  checks: z.array(checkResult),
});

export type TaskDetail = z.infer<typeof taskDetail>;
export const taskDetail = namedObject("TaskDetail", {
  ...answerFields,
  task,
  /** The requests that this task's claim blocked. */
  asked: z.array(z.object({ from: text, intent: text, path: text, at: text })),
  handedOver: z.array(z.object({ from: text, intent: text, given: z.boolean() })),
  /** The tasks that this task waits for. */
  blockers: z.array(blocker),
  /** For a task that waits in line: what would let it start, in words. */
  waitReason: optionalText,
  /** If the task is in a stack: the open tasks below it, itself, and those on top of it. Parents come first. */
  stack: z.optional(z.array(task)),
  outside: texts,
  checks: z.array(checkResult),
  /** The checks of each of its proposals, newest first. `checks` has only those that still hold. */
  checkRuns: z.optional(z.array(checkRun)),
  /** Set while the task waits for review, once its checks have run. */
  review: z.optional(reviewResult),
  commits: texts,
  merged: z.array(mechanicalMerge),
  /** The ref under which the task's work is saved. */
  saved: optionalText,
  logs: texts,
  cards: z.array(card),
  history: z.array(journalEntry),
  /** For the whole repository. The task's own figures are in `task.spent`. */
  totals,
});

export type LogEntry = z.infer<typeof logEntry>;
export const logEntry = z.object({
  task: text,
  name: optionalText,
  /**
   * - `person`: the intent, a note or an answer.
   * - `agent`: what a built-in agent said, in full.
   * - `tool`: one of its tool calls, in one line.
   * - `output`: what a command, a set-up or a check printed.
   * - `event`: what Ambit did, such as starting a turn or a check.
   */
  kind: z.enum(["person", "agent", "tool", "output", "event"]),
  /** Plain text, which may have several lines. */
  text,
});

export type Logs = z.infer<typeof logs>;
const logs = z.object({ ...answerFields, entries: z.array(logEntry) });

export type CardList = z.infer<typeof cardList>;
export const cardList = namedObject("Cards", { ...answerFields, cards: z.array(card), workers: z.int() });

export type Diff = z.infer<typeof diff>;
const diff = z.object({
  ...answerFields,
  task,
  /** The patch. With `stat`, the table that `git diff --stat` prints. */
  diff: text,
  /** The paths that `diff` covers. */
  paths: texts,
  /** Of the whole change, whichever part of it was asked for. */
  undeclared: texts,
  /** With `stat`. A renamed file counts as one deleted and one added. */
  files: z.optional(z.array(z.object({ path: text, added: z.int(), removed: z.int(), binary: z.boolean() }))),
  /** Names the work as it is shown. Give it as `seen` to answer for that version only. */
  version: z.optional(text),
});

export type SymbolHolders = z.infer<typeof symbolHolders>;
const symbolHolders = z.object({
  name: text,
  kind: text,
  /** Absent for a symbol that is claimed but does not exist yet. */
  line: z.optional(z.int()),
  /** Task ids. */
  holders: texts,
});

const pathHolder = z.object({ task, mode: scopeEntry.shape.mode, path: text });

export type PathHolders = z.infer<typeof pathHolders>;
const pathHolders = z.object({
  path: text,
  /** True if every task may write the path. */
  open: z.boolean(),
  holders: z.array(pathHolder),
  /** Frozen tasks whose claims on the path have lapsed. They block nothing, but a stacked request builds on them. */
  lapsed: z.optional(z.array(pathHolder)),
  /** The outline of a source file. */
  symbols: z.optional(z.array(symbolHolders)),
});

/** Where a commit came from. If `task` is absent, the commit did not land through Ambit. */
export type Provenance = z.infer<typeof provenance>;
const provenance = z.object({
  ...answerFields,
  commit: text,
  subject: text,
  author: text,
  date: text,
  agent: optionalText,
  checks: z.array(checkResult),
});

export type Finding = z.infer<typeof finding>;
const finding = z.object({ name: text, status: z.enum(["ok", "warning", "problem"]), detail: text });

export type Diagnosis = z.infer<typeof diagnosis>;
const diagnosis = z.union([
  z.object({ ...answerFields, findings: z.array(finding) }),
  z.object({ ...failure.shape, findings: z.array(finding) }),
]);

/** What `gc` removed, and what it kept. With `dryRun`, what it would. */
export type Collection = z.infer<typeof collection>;
const collection = z.object({
  ...answerFields,
  /** Worktrees. */
  removed: texts,
  kept: z.array(z.object({ path: text, why: text })),
  /** The refs of landed work that were deleted. */
  refs: texts,
});
