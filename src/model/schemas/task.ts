// The parts of replies that describe a task.

import * as z from "zod/mini";
import { namedObject, optionalText, text, texts } from "./fields.js";

export type Phase = z.infer<typeof phase>;
const phase = z.enum([
  "waiting",
  "working",
  "proposed",
  "landing",
  "reconciling",
  "in-review",
  "held",
  "landed",
  "released",
]);

/** A `waiting` claim has a place in the queue. A `lapsed` claim holds nothing, and can be renewed when its paths are free. */
export type ClaimState = z.infer<typeof claimState>;
const claimState = z.enum(["waiting", "live", "lapsed", "none"]);

export type ScopeEntry = z.infer<typeof scopeEntry>;
export const scopeEntry = namedObject("ScopeEntry", {
  /** Relative to the repository. */
  pattern: text,
  mode: z.enum(["read", "share", "write"]),
  symbols: z.optional(texts),
  except: z.optional(texts),
});

/** What an agent CLI reported for one turn. */
export type Usage = z.infer<typeof usage>;
const usage = z.object({
  /** Does not include the tokens that were read from the cache. */
  inputTokens: z.number(),
  cachedTokens: z.number(),
  outputTokens: z.number(),
  costUsd: z.optional(z.number()),
});

export type Spending = z.infer<typeof spending>;
export const spending = namedObject("Spending", {
  ...usage.shape,
  turns: z.int(),
  /** Turns whose agent reported no cost. `costUsd` does not include them. */
  turnsWithoutCost: z.int(),
});

export type Totals = z.infer<typeof totals>;
export const totals = namedObject("Totals", {
  ...spending.shape,
  /** Runs that were refused before their agent started. */
  refusedRuns: z.int(),
});

/** @public */
export type PullLink = z.infer<typeof pullLink>;
export const pullLink = namedObject("PullLink", { number: z.int(), url: text });

/** Something to do next, as a command to paste. */
export type Option = z.infer<typeof option>;
export const option = namedObject("Option", { name: text, command: text, description: text });

export type Activity = z.infer<typeof activity>;
export const activity = namedObject("Activity", {
  /** What is happening now, in a few words. */
  text,
  /** When that began. ISO 8601. */
  since: text,
  /** While an agent runs: its latest action or line of output. */
  action: optionalText,
});

export type Wait = z.infer<typeof wait>;
const wait = namedObject("Wait", {
  /**
   * - `path`: another task has the path, or is ahead in line for it.
   * - `after`: the task comes after another.
   * - `job`, `queue`, `usage-limit`: a free job, its turn in the queue, or a limit's reset.
   * - `pass-limit`: an earlier waiter for the path may not be passed again.
   * - `stack-depth`, `stack-conflict`: on top of `task`, the stack would be too deep, or would not merge.
   * - `stack-branch`: no one branch has all the work that its pull request must be based on.
   * - `turn`: another task of its stack is at work on its paths.
   * - `parent`: it is cleared to land, and lands with `task`.
   */
  kind: z.enum([
    "path",
    "after",
    "job",
    "queue",
    "usage-limit",
    "pass-limit",
    "stack-depth",
    "stack-conflict",
    "stack-branch",
    "turn",
    "parent",
  ]),
  task: optionalText,
  /** The name of `task`. */
  name: optionalText,
  path: optionalText,
  /** How far `task` must get to end this wait. */
  until: z.optional(z.enum(["started", "proposed", "landed"])),
});

