// The replies of commands that change something.

import * as z from "zod/mini";
import { card, mechanicalMerge, reconciliation } from "./card.js";
import { named, namedObject, optionalText, text, texts } from "./fields.js";
import { blocker, checkResult, notice, option, scopeEntry, task } from "./task.js";

/** Every value of `outcome` except "error". */
const outcomeNames = [
  "granted",
  "started",
  "proposed",
  "queued",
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
] as const;

/** The `outcome` field of a reply. A name that is missing from `outcomeNames` does not compile. */
function outcome<Name extends (typeof outcomeNames)[number]>(...names: Name[]) {
  return z.literal(names);
}

/** The fields that every reply has. */
export type Report = z.infer<typeof report>;
const report = z.object({
  task: z.optional(task),
  /** The result in plain words. */
  message: text,
  /** Extra information, such as what was left out, stopped or not inspected. */
  notes: z.optional(texts),
  notices: z.optional(z.array(notice)),
  options: z.optional(z.array(option)),
  /** The card that the reply is about. */
  card: z.optional(card),
});

/** The reply of a command that only reads. */
export type Answer<Data> = Report & { outcome: "ok" } & Data;
export const answerFields = { ...report.shape, outcome: outcome("ok") };

export type Success = z.infer<typeof success>;
const success = z.object({
  ...report.shape,
  outcome: outcome("granted", "started", "proposed", "queued", "landed", "in-review", "resolved", "unchanged", "ok"),
  commit: optionalText,
  /** Paths outside the workspace that changed during the run. */
  outside: z.optional(texts),
  checks: z.optional(z.array(checkResult)),
  /** False when no check passed on the tree. */
  checked: z.optional(z.boolean()),
  /** What `split` did not claim. */
  leftOut: z.optional(texts),
  merged: z.optional(z.array(mechanicalMerge)),
  /** What `sync` or `widen --wait` brought into the workspace: the changed `paths`, and the `parents` with new work. */
  arrived: z.optional(z.object({ paths: texts, parents: texts })),
  /** With `dryRun`: what would be claimed. */
  scope: z.optional(z.array(scopeEntry)),
  /** With `dryRun`: the tasks that would block the claim. */
  blockers: z.optional(z.array(blocker)),
});

export type Failure = z.infer<typeof failure>;
export const failure = namedObject("Failure", {
  ...report.shape,
  outcome: z.literal("error"),
  error: z.object({ code: text, message: text, hints: texts }),
});

export type NotGranted = z.infer<typeof notGranted>;
const notGranted = z.object({
  ...report.shape,
  outcome: outcome("not-granted", "lease-lost"),
  blockers: z.array(blocker),
  options: z.array(option),
  /** With `widen --wait` from an agent: it must end its turn, and gets another with the paths. */
  waits: z.optional(z.boolean()),
  /** The tasks that would wait for each other, each for the next and the last for the first. */
  cycle: z.optional(texts),
  /** How the holders could narrow their claims, given what they have changed so far. */
  narrow: z.optional(z.array(option)),
  /** For each file in which other tasks hold only some symbols: the symbols that are free. */
  freeSymbols: z.optional(z.array(z.object({ path: text, symbols: texts }))),
});

/** @public */
export type ScopeViolation = z.infer<typeof scopeViolation>;
const scopeViolation = z.object({
  ...report.shape,
  outcome: outcome("scope-violation"),
  undeclared: texts,
  outside: texts,
  card,
});

export type AgentFailed = z.infer<typeof agentFailed>;
const agentFailed = z.object({
  ...report.shape,
  outcome: outcome("agent-failed"),
  exitCode: z.nullable(z.int()),
  signal: z.nullable(text),
  outside: texts,
  /** When the usage limit that the agent reached is reset. ISO 8601. */
  resetsAt: optionalText,
  /** The ref under which the work is saved. */
  saved: optionalText,
  log: optionalText,
});

export type Conflicted = z.infer<typeof conflicted>;
const conflicted = z.object({ ...report.shape, outcome: outcome("conflict"), reconciliation });

export type CheckFailed = z.infer<typeof checkFailed>;
const checkFailed = z.object({
  ...report.shape,
  outcome: outcome("check-failed"),
  checks: z.array(checkResult),
  /** True if the target also fails without this task, so the task is not the cause. */
  targetRed: z.boolean(),
});

/** @public */
export type RootDiverged = z.infer<typeof rootDiverged>;
const rootDiverged = z.object({ ...report.shape, outcome: outcome("root-diverged"), paths: texts });

/** @public */
export type NeedsPerson = z.infer<typeof needsPerson>;
const needsPerson = z.object({ ...report.shape, outcome: outcome("needs-person"), card });

export type TaskOutcome = z.infer<typeof taskOutcome>;
export const taskOutcome = z.union([
  success,
  failure,
  notGranted,
  scopeViolation,
  agentFailed,
  conflicted,
  checkFailed,
  rootDiverged,
  needsPerson,
]);

/** The outcomes of several tasks. `partial` means that not all of them succeeded. */
export type Several = z.infer<typeof several>;
export const several = z.object({
  ...report.shape,
  outcome: outcome("landed", "started", "ok", "partial"),
  results: z.array(taskOutcome),
  /** With `land --all`: the open tasks that were left out. */
  notReady: z.optional(z.array(z.object({ task: text, why: text }))),
});

export type Outcome = TaskOutcome | Several;

/** The reply of a route that changes something. Each outcome adds its own fields, as it does in `--json`. */
export type Decided = z.infer<z.ZodMiniObject<typeof decided.shape>> | (Failure & { commit?: undefined });
export const decided = named(
  "Outcome",
  z.looseObject({ ...report.shape, outcome: z.enum(outcomeNames), commit: optionalText }),
);
