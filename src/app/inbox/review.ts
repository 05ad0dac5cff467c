// What the review page asks for, other than the diff.

import { UserError } from "../../base/errors.js";
import type { Context } from "../../context/context.js";
import { maxTextMb, readTextBlob } from "../../git/text.js";
import type { FileText, Reviewing } from "../../model/board.js";
import type { Success } from "../../model/outcome.js";
import { stackAround } from "../../model/stack/family.js";
import { hasEnded } from "../../model/task.js";
import { awaitsReview } from "../../model/task-parts/review-check.js";
import { reviewResultOf } from "../proposals/review/result.js";
import { earlierThan, rememberRead } from "../queries/diff/last-review.js";
import { findTask } from "../tasks/find.js";
import { changedSinceRead } from "../tasks/shown.js";
import { summarize } from "../tasks/summary.js";
import { standing } from "./standing.js";

type Reviewer = Context<"repo" | "settings" | "caller">;

export async function reviewing(ctx: Reviewer, request: { task: string }): Promise<Reviewing> {
  const { store } = ctx.repo;
  const task = await findTask(ctx, request.task);
  const { proposal } = task;
  const { outcome, message, ...now } = await standing(ctx, { task: task.id });
  const stack = hasEnded(task) ? [] : stackAround(task, await store.openTasks());
  const layers = (stack.length > 1 ? stack : []).map(async (layer) => ({
    task: await summarize(store, layer),
    awaitsReview: awaitsReview(layer),
  }));
  return {
    outcome,
    message,
    standing: now,
    proposal: proposal?.commit,
    result: await reviewResultOf(ctx, task),
    outside: task.outside.paths,
    hasEarlier: proposal !== undefined && (await earlierThan(ctx, task.id, proposal)) !== undefined,
    stack: await Promise.all(layers),
  };
}

/** Records that the person has read all of a proposal, as `ambit diff` does. */
export async function markRead(ctx: Reviewer, request: { task: string; proposal: string }): Promise<Success> {
  const { id, proposal } = await findTask(ctx, request.task);
  if (proposal?.commit !== request.proposal) throw changedSinceRead(id);
  await rememberRead(ctx, id, { base: proposal.base, tree: proposal.tree }, await earlierThan(ctx, id, proposal));
  return { outcome: "ok", message: `Your next review of ${id} can start from this version.` };
}

export async function fileText({ repo }: Context<"repo">, { id }: { id: string }): Promise<FileText> {
  const text = await readTextBlob(repo.git, id);
  if (text !== undefined) return { outcome: "ok", message: "", text };
  throw new UserError("unsupported", `That is not a UTF-8 text file of at most ${maxTextMb} MB in this clone.`, [
    `Read it with: git cat-file -p ${id}`,
  ]);
}
