import { isDeepStrictEqual } from "node:util";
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
import type { Concern } from "../model/concerns.js";
import { pendingHandOvers, type Task } from "../model/task.js";
import type { Transaction } from "./transaction.js";

// A task is held exactly while a checkpoint blocks it, so this module always changes both together.

export async function fileCard(tx: Transaction, task: string, question: Question): Promise<string> {
  const card = await tx.freshId("cards");
  await tx.append(card, "card.filed", { task, question });
  if (blocks(question))
    await tx.append(task, "task.held", {
      card,
      question: question.kind === "question" ? question.text : undefined,
      concerns: question.kind === "concern" ? question.concerns : undefined,
    });
  return card;
}

/** The concerns that no person has accepted for the proposal that the task has now. */
export function openConcerns({ accepted, proposal }: Task, concerns: Concern[]): Concern[] {
  const known = accepted && accepted.tree === proposal?.tree ? accepted.concerns : [];
  return concerns.filter((concern) => !known.some((it) => isDeepStrictEqual(it, concern)));
}

/**
 * Holds a proposed or queued task for a person, unless one has accepted these concerns for this very proposal. Returns
 * whether it was held. A person's `ambit land` is the answer.
 */
export async function holdForPerson(tx: Transaction, id: string, concerns: Concern[]): Promise<boolean> {
  if (concerns.length === 0) return false;
  const task = await tx.task(id);
  const open = openConcerns(task, concerns);
  if (open.length === 0) return false;
  if (task.phase === "landing") await tx.append(id, "task.returned", { kind: "withdrawn" });
  await fileCard(tx, id, { kind: "concern", concerns: open });
  return true;
}

/** Records that a person lets the proposal land in spite of the concerns that hold it. */
export async function acceptConcerns(tx: Transaction, task: Task): Promise<void> {
  const { id, proposal, accepted, concerns } = task;
  if (!proposal || !concerns) return;
  const earlier = accepted?.tree === proposal.tree ? accepted.concerns : [];
  await tx.append(id, "proposal.cleared", { tree: proposal.tree, concerns: [...earlier, ...concerns] });
  await unhold(tx, task, "a person let it land");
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
