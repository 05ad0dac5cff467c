import { UserError } from "../../base/errors.js";
import type { Context } from "../../context/context.js";
import type { Action } from "../../model/board.js";
import { isAboutProposal } from "../../model/cards/card.js";
import type { Outcome } from "../../model/outcome.js";
import { resumeAnywhere as resume } from "../background/resume.js";
import { actionsOf, closeCard } from "../cards/cards.js";
import { narrow } from "../claims/narrow.js";
import { allow, trim } from "../proposals/answer.js";
import { land } from "../proposals/land.js";
import { clearCard } from "../pulls/pulls.js";
import { acceptCard, landResolved, retryCard } from "../resolve/resolve.js";
import { workCard } from "../resolve/work-card.js";
import { release } from "../run/stop.js";
import { findCard, findTask, requirePerson } from "../tasks/find.js";
import { changedSinceRead } from "../tasks/shown.js";
import { choicesOf } from "./choices.js";
import { waitInLine } from "./steps.js";

interface Chosen {
  card: string;
  task: string;
  head: string | undefined;
  /** The proposal that the card is about. */
  seen: string | undefined;
  text: string | undefined;
  patterns: string[];
}

const actions: Record<Action, (ctx: Context, chosen: Chosen) => Promise<Outcome>> = {
  allow: (ctx, { task, seen }) => allow(ctx, { task, seen }),
  trim: (ctx, { task, seen }) => trim(ctx, { task, seen }),
  release: (ctx, { task }) => release(ctx, { task }),
  narrow: (ctx, { task, patterns }) => narrow(ctx, { task, patterns }),
  resume: async (ctx, { task, text }) => {
    const { background, agent } = await ctx.repo.store.task(task);
    return resume(ctx, { task, message: text, detach: Boolean(background && agent) });
  },
  wait: (ctx, { task }) => waitInLine(ctx, task),
  land: (ctx, { task, seen }) => land(ctx, { tasks: [task], seen }),
  retry: (ctx, { card, text }) => retryCard(ctx, { card, hint: text }),
  accept: (ctx, { card, head }) => acceptCard(ctx, { card, head }),
  close: (ctx, { card }) => closeCard(ctx, { card }),
  clear: (ctx, { card, head }) => clearCard(ctx, { card, commit: head }),
};

/** Answers a card. Only an answer that the card offers now is accepted, so an outdated page cannot decide anything. */
export async function answerCard(
  ctx: Context,
  request: { card: string; action: Action; task?: string; head?: string; text?: string },
): Promise<Outcome> {
  requirePerson(ctx.caller, "answer a card");
  const card = await findCard(ctx.repo, request.card);
  const matching = (await choicesOf(ctx, card)).filter(
    ({ action, task }) => action === request.action && (request.task === undefined || task === request.task),
  );
  const [choice, other] = matching;
  const hints = [`See it with: ambit cards show ${card.id}`];
  if (!choice) {
    const fact = card.answer === undefined ? `does not offer "${request.action}" now` : `is closed: ${card.answer}`;
    throw new UserError("not-offered", `${card.id} ${fact}.`, hints);
  }
  if (request.head === undefined && choice.head !== undefined)
    throw new UserError("usage", `Name the commit to ${request.action}, as "head".`, hints);
  if (request.head !== undefined && request.head !== choice.head)
    throw new UserError("head_moved", `${card.id} is now about another commit. Read that one first.`, hints);
  if (other) throw new UserError("usage", `Name the task to ${request.action}.`, hints);
  if (choice.text === "required" && !request.text) throw new UserError("usage", `${card.id} needs an answer.`, hints);
  const { task = card.task, head, patterns = [] } = choice;
  // A new proposal gets a new card, so the card names the version for as long as it holds the task.
  const held = isAboutProposal(card.question) ? await ctx.repo.store.task(card.task) : undefined;
  if (held && held.heldBy !== card.id) throw changedSinceRead(held.id);
  return actions[choice.action](ctx, {
    card: card.id,
    task,
    head,
    seen: held?.proposal?.commit,
    text: request.text,
    patterns,
  });
}

/** Has the resolver work on a card of the backlog now, in this process. */
export async function workNow(ctx: Context, request: { card: string }): Promise<Outcome> {
  requirePerson(ctx.caller, "start the resolver");
  const card = await findCard(ctx.repo, request.card);
  if (!(await actionsOf(ctx, card)).some(({ kind }) => kind === "resolve"))
    throw new UserError("not-offered", `${card.id} is not in the backlog.`, [
      `See it with: ambit cards show ${card.id}`,
    ]);
  return landResolved(ctx, await workCard(ctx, card.id));
}

/** Lands the proposal that a person has reviewed. Refuses if the task has a newer proposal. */
export async function landReviewed(ctx: Context, request: { task: string; proposal: string }): Promise<Outcome> {
  const { id, proposal } = await findTask(ctx, request.task);
  if (proposal?.commit === request.proposal) return land(ctx, { tasks: [id], seen: proposal.commit });
  throw changedSinceRead(id);
}
