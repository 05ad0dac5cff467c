import { UserError } from "../../base/errors.js";
import type { Project } from "../../context/project.js";
import type { Action } from "../../model/board.js";
import type { Outcome } from "../../model/outcome.js";
import { closeCard } from "../cards/cards.js";
import { narrow } from "../claims/narrow.js";
import { allow, trim } from "../proposals/answer.js";
import { land } from "../proposals/land.js";
import { clearCard } from "../pulls/pulls.js";
import { acceptCard, retryCard } from "../resolve/resolve.js";
import { resume } from "../run/resume.js";
import { release } from "../run/stop.js";
import { findCard, findTask, requirePerson } from "../tasks/find.js";
import { choicesOf } from "./choices.js";

interface Chosen {
  card: string;
  task: string;
  head: string | undefined;
  text: string | undefined;
  patterns: string[];
}

const actions: Record<Action, (project: Project, chosen: Chosen) => Promise<Outcome>> = {
  allow: (project, { task }) => allow(project, { task }),
  trim: (project, { task }) => trim(project, { task }),
  release: (project, { task }) => release(project, { task }),
  narrow: (project, { task, patterns }) => narrow(project, { task, patterns }),
  resume: (project, { task, text }) => resume(project, { task, message: text }),
  wait: (project, { task }) => resume(project, { task, wait: true }),
  land: (project, { task }) => land(project, { tasks: [task] }),
  retry: (project, { card, text }) => retryCard(project, { card, hint: text }),
  accept: (project, { card, head }) => acceptCard(project, { card, head }),
  close: (project, { card }) => closeCard(project, { card }),
  clear: (project, { card, head }) => clearCard(project, { card, commit: head }),
};

/** Answers a card. Only an answer that the card offers now is accepted, so an outdated page cannot decide anything. */
export async function answerCard(
  project: Project,
  request: { card: string; action: Action; task?: string; head?: string; text?: string },
): Promise<Outcome> {
  requirePerson(project, "answer a card");
  const card = await findCard(project, request.card);
  const matching = (await choicesOf(project, card)).filter(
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
  return actions[choice.action](project, { card: card.id, task, head, text: request.text, patterns });
}

/** Lands the proposal that a person has reviewed. Refuses if the task has a newer proposal. */
export async function landReviewed(project: Project, request: { task: string; proposal: string }): Promise<Outcome> {
  const { id, proposal } = await findTask(project, request.task);
  if (proposal?.commit === request.proposal) return land(project, { tasks: [id] });
  throw new UserError("head_moved", `${id} has changed since it was shown, and needs review again.`, [
    `See it with: ambit diff ${id}`,
  ]);
}
