// What the review page receives, and what it sends back.

import * as z from "zod/mini";
import { commitId } from "./editor.js";
import { namedObject, optionalText, text, texts } from "./fields.js";
import { answerFields } from "./outcomes.js";
import { maxTextLength, string } from "./requests.js";
import { standing } from "./steering.js";
import { reviewResult, task } from "./task.js";

export type Reviewing = z.infer<typeof reviewing>;
export const reviewing = namedObject("Reviewing", {
  ...answerFields,
  standing,
  /** The commit of its latest proposal. Absent if it has proposed nothing. */
  proposal: optionalText,
  /** Absent unless it waits for review, and the checks have run on that commit. */
  result: z.optional(reviewResult),
  /** What changed outside its workspace while its agent ran. No diff shows that. */
  outside: texts,
  /** Whether you have reviewed an earlier version, so that `sinceReview` has something to start from. */
  hasEarlier: z.boolean(),
  /** The open tasks of its stack, from the bottom up. Empty if it is in none. */
  stack: z.array(z.object({ task, awaitsReview: z.boolean() })),
});

export type FileText = z.infer<typeof fileText>;
export const fileText = namedObject("FileText", { ...answerFields, text });

const limited = string.check(z.maxLength(maxTextLength, `is too long: the limit is ${maxTextLength} characters`));
const notALine = "must be a whole number from 1";

export type LineComment = z.infer<typeof lineComment>;
const lineComment = z.strictObject(
  {
    path: string.check(z.minLength(1, "is empty"), z.maxLength(4096, "is too long")),
    /** The first line that it is about. Absent for a comment on the whole file. */
    line: z.optional(z.int(notALine).check(z.positive(notALine))),
    /** `before` numbers the lines as they were before the change. The default is `after`. */
    side: z.optional(z.enum(["before", "after"], 'must be "before" or "after"')),
    /** The text of the lines that it is about. */
    quote: z.optional(limited),
    /** True if those lines have changed since the comment was written. */
    isOutdated: z.optional(z.boolean("must be true or false")),
    text: limited.check(z.trim(), z.minLength(1, "is empty")),
  },
  "must be a list of {path, line, side, quote, text}",
);

export type ChangeRequest = z.infer<typeof changeRequest>;
export const changeRequest = z.object({
  /** The commit that was read. If the task has a newer proposal, nothing is sent. */
  proposal: z.optional(commitId),
  /** What is said about the change as a whole. */
  message: z.optional(limited.check(z.trim())),
  comments: z.array(lineComment, "must be a list"),
});
