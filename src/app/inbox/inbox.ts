import { hasCode } from "../../base/errors.js";
import type { Context } from "../../context/context.js";
import type { Checkpoint, Inbox, Pulls } from "../../model/board.js";
import { type Card, commitToRead, isAboutProposal, isConflictCard } from "../../model/cards/card.js";
import type { CardSummary } from "../../model/outcome.js";
import { awaitsReview } from "../../model/task-parts/review-check.js";
import { listCards, summarizeCard } from "../cards/cards.js";
import { reviewResultOf } from "../proposals/review/result.js";
import { listPulls } from "../pulls/pulls.js";
import { editorPath } from "../resolve/editor/subject.js";
import { summarize, summaryOf } from "../tasks/summary.js";
import { choicesOf } from "./choices.js";

const recentCards = 20;

async function checkpointOf(ctx: Context<"repo" | "settings" | "caller">, card: CardSummary): Promise<Checkpoint> {
  const { store } = ctx.repo;
  const stored = (await store.get("cards", card.id)) as Card;
  const { question, resolution } = stored;
  const holders = (question.kind === "escalation" ? question.blockers.slice(0, 5) : []).map(async ({ task, path }) => ({
    task: await summaryOf(store, task),
    path,
  }));
  const asked = resolution?.block?.reason === "question" ? resolution.block.note : undefined;
  return {
    card,
    task: card.task === undefined ? undefined : await summaryOf(store, card.task),
    holders: await Promise.all(holders),
    question: question.kind === "question" ? question.text : asked,
    editor: question.kind === "merge-conflict" ? editorPath(question.subject) : undefined,
    commit: commitToRead(stored),
    proposal: isAboutProposal(question) ? (await store.task(stored.task)).proposal?.commit : undefined,
    choices: (await choicesOf(ctx, stored)).map(({ patterns: _, ...choice }) => choice),
  };
}

/** Returns everything that waits for a person, and the conflicts that are assigned to the resolver. */
export async function inbox(ctx: Context<"repo" | "settings" | "caller" | "output">): Promise<Inbox> {
  const { store } = ctx.repo;
  const reviews = (await store.openTasks())
    .filter(awaitsReview)
    .sort((a, b) => a.updatedAt - b.updatedAt)
    .map(async (task) => ({
      task: await summarize(store, task),
      proposal: task.proposal.commit,
      result: await reviewResultOf(ctx, task),
    }));
  const closings = await store.events({ type: "card.closed", last: recentCards });
  const closed = await Promise.all(closings.reverse().map(({ subject }) => store.get("cards", subject)));
  return {
    outcome: "ok",
    message: "",
    checkpoints: await Promise.all((await listCards(ctx, {})).cards.map((card) => checkpointOf(ctx, card))),
    reviews: await Promise.all(reviews),
    closed: await Promise.all(closed.filter(isConflictCard).map((card) => summarizeCard(ctx, card))),
  };
}

/** A repository without a forge has no pull requests, which is not an error. */
export function pullsIfAny(ctx: Context<"repo" | "settings" | "signal">): Promise<Pulls> {
  return listPulls(ctx).catch((error) => {
    if (!hasCode(error, "no-forge", "no-token")) throw error;
    return { outcome: "ok", message: error.message, hints: error.hints, pulls: [] };
  });
}
