import { blockingPath, writes } from "../../../model/grants.js";
import { nextStep } from "../../../model/phases.js";
import { isAtWork, parentIds } from "../../../model/stack/facts.js";
import type { Task } from "../../../model/task.js";
import type { PathRules } from "../../../scope/region.js";
import type { Reader } from "../../../store/reader.js";
import { isDueInBackground } from "../supervision/supervise.js";

async function hasResolver(reader: Reader, { id, phase }: Task): Promise<boolean> {
  return phase === "reconciling" && (await reader.openCards(id)).some(({ resolution }) => resolution?.running);
}

function isAboutToWork(task: Task): boolean {
  const isDriven = task.supervisor !== undefined || isDueInBackground(task);
  return (
    isDriven && task.claim === "live" && !task.pausedUntil && ["follow", "repair", "turn"].includes(nextStep(task))
  );
}

/**
 * The tasks that a turn of this one must wait for: those at work on its paths, and parents that are about to be. A parent
 * never waits for a child that has not begun its turn, so these waits form no cycle.
 */
export async function tasksInTheWay(reader: Reader, task: Task, rules: PathRules): Promise<string[]> {
  const found: string[] = [];
  for (const id of task.sharesWith ?? []) {
    const other = await reader.task(id);
    const isFirst = parentIds(task).includes(id) && isAboutToWork(other);
    if (other.target !== task.target || !(isFirst || isAtWork(other) || (await hasResolver(reader, other)))) continue;
    // A reader is not kept from starting beside a writer, but the writer is kept from starting beside the reader.
    if (blockingPath(other.scope, writes(task.scope), rules) !== undefined) found.push(id);
  }
  return found;
}
