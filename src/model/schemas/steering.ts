// The replies with which the pages start a task, follow it and steer it.

import * as z from "zod/mini";
import { namedObject, optionalText, text, texts } from "./fields.js";
import { answerFields } from "./outcomes.js";
import { logEntry } from "./queries.js";
import { blocker, checkResult, scopeEntry, task } from "./task.js";

/** Something that a person can do with a task now. `action` is the last part of its route. */
export type Step = z.infer<typeof step>;
const step = namedObject("Step", {
  action: z.enum(["resume", "land", "propose", "renew", "resolver", "supervise", "sync", "stop", "release", "undo"]),
  description: text,
  /** True if it ends work that is going on. */
  interrupts: z.optional(z.boolean()),
});

/** Why a task stands still, if that is neither a card nor a review. */
export type Stall = z.infer<typeof stall>;
const stall = namedObject("Stall", {
  /** `obstacle`: something outside the task is in its way, such as an edit in the checkout. */
  kind: z.enum(["check-failed", "target-red", "crashed", "stopped", "conflict", "obstacle", "lapsed", "ready", "pull"]),
  message: text,
  hints: texts,
  checks: z.array(checkResult),
  /** The files that conflict, or that are in the way. */
  paths: texts,
  /** The end of what a crashed agent printed. */
  output: optionalText,
});

const standingFields = {
  task,
  stall: z.optional(stall),
  steps: z.array(step),
  /** The commit that the step `land` would land. */
  proposal: optionalText,
  /** The page on which its conflict can be resolved by hand. */
  editor: optionalText,
  awaitsReview: z.boolean(),
  /** Whether `tell` would reach an agent. */
  canTell: z.boolean(),
};

export type Standing = z.infer<typeof standing>;
export const standing = namedObject("Standing", standingFields);
export const standingReply = namedObject("StandingReply", { ...answerFields, ...standingFields });

export type ConversationPart = z.infer<typeof conversationPart>;
export const conversationPart = namedObject("ConversationPart", {
  ...answerFields,
  /** Names the numbering of the entries. A later server numbers them anew. */
  reading: text,
  /** The number of the first of `entries`, from 0. */
  from: z.int(),
  entries: z.array(logEntry),
});

export type TaskDefaults = z.infer<typeof taskDefaults>;
export const taskDefaults = namedObject("TaskDefaults", {
  ...answerFields,
  /** Those in `ambit.toml`, and the built-in agents. The configured one comes first. */
  agents: z.array(z.object({ name: text, canDraft: z.boolean(), isInstalled: z.boolean() })),
  land: z.enum(["auto", "review", "pr"]),
});

export type Completions = z.infer<typeof completions>;
export const completions = namedObject("Completions", {
  ...answerFields,
  completions: z.array(z.object({ pattern: text, kind: z.enum(["folder", "file", "symbol"]) })),
});

/** What would happen to a task that was started now. */
export type Forecast = z.infer<typeof forecast>;
export const forecast = namedObject("Forecast", {
  ...answerFields,
  scope: z.array(scopeEntry),
  waitsFor: z.array(blocker),
  /** The tasks whose proposals it would begin on. */
  stacksOn: z.array(task),
});
