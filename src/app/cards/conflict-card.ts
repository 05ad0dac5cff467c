import type { Project } from "../../context/project.js";
import type { ConflictCard } from "../../model/card.js";
import { quoted } from "../../model/describe.js";
import type { CardSummary, Option } from "../../model/outcome.js";
import type { Subject } from "../../model/resolution.js";
import { ledgerNote, mostAttempts } from "../../model/resolution.js";
import type { Task } from "../../model/task.js";
import { unblockTask } from "../../store/cards.js";
import type { Transaction } from "../../store/transaction.js";
import { onTask, option } from "../tasks/options.js";
import { isBeingWorked } from "./lease.js";

/** Returns a card to the backlog. A merge that has passed and only could not be pushed is kept; else a new round begins. */
export async function reopenCard(tx: Transaction, card: ConflictCard, hint?: string): Promise<void> {
  const { block, resolved } = card.resolution;
  if (block?.reason === "cannot-push" && resolved && !hint) return tx.append(card.id, "card.cleared", {});
  await tx.append(card.id, "card.retried", {
    hint: hint && block?.reason === "question" ? `${block.note} The answer: ${hint}` : hint,
  });
  await unblockTask(tx, card);
}

function resolveWords(subject: Subject): string[] {
  if (subject.kind === "pull") return ["resolve", "--pr", String(subject.number)];
  return subject.kind === "task"
    ? ["resolve", subject.task]
    : ["resolve", "--branch", subject.branch, "--base", subject.base];
}

function titleOf(subject: Subject, task: Task | undefined): string {
  if (subject.kind === "pull") return `#${subject.number}, ${quoted(subject.title)}, conflicts with ${subject.base}`;
  return subject.kind === "branch"
    ? `${subject.branch} conflicts with ${subject.base}`
    : `${task?.id}, ${quoted(task?.intent ?? "")}, conflicts with ${task?.target}`;
}

function actionsOf({ id, question: { subject }, resolution: { block } }: ConflictCard): Option[] {
  const close = option("close", ["cards", "close", id], "Or close it, and resolve the conflict by hand");
  if (!block) return [option("resolve", resolveWords(subject), "Work it now"), close];
  if (block.reason === "fork_code") {
    const look = { name: "look", command: `git diff HEAD...${block.head}`, description: "Read the fork's code" };
    return [
      look,
      option("clear", ["cards", "clear", id, (block.head ?? "").slice(0, 16)], "Let that commit be run here"),
      close,
    ];
  }
  const retry = option(
    "retry",
    ["cards", "retry", id, ...(block.reason === "question" ? ["ANSWER"] : [])],
    block.reason === "cannot-push"
      ? "Try again, once the push is allowed"
      : `${block.reason === "question" ? "Answer it, and begin" : "Begin"} a new round`,
  );
  if (block.reason !== "not-checked")
    return [
      retry,
      close,
      ...(subject.kind === "task"
        ? [onTask("release", subject.task, "Or give the task up; its work stays saved")]
        : []),
    ];
  const look = { name: "look", command: `git show refs/ambit/${id}/resolved`, description: "See the merge" };
  return [look, option("accept", ["cards", "accept", id], "Take it unchecked"), retry, close];
}

export async function summarizeConflict(project: Project, card: ConflictCard): Promise<CardSummary> {
  const { id, answer, question, resolution } = card;
  const { subject } = question;
  const { attempts, earlier, block, resolved, edited, pause } = resolution;
  const task = subject.kind === "task" ? await project.store.task(subject.task) : undefined;
  const isWorked = answer === undefined && (await isBeingWorked(project.store, card));
  const number = Math.min(mostAttempts, attempts.length + (block && attempts.length > 0 ? 0 : 1));
  return {
    id,
    kind: question.kind,
    task: task?.id,
    pull: subject.kind === "pull" ? { number: subject.number, url: subject.url } : undefined,
    title: titleOf(subject, task),
    labels: ["merge-conflict", ...(block ? [`checkpoint:${block.reason}`] : [])],
    assignee: "ambit:conflict-resolver",
    state: answer !== undefined ? "closed" : block ? "blocked" : isWorked ? "working" : "backlog",
    progress: edited
      ? "Resolved by hand"
      : resolved
        ? `Resolved on attempt ${resolved.number}`
        : `Attempt ${number} of ${mostAttempts}`,
    attempts: attempts.map(({ fingerprint: _, output: __, tree: ___, ...attempt }) => attempt),
    resolution: edited ?? resolved?.commit,
    notes: [
      ...[...earlier, ...attempts].map(ledgerNote),
      ...(resolved?.remarks ?? []),
      ...(block ? [block.note] : pause && answer === undefined ? [`Put off: ${pause.why}`] : []),
      ...(answer === undefined || answer === "resolved" ? [] : [`Closed: ${answer}`]),
    ],
    actions: answer === undefined ? actionsOf(card) : [],
  };
}
