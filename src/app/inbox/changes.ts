import type { Context } from "../../context/context.js";
import { changesBetween, lookUp, mergeBase } from "../../git/objects.js";
import { fetchProposal } from "../../landing/proposals.js";
import type { Changes } from "../../model/board.js";
import { commitToRead } from "../../model/cards/card.js";
import type { Task } from "../../model/task.js";
import { fetchedBase } from "../cards/conflict-card.js";
import { reviewedBefore } from "../queries/diff/diff.js";
import { filesBetween } from "../queries/diff/files.js";
import { findCard, findTask } from "../tasks/find.js";
import { workOf } from "../tasks/inspect.js";
import { changedSinceRead } from "../tasks/shown.js";
import { findStrays } from "../tasks/strays.js";

async function proposedWork(ctx: Context<"repo" | "settings">, task: Task): ReturnType<typeof workOf> {
  const { proposal } = task;
  if (task.pruned) return workOf(ctx, task);
  await fetchProposal(ctx, task);
  return proposal && { ...proposal, changes: await changesBetween(ctx.repo.git, proposal.base, proposal.tree) };
}

/**
 * Returns a task's diff by file, compared with its scope. It covers the work as it is now, or the frozen proposal.
 * With `commit`, it fails unless that is the proposal.
 */
export async function changes(
  ctx: Context,
  request: { task: string; of?: "work" | "proposal"; commit?: string; sinceReview?: "true" | "false"; path?: string },
): Promise<Changes> {
  const task = await findTask(ctx, request.task);
  if (request.commit && request.commit !== task.proposal?.commit) throw changedSinceRead(task.id);
  const work = await (request.of === "proposal" || request.commit ? proposedWork : workOf)(ctx, task);
  if (!work?.changes.length) return { outcome: "ok", message: `${task.id} has changed nothing.`, files: [] };
  // Every change that has landed was declared or allowed.
  const strays = task.phase === "landed" ? [] : await findStrays(ctx, task, work.changes);
  const since = request.sinceReview === "true" ? await reviewedBefore(ctx, task.id, work) : undefined;
  const files = await filesBetween(ctx.repo.git, since?.tree ?? work.base, work.tree, strays, request.path);
  const message = since && files.length === 0 ? `${task.id} has changed nothing since your review.` : "";
  return { outcome: "ok", message, files };
}

/** Returns what the commit to read adds to its incoming side or, for a fork, to its pull request's target. */
export async function cardChanges(
  { repo }: Context<"repo">,
  request: { card: string; commit?: string },
): Promise<Changes> {
  const card = await findCard(repo, request.card);
  const commit = commitToRead(card);
  if (request.commit && request.commit !== commit) throw changedSinceRead(card.id);
  const { question, resolution } = card;
  const isFork = question.kind === "merge-conflict" && resolution?.block?.reason === "fork_code";
  const incoming = isFork ? fetchedBase(question.subject) : resolution?.resolved?.incoming;
  const hasBoth = commit && incoming && (await lookUp(repo.git, [commit, incoming])).every(Boolean);
  const from = hasBoth && (await mergeBase(repo.git, commit, incoming));
  if (!from)
    return { outcome: "ok", message: `This clone has no diff to show for ${card.id}.`, files: [], missing: true };
  return { outcome: "ok", message: "", files: await filesBetween(repo.git, from, commit) };
}
