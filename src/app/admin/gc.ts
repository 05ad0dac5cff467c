import { rmSync } from "node:fs";
import { join } from "node:path";
import { forgetOldSessions } from "../../agents/sessions.js";
import { namesIn, statOf } from "../../base/files.js";
import { count } from "../../base/words.js";
import type { Project } from "../../context/project.js";
import { listSlots, type Slot, slotAt } from "../../context/slots.js";
import { unfinishedOperation } from "../../git/repository.js";
import { withdrawEnded } from "../../landing/proposals.js";
import type { Collection } from "../../model/outcome.js";
import { hasEnded, type Task } from "../../model/task.js";
import { endWatch } from "../../workspace/outside.js";
import { isUntended, vacate } from "../../workspace/pool.js";
import { lockSlot, removeSlot, removeUnborn } from "../../workspace/worktree.js";

const checkLogMs = 14 * 86_400_000;

/** A lapsed task gets its workspace back from its saved work, but not a conflict or a merge that is half done. */
function canSpare(task: Task, slot: Slot): boolean {
  const isRestorable = task.claim === "lapsed" && !task.reconciliation && !unfinishedOperation(slot.gitDir);
  return isUntended(task) && (hasEnded(task) || isRestorable);
}

/** Gives why a worktree stays, if it does. */
async function collect(project: Project, listed: Slot): Promise<string | undefined> {
  const unlock = lockSlot(project, listed.path);
  if (!unlock) return "in use";
  try {
    const slot = slotAt(listed);
    if (!slot) return undefined;
    const task = slot.task ? await project.store.get("tasks", slot.task) : undefined;
    if (slot.kind === "work") {
      if (!task) return "its task is not in the journal";
      if (!canSpare(task, slot)) return `${task.id} is ${task.phase}`;
      const vacancy = await vacate(project, slot, (now) => canSpare(now, slot));
      if (vacancy.kind === "kept") return vacancy.why;
      if (hasEnded(task)) endWatch(project, task.id);
    }
    await removeSlot(project, slot);
    return undefined;
  } finally {
    unlock();
  }
}

/** Removes Ambit's idle worktrees, each after saving what it holds. The clone's refs and the journal all stay. */
export async function gc(project: Project): Promise<Collection> {
  const result: Pick<Collection, "removed" | "kept"> = { removed: await removeUnborn(project), kept: [] };
  for (const slot of listSlots(project.location.commonDir)) {
    project.signal.throwIfAborted();
    const why = await collect(project, slot);
    if (why) result.kept.push({ path: slot.path, why });
    else result.removed.push(slot.path);
  }
  forgetOldSessions(project.stateDir);
  const logs = join(project.stateDir, "checks");
  for (const log of namesIn(logs).map((name) => join(logs, name))) {
    if ((statOf(log)?.mtimeMs ?? Infinity) < Date.now() - checkLogMs) rmSync(log);
  }
  const withdrawn = await withdrawEnded(project);
  const kept = result.kept.map(({ path, why }) => `Kept ${path}: ${why}.`);
  return {
    outcome: "ok",
    ...result,
    message: [
      `Removed ${count(result.removed.length, "worktree")}. All work is saved under refs/ambit/.`,
      ...(withdrawn > 0 ? [`Took ${count(withdrawn, "old proposal")} off the remote.`] : []),
      ...kept,
    ].join("\n"),
  };
}
