import { split } from "shlex";
import { hasCode } from "../../base/errors.js";
import type { Project } from "../../context/project.js";
import type { Action, Checkpoint, Choice, Inbox, Pulls } from "../../model/board.js";
import { type Card, isConflictCard } from "../../model/card.js";
import type { CardSummary, Option } from "../../model/outcome.js";
import type { Task } from "../../model/task.js";
import { listCards, summarizeCard } from "../cards/cards.js";
import { listPulls } from "../pulls/pulls.js";
import { editorPath } from "../resolve/editor/subject.js";
import { summarize, summaryOf } from "../tasks/summary.js";
import { commitToRead } from "./changes.js";

const recentCards = 20;
const onTask: string[] = ["allow", "trim", "release", "narrow", "resume", "land"] satisfies Action[];
const onCard: string[] = ["retry", "accept", "close", "clear"] satisfies Action[];
const onCommit: string[] = ["accept", "clear"] satisfies Action[];

export function awaitsReview({ phase, land, verdict }: Task): boolean {
  return phase === "proposed" && land === "review" && !verdict;
}

/** The commands that a card offers are the one list of its answers. Those that only look stay commands. */
export function choicesOf(card: Card, { name, command, description }: Option): Choice[] {
  const words = split(command);
  const action = name as Action;
  const text = words.at(-1) === "ANSWER" ? "required" : name === "retry" ? "optional" : undefined;
  if (onCard.includes(name))
    return [{ action, description, text, head: onCommit.includes(name) ? commitToRead(card) : undefined }];
  if (!onTask.includes(name)) return [];
  const task = words[2];
  const wait: Choice = { action: "wait", task, description: `Let ${task} start by itself when the paths are free` };
  return [
    { action, task, description, text },
    ...(card.question.kind === "escalation" && name === "resume" ? [wait] : []),
  ];
}

async function checkpointOf(project: Project, card: CardSummary): Promise<Checkpoint> {
  const { store } = project;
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
    choices: card.actions.flatMap((action) => choicesOf(stored, action)),
  };
}

/** All that waits for a person, and the conflicts that the resolver has. */
export async function inbox(project: Project): Promise<Inbox> {
  const { store } = project;
  const reviews = (await store.openTasks())
    .filter(awaitsReview)
    .sort((a, b) => a.updatedAt - b.updatedAt)
    .map(async (task) => ({ task: await summarize(store, task), proposal: task.proposal?.commit as string }));
  const closings = await store.events({ type: "card.closed", last: recentCards });
  const closed = await Promise.all(closings.reverse().map(({ subject }) => store.get("cards", subject)));
  return {
    outcome: "ok",
    message: "",
    checkpoints: await Promise.all((await listCards(project, {})).cards.map((card) => checkpointOf(project, card))),
    reviews: await Promise.all(reviews),
    closed: await Promise.all(closed.filter(isConflictCard).map((card) => summarizeCard(project, card))),
  };
}

/** A repository with no forge has no pull requests, which is no fault. */
export function pullsIfAny(project: Project): Promise<Pulls> {
  return listPulls(project).catch((error) => {
    if (!hasCode(error, "no-forge", "no-token")) throw error;
    return { outcome: "ok", message: error.message, hints: error.hints, pulls: [] };
  });
}
