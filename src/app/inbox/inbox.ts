import pMap from "p-map";
import { hasCode } from "../../base/errors.js";
import { atOneMoment } from "../../base/processes.js";
import type { Context } from "../../context/context.js";
import { outputTo } from "../../context/output.js";
import type { Checkpoint, Inbox, Pulls, Standing } from "../../model/board.js";
import { type Card, commitToRead, isAboutProposal, isConflictCard } from "../../model/cards/card.js";
import type { CardSummary } from "../../model/outcome.js";
import type { Task } from "../../model/task.js";
import { awaitsReview } from "../../model/task-parts/review-check.js";
import { cardInDetail, listCards, pathInTheWay, summarizeCard } from "../cards/cards.js";
import { reviewResultOf } from "../proposals/review/result.js";
import { closeEndedPulls, listPulls } from "../pulls/pulls.js";
import { withActivity } from "../queries/now/activity.js";
import { needsOf } from "../queries/now/needs.js";
import { sceneOf, surroundingsOf } from "../queries/now/scene.js";
import { editorPath } from "../resolve/editor/subject.js";
import { summarize, summaryOf } from "../tasks/summary.js";
import { choicesOf } from "./choices.js";
import { isStalled, standingOf, tasksWithConflictCard } from "./standing.js";

const recentCards = 20;

async function checkpointOf(ctx: Context<"repo" | "settings" | "caller">, card: CardSummary): Promise<Checkpoint> {
  const { store } = ctx.repo;
  const stored = (await store.get("cards", card.id)) as Card;
  const { question, resolution } = stored;
  const holders: Checkpoint["holders"] = [];
  for (const { task: id } of question.kind === "escalation" ? question.blockers.slice(0, 5) : []) {
    const holder = await store.task(id);
    const path = pathInTheWay(ctx, holder, await store.task(stored.task));
    if (path) holders.push({ task: await summarize(store, holder), path });
  }
  const asked = resolution?.block?.reason === "question" ? resolution.block.note : undefined;
  return {
    card: isConflictCard(stored) ? await cardInDetail(ctx, stored) : card,
    task: card.task === undefined ? undefined : await summaryOf(store, card.task),
    holders,
    undeclared: question.kind === "scope-violation" ? question.undeclared : undefined,
    question: question.kind === "question" ? question.text : asked,
    editor: question.kind === "merge-conflict" ? editorPath(question.subject) : undefined,
    commit: commitToRead(stored),
    proposal: isAboutProposal(question) ? (await store.task(stored.task)).proposal?.commit : undefined,
    choices: (await choicesOf(ctx, stored)).map(({ patterns: _, ...choice }) => choice),
  };
}

async function stalledAmong(ctx: Context<"repo" | "settings" | "caller">, open: Task[]): Promise<Standing[]> {
  const around = await surroundingsOf(ctx.repo, open);
  const withCard = await tasksWithConflictCard(ctx);
  const stalled = atOneMoment(() => open.filter((task) => isStalled(task, { needs: needsOf(task, around) }, withCard)));
  const scene = await sceneOf(ctx, open, stalled);
  const standing = async (task: Task) =>
    standingOf(ctx, task, withActivity(ctx.repo, await summarize(ctx.repo.store, task), task, scene), withCard);
  return (await pMap(stalled, standing, { concurrency: 4 })).filter(({ stall }) => stall);
}

/** Returns everything that waits for a person, and the conflicts that are assigned to the resolver. */
export async function inbox(ctx: Context<"repo" | "settings" | "caller" | "output">): Promise<Inbox> {
  const { store } = ctx.repo;
  const open = (await store.openTasks()).sort((a, b) => a.updatedAt - b.updatedAt);
  const reviews = open.filter(awaitsReview).map(async (task) => ({
    task: await summarize(store, task),
    proposal: task.proposal.commit,
    result: await reviewResultOf(ctx, task),
  }));
  const closings = await store.events({ type: "card.closed", last: recentCards });
  const closed = await Promise.all(closings.reverse().map(({ subject }) => store.get("cards", subject)));
  // The page says itself that no worker runs, beside the card.
  const { cards, workers } = await listCards({ ...ctx, output: outputTo(new Set()) }, {});
  return {
    outcome: "ok",
    message: "",
    workers,
    stalled: await stalledAmong(ctx, open),
    checkpoints: await Promise.all(cards.map((card) => checkpointOf(ctx, card))),
    reviews: await Promise.all(reviews),
    closed: await Promise.all(closed.filter(isConflictCard).map((card) => summarizeCard(ctx, card))),
  };
}

/** Also closes the cards of pull requests that have ended. A repository without a forge has none, which is no error. */
export async function pullsIfAny(ctx: Context<"repo" | "settings" | "output" | "signal">): Promise<Pulls> {
  try {
    const found = await listPulls(ctx);
    await closeEndedPulls(ctx, new Set(found.pulls.map(({ number }) => number)));
    return found;
  } catch (error) {
    if (!hasCode(error, "no-forge", "no-token")) throw error;
    return { outcome: "ok", message: error.message, hints: error.hints, pulls: [] };
  }
}
