// Turns an agent's answer into the text of a plan file, and validates that text.

import { stringify } from "smol-toml";
import * as z from "zod/mini";
import { maxDraftedTasks } from "../../../agents/plan-prompt.js";
import { attempt } from "../../../base/attempt.js";
import type { ErrorCode } from "../../../base/error-codes.js";
import { hasCode, UserError } from "../../../base/errors.js";
import { shorten } from "../../../base/words.js";
import { text, texts, validate } from "../../../config/document.js";
import type { Context } from "../../../context/context.js";
import { outputTo } from "../../../context/output.js";
import { writes } from "../../../model/grants.js";
import type { PlanRequest } from "../../../model/requests.js";
import { describeRegion } from "../../../scope/describe.js";
import { overlap } from "../../../scope/overlap.js";
import type { PathRules, Scope } from "../../../scope/region.js";
import { whyUnusable } from "../../run/draft.js";
import { type Item, readPlan } from "../file.js";

export interface ValidPlan {
  /** What the agent said. */
  answer: string;
  /** The text of the plan file. */
  source: string;
  items: Item[];
  /** What reading this plan noted, such as a symbol that does not exist yet. */
  notes: Set<string>;
}

const notTheAnswersFault: ErrorCode[] = ["interrupted", "disk-full", "no-access", "remote-failed"];

const list = z.optional(texts);

// Other keys are dropped, so that an agent cannot put a `command` or an `agent` into the plan.
const taskSchema = z.object(
  { name: text, intent: text, write: list, share: list, read: list, after: list },
  "must be an object",
);

const answerSchema = z.object(
  {
    tasks: z
      .array(taskSchema, "must be a list")
      .check(z.minLength(1, "is empty"), z.maxLength(maxDraftedTasks, `has more than ${maxDraftedTasks} entries`)),
  },
  "must be an object",
);

function sourceOf(answer: string, file: string): string {
  const value: unknown = attempt(() => JSON.parse(answer));
  if (value === undefined) {
    const fault = answer.trim() ? `The answer is not JSON: ${shorten(answer, 300)}` : "There was no answer.";
    throw new UserError("bad-draft", fault, ["Answer with one JSON object."]);
  }
  const tasks = validate(answerSchema, value, "The answer", "bad-draft").tasks.map((task) =>
    Object.fromEntries(Object.entries(task).filter(([, field]) => field?.length)),
  );
  return /\.json$/i.test(file) ? `${JSON.stringify({ tasks }, null, 2)}\n` : stringify({ tasks });
}

/** A person will run the plan, and a person's claim covers protected paths. A model's pattern must not gain from that. */
function whyProtected(scope: Scope, rules: PathRules): string | undefined {
  for (const entry of writes(scope)) {
    const region = rules.protected.find((region) => overlap(entry, region, rules) !== undefined);
    if (region) return `It claims ${describeRegion(entry)}, but ${describeRegion(region)} is protected.`;
  }
  return undefined;
}

/** Returns the plan, or what is wrong with it in words for the agent. */
export async function planFrom(
  ctx: Context,
  request: PlanRequest,
  answer: string,
): Promise<ValidPlan | { fault: string }> {
  const { rules } = ctx.settings;
  const notes = new Set<string>();
  try {
    const source = sourceOf(answer, request.file);
    const items = await readPlan({ ...ctx, output: outputTo(notes) }, request, source);
    for (const { label, request } of items) {
      const why = whyUnusable(request.scope, rules) ?? whyProtected(request.scope, rules);
      if (why) return { fault: `Task "${label}": ${why}` };
    }
    return { answer, source, items, notes };
  } catch (error) {
    if (!hasCode(error) || notTheAnswersFault.includes(error.code)) throw error;
    return { fault: error.message };
  }
}
