import type { Notice } from "../model/outcome.js";
import { hasEnded, ungiven } from "../model/task.js";
import { markGiven } from "../store/cards.js";
import type { Project } from "../workspace/project.js";
import { ownTaskId } from "./find.js";

/**
 * What a task's holder has not been told yet. A handed-over intent counts as given only to a self-started agent
 * that is at work in its workspace. Ambit's own agents get theirs in a turn.
 */
export async function takeNotices(project: Project, id: string, isAtWork: boolean): Promise<Notice[]> {
  const found = await project.store.get("tasks", id);
  if (!found || (found.asks.every(({ told }) => told) && ungiven(found).length === 0)) return [];
  return project.transact(async (tx) => {
    const task = await tx.task(id);
    const asks = task.asks.filter(({ told }) => !told);
    const handOvers = hasEnded(task) ? [] : ungiven(task);
    if (asks.length > 0) await tx.append(id, "asks.told", {});
    if (isAtWork && !task.agent && ownTaskId(project) === id)
      await markGiven(
        tx,
        id,
        handOvers.map((handOver) => handOver.id),
      );
    return [
      ...asks.map(({ from, intent, path }): Notice => ({ kind: "asked", from, intent, path })),
      ...handOvers.map(({ from, intent }): Notice => ({ kind: "handed-over", from, intent })),
    ];
  });
}
