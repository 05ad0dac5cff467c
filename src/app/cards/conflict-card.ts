import type { Repo } from "../../context/repo.js";
import { branchRef, keptRef } from "../../forge/remote.js";
import type { CardAction } from "../../model/cards/action.js";
import { type ConflictCard, commitToRead } from "../../model/cards/card.js";
import type { AttemptRecord, Subject } from "../../model/cards/resolution.js";
import { attemptNote, maxAttempts } from "../../model/cards/resolution.js";
import { describeIncoming, incomingOf } from "../../model/describe/conflict.js";
import { quoted } from "../../model/describe/task.js";
import type { CardSummary } from "../../model/outcome.js";
import type { Attempt } from "../../model/schemas/card.js";
import type { Task } from "../../model/task.js";
import { unblockTask } from "../../store/cards.js";
import type { Transaction } from "../../store/transaction.js";
import { optionFor } from "../tasks/options.js";
import { isBeingWorked } from "./lease.js";

/** Returns a card to the backlog. A merge that passed but could not be pushed is kept. Otherwise a new round begins. */
export async function reopenCard(tx: Transaction, card: ConflictCard, hint?: string): Promise<void> {
  const { block, resolved } = card.resolution;
  if (block?.reason === "cannot-push" && resolved && !hint) return tx.append(card.id, "card.cleared", {});
  await tx.append(card.id, "card.retried", {
    hint: hint && block?.reason === "question" ? `${block.note} The answer: ${hint}` : hint,
  });
  await unblockTask(tx, card);
}

function titleOf(subject: Subject, task: Task | undefined): string {
  if (subject.kind === "pull") return `#${subject.number}, ${quoted(subject.title)}, conflicts with ${subject.base}`;
  return subject.kind === "branch"
    ? `${subject.branch} conflicts with ${subject.base}`
    : `${task?.id}, ${quoted(task?.intent ?? "")}, conflicts with ${task && describeIncoming(incomingOf(task))}`;
}

/** The local ref that has a pull request's target as it was last fetched. The user's own branch may be anywhere. */
export function fetchedBase(subject: Subject): string {
  return subject.kind === "pull" ? keptRef(branchRef(subject.base)) : "HEAD";
}

export function conflictActions({ id: card, question: { subject }, resolution }: ConflictCard): CardAction[] {
  const { block, resolved } = resolution;
  const close: CardAction = { kind: "close", card, description: "Or close it, and resolve the conflict by hand" };
  if (!block) return [{ kind: "resolve", subject, description: "Resolve it now" }, close];
  if (block.reason === "fork_code") {
    return [
      { kind: "read-fork", commit: block.head, base: fetchedBase(subject), description: "Read the fork's code" },
      { kind: "clear", card, commit: block.head, description: "Allow that commit to run here" },
      close,
    ];
  }
  const needsAnswer = block.reason === "question";
  const description =
    block.reason === "cannot-push"
      ? "Try again, once the push is allowed"
      : `${needsAnswer ? "Answer it, and begin" : "Begin"} a new round`;
  const retry: CardAction = { kind: "retry", card, needsAnswer, description };
  if (block.reason === "not-checked") {
    return [
      { kind: "read-merge", commit: resolved?.commit, description: "See the merge" },
      { kind: "accept", card, commit: resolved?.commit, description: "Accept it unchecked" },
      retry,
      close,
    ];
  }
  if (subject.kind !== "task") return [retry, close];
  return [
    retry,
    close,
    { kind: "release", task: subject.task, description: "Or release the task; its work stays saved" },
  ];
}

function publicPart({ fingerprint: _, output: __, tree: ___, ...attempt }: AttemptRecord): Attempt {
  return attempt;
}

export async function summarizeConflict(repo: Repo, card: ConflictCard): Promise<CardSummary> {
  const { id, answer, question, resolution } = card;
  const { subject } = question;
  const { attempts, earlier, block, resolved, edited, pause } = resolution;
  const task = subject.kind === "task" ? await repo.store.task(subject.task) : undefined;
  const hasWorker = answer === undefined && (await isBeingWorked(repo.store, card));
  const otherNotes = [
    ...(resolved?.remarks ?? []),
    ...(block ? [block.note] : pause && answer === undefined ? [`Postponed: ${pause.why}`] : []),
    ...(answer === undefined || card.closeReason === "resolved" ? [] : [`Closed: ${answer}`]),
  ];
  const number = Math.min(maxAttempts, attempts.length + (block && attempts.length > 0 ? 0 : 1));
  return {
    id,
    kind: question.kind,
    task: task?.id,
    pull: subject.kind === "pull" ? { number: subject.number, url: subject.url } : undefined,
    version: answer === undefined ? commitToRead(card) : undefined,
    title: titleOf(subject, task),
    labels: ["merge-conflict", ...(block ? [`checkpoint:${block.reason}`] : [])],
    assignee: "ambit:conflict-resolver",
    state: answer !== undefined ? "closed" : block ? "blocked" : hasWorker ? "working" : "backlog",
    progress: edited
      ? "Resolved by hand"
      : resolved
        ? `Resolved on attempt ${resolved.number}`
        : `Attempt ${number} of ${maxAttempts}`,
    attempts: attempts.map(publicPart),
    earlierAttempts: earlier.map(publicPart),
    otherNotes,
    blockNote: block?.note,
    resolution: edited ?? resolved?.commit,
    notes: [...[...earlier, ...attempts].map((attempt) => attemptNote(attempt)), ...otherNotes],
    actions: answer === undefined ? conflictActions(card).map(optionFor) : [],
  };
}