export type TaskSummary = z.infer<typeof task>;
export const task = namedObject("Task", {
  id: text,
  /** Works wherever the id does. A task of an earlier release has none. */
  name: optionalText,
  intent: text,
  /** The commit message, without Ambit's trailers. Absent while the intent serves as that. */
  commitMessage: optionalText,
  phase,
  /** Who asked for the task, and with which agent. */
  holder: text,
  target: text,
  scope: z.array(scopeEntry),
  workspace: z.nullable(text),
  /** ISO 8601. */
  leaseExpiresAt: z.nullable(text),
  claim: claimState,
  /** What the task is doing, or what it waits for, in a few words. */
  state: text,
  spent: spending,
  /** In a team: the machine that has the workspace. */
  machine: optionalText,
  /** The task's open pull request. */
  pull: z.optional(pullLink),
  /** Names the proposal of a proposed or held task. Give it as `seen` to answer for that version only. */
  version: optionalText,
  /** The tasks that this one was built on, and that have not landed. */
  parents: z.optional(texts),
  /** The closing words of the task's agent. */
  answer: optionalText,
  /** The messages that the task's agent has not heard yet. */
  unheard: z.optional(texts),
  /** When the usage limit that the task waits for is reset. ISO 8601. */
  pausedUntil: optionalText,
  /** The landed task that this one follows up. */
  follows: optionalText,
  /** What `widen` was refused, and has not been granted since. */
  refused: z.optional(z.array(scopeEntry)),
  /** For an open task, in `status`, `show` and `logs`. So are `waitsFor` and `needs`. */
  activity: z.optional(activity),
  waitsFor: z.optional(z.array(wait)),
  /** Set only if the task stands still until a person acts. It has the commands to run. */
  needs: z.optional(z.array(option)),
});

export type Blocker = z.infer<typeof blocker>;
export const blocker = namedObject("Blocker", {
  task,
  /** A path that both scopes cover. */
  path: text,
});

/** Something that the holder of a claim has not been told yet. */
export type Notice = z.infer<typeof notice>;
export const notice = namedObject("Notice", {
  kind: z.enum(["asked", "handed-over", "answered", "told"]),
  from: text,
  intent: text,
  path: optionalText,
});

export type CheckResult = z.infer<typeof checkResult>;
export const checkResult = namedObject("CheckResult", {
  name: text,
  /**
   * - `flaky`: it failed once and then passed.
   * - `already-failing`: it fails on the target too, and has no new failure.
   * - `skipped`: the change does not touch its `paths`.
   * - `not-run`: its tool is missing, an earlier check failed, or only the queue asks the forge's CI for it.
   */
  status: z.enum(["passed", "flaky", "failed", "timed-out", "already-failing", "skipped", "not-run"]),
  /** The part of the output that explains a failure, or why the check did not run. */
  output: text,
  command: text,
  durationMs: z.optional(z.number()),
  /** True if the check was not run again, because it had passed on the same tree, or a repair left that tree as it was. */
  reused: z.optional(z.boolean()),
  log: optionalText,
  /** If the forge's CI ran the check: the commit that has its statuses. */
  commit: optionalText,
});

/** What the checks said of the proposal that waits for review. */
export type ReviewResult = z.infer<typeof reviewResult>;
export const reviewResult = namedObject("ReviewResult", {
  /** `target-red`: a check fails without the task too. `not-run`: the checks were denied, or could not be started. */
  result: z.enum(["pass", "fail", "target-red", "not-run"]),
  checks: z.array(checkResult),
  /** True only if a check passed on the merged tree, and none failed. */
  checked: z.boolean(),
  /** The target's commit that the proposal was merged with. */
  tip: optionalText,
  /** Whether the target is at another commit now. */
  targetMoved: z.boolean(),
  /** The proposal conflicts with the target, so it was checked by itself. */
  conflicts: z.boolean(),
  /** All this in plain words. */
  summary: text,
});

export type Actor = z.infer<typeof actor>;
const actor = namedObject("Actor", {
  kind: z.enum(["person", "agent"]),
  /** The user's login name. */
  name: text,
  /** The task whose agent acted. */
  task: optionalText,
  /** Set only in a team's store. */
  machine: optionalText,
  /** Set only in a team's store. */
  clone: optionalText,
});

export type JournalEntry = z.infer<typeof journalEntry>;
export const journalEntry = namedObject("JournalEntry", {
  seq: z.int(),
  /** ISO 8601. */
  at: text,
  actor,
  subject: text,
  type: text,
  version: z.int(),
  data: z.unknown(),
  summary: text,
});
