import { isDeadOnThisMachine } from "../../../base/processes.js";
import { blockingPath, writes } from "../../../model/grants.js";
import { nextStep } from "../../../model/phases.js";
import { isAtWork, parentIds } from "../../../model/stack/facts.js";
import { hasEnded, type Task } from "../../../model/task.js";
import type { PathRules } from "../../../scope/region.js";
import type { Reader } from "../../../store/reader.js";
import { isDueInBackground } from "../supervision/supervise.js";

/** An attempt whose worker has died stays open, but its result is never used. */
async function hasResolver(reader: Reader, { id, phase }: Task): Promise<boolean> {
  for (const { id: card, resolution } of phase === "reconciling" ? await reader.openCards(id) : []) {
    const worker = resolution?.running && resolution.worker;
    if (worker && !isDeadOnThisMachine(worker.process) && (await reader.isLeased(card))) return true;
  }
  return false;
}

function isAboutToWork(task: Task): boolean {
  const isDriven = task.supervisor !== undefined || isDueInBackground(task);
  return (
    isDriven && task.claim === "live" && !task.pausedUntil && ["follow", "repair", "turn"].includes(nextStep(task))
  );
}

/** The tasks that hold paths together with this one, and write what it writes. */
async function sharersOf(reader: Reader, task: Task, rules: PathRules): Promise<Task[]> {
  const others = await Promise.all((task.sharesWith ?? []).map((id) => reader.task(id)));
  // A reader is not kept from starting beside a writer, but the writer is kept from starting beside the reader.
  return others.filter(
    (other) =>
      other.target === task.target &&
      !hasEnded(other) &&
      blockingPath(other.scope, writes(task.scope), rules) !== undefined,
  );
}

/** The tasks whose agent or resolver is at work on the paths that they hold together with this one. */
export async function sharersAtWork(reader: Reader, task: Task, rules: PathRules): Promise<Task[]> {
  const found: Task[] = [];
  for (const other of await sharersOf(reader, task, rules))
    if (isAtWork(other) || (await hasResolver(reader, other))) found.push(other);
  return found;
}

/**
 * The tasks that a turn of this one must wait for: those at work on its paths, and parents that are about to be. A parent
 * never waits for a child that has not begun its turn, so these waits form no cycle.
 */
export async function tasksInTheWay(reader: Reader, task: Task, rules: PathRules): Promise<string[]> {
  const found: string[] = [];
  for (const other of await sharersOf(reader, task, rules)) {
    const isFirst = parentIds(task).includes(other.id) && isAboutToWork(other);
    if (isFirst || isAtWork(other) || (await hasResolver(reader, other))) found.push(other.id);
  }
  return found;
}
