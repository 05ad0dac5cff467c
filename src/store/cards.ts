import {
  blocks,
  type Card,
  type ConflictCard,
  closedBecause,
  closings,
  isConflictCard,
  type Question,
} from "../model/cards/card.js";
import type { Resolved } from "../model/cards/resolution.js";
import { type Block, type Subject, subjectKey } from "../model/cards/resolution.js";
import { pendingHandOvers, type Task } from "../model/task.js";
import type { Transaction } from "./transaction.js";

// A task is held exactly while a checkpoint blocks it, so this module always changes both together.

export async function fileCard(tx: Transaction, task: string, question: Question): Promise<string> {
  const card = await tx.freshId("cards");
  await tx.append(card, "card.filed", { task, question });
  if (blocks(question))
    await tx.append(task, "task.held", { card, question: question.kind === "question" ? question.text : undefined });
  return card;
}

/** Closes the checkpoint that holds a task, if one does. */
export async function unhold(tx: Transaction, task: Task, answer: string): Promise<void> {
  if (!task.heldBy) return;
  await tx.append(task.heldBy, "card.closed", closedBecause(answer));
  await tx.append(task.id, "task.unheld", {});
}

async function handOverCards(tx: Transaction, task: string): Promise<Map<string, string>> {
  const cards = await tx.openCards(task);
  return new Map(
    cards.flatMap(({ id, question }) => (question.kind === "hand-over" ? [[question.handOver.id, id]] : [])),
  );
}

/** Called when a claim ends. Files a card for each intent that the agent never received, so that it is not lost. */
export async function fileHandOverCards(tx: Transaction, task: Task): Promise<void> {
  const pending = pendingHandOvers(task);
  if (pending.length === 0) return;
  const filed = await handOverCards(tx, task.id);
  for (const handOver of pending)
    if (!filed.has(handOver.id)) await fileCard(tx, task.id, { kind: "hand-over", handOver });
}

export async function markGiven(tx: Transaction, task: string, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await tx.append(task, "intent.given", { ids });
  for (const [handOver, card] of await handOverCards(tx, task)) {
    if (ids.includes(handOver)) await tx.append(card, "card.closed", closedBecause("the agent was given it"));
  }
}

/** Each subject has at most one open conflict card, so filing again returns that card. */
export async function fileConflict(tx: Transaction, subject: Subject): Promise<string> {
  const key = subjectKey(subject);
  return (await tx.openCards(key)).find(isConflictCard)?.id ?? fileCard(tx, key, { kind: "merge-conflict", subject });
}

/** Closes the conflict cards of a task that no longer conflicts, or will never land. */
export async function closeConflict(tx: Transaction, task: string, answer: string): Promise<void> {
  for (const { id } of (await tx.openCards(task)).filter(isConflictCard))
    await tx.append(id, "card.closed", closedBecause(answer));
}

export async function blockCard(tx: Transaction, { id, task }: ConflictCard, block: Block): Promise<void> {
  await tx.append(id, "card.blocked", block);
  if ((await tx.get("tasks", task))?.phase === "reconciling") await tx.append(task, "task.held", { card: id });
}

export async function unblockTask(tx: Transaction, { id, task }: Card): Promise<void> {
  if ((await tx.get("tasks", task))?.heldBy === id) await tx.append(task, "task.unheld", {});
}

/** Closes a card whose merge has been delivered. */
export async function closeResolved(tx: Transaction, card: string, { number, commit }: Resolved): Promise<void> {
  if (number === 0) await tx.append(card, "card.edited", { commit });
  await tx.append(card, "card.closed", closings.resolved);
}
