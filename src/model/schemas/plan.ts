// The replies of `ambit plan`, and the progress that commands report while they run.

import * as z from "zod/mini";
import { optionalText, text } from "./fields.js";
import { answerFields, several, taskOutcome } from "./outcomes.js";
import { logEntry, status } from "./queries.js";
import { scopeEntry, spending } from "./task.js";

export type PlanRow = z.infer<typeof planRow>;
const planRow = z.object({
  name: text,
  state: z.enum(["pending", "running", "done", "failed"]),
  task: optionalText,
  detail: text,
});

export type PlanResult = z.infer<typeof planResult>;
const planResult = z.object({
  ...several.shape,
  /** In the plan's order. A `skipped` task had landed earlier, or could not start. */
  results: z.array(z.intersection(taskOutcome, z.object({ name: text, skipped: z.optional(z.boolean()) }))),
});

/** The tasks of one round would run together. The tasks of round 0 have landed already. */
export type PlanPreview = z.infer<typeof planPreview>;
const planPreview = z.object({
  ...answerFields,
  steps: z.array(
    z.object({
      name: text,
      intent: text,
      scope: z.array(scopeEntry),
      round: z.int(),
      /** With `stacks`, it waits only until that task has proposed its work. */
      waitsFor: z.array(z.object({ name: text, why: text, path: optionalText, stacks: z.optional(z.boolean()) })),
    }),
  ),
});

export type PlanDraft = z.infer<typeof planDraft>;
const planDraft = z.object({
  ...planPreview.shape,
  /** The absolute path of the plan file that was written. */
  file: text,
  /** How many rounds the plan takes with its `jobs`, and the most tasks in one round. */
  rounds: z.int(),
  maxTogether: z.int(),
  /** A file or pattern on which more than half of the tasks must take turns, and their names. */
  bottleneck: z.optional(z.object({ path: text, tasks: z.array(text) })),
  /** What the drafting turns cost. */
  spent: spending,
});

export type Progress = z.infer<typeof progress>;
const progress = z.object({
  /**
   * - `step`: what is happening now. The next step replaces it, and an empty step clears it.
   * - `info`: a line to keep on screen.
   * - `output`: text that an agent printed.
   * - `table`: the state of a plan, in `rows`.
   * - `status`: from `watch` only, in `status`.
   * - `log`: from `logs` only, in `entry`.
   */
  kind: z.enum(["step", "info", "output", "table", "status", "log"]),
  status: z.optional(status),
  entry: z.optional(logEntry),
  /** With `log`: whether the entries are those of all open tasks. */
  ofSeveral: z.optional(z.boolean()),
  /** With `table`: the state of each task of the plan. */
  rows: z.optional(z.array(planRow)),
  text,
  task: optionalText,
  /** With `step`: the file that the output of a set-up or a check goes to. */
  log: optionalText,
});
