import { rmSync } from "node:fs";
import { join } from "node:path";
import { removeOldSessions } from "../../agents/sessions.js";
import { listFolder, statOf } from "../../base/files.js";
import { count } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { listSlots, type Slot, slotAt } from "../../context/slots.js";
import { unfinishedOperation } from "../../git/repository.js";
import { archiveEndedProposals } from "../../landing/proposals.js";
import type { Collection } from "../../model/outcome.js";
import { hasEnded, type Task } from "../../model/task.js";
import { endWatch } from "../../workspace/outside.js";
import { freeWorkspace, hasNoProcess } from "../../workspace/pool.js";
import { lockSlot, removeIncompleteSlots, removeSlot } from "../../workspace/worktree.js";

const maxCheckLogAgeMs = 14 * 86_400_000;

/** A lapsed task's workspace can be restored from its saved work, but an unfinished conflict or merge cannot. */
function canRemoveWorkspace(task: Task, slot: Slot): boolean {
  const isRestorable = task.claim === "lapsed" && !task.reconciliation && !unfinishedOperation(slot.gitDir);
  return hasNoProcess(task) && (hasEnded(task) || isRestorable);
}

/** Removes a worktree, or returns the reason why it is kept. */
async function removeIfIdle(ctx: Context<"repo" | "output">, listed: Slot): Promise<string | undefined> {
  const unlock = lockSlot(ctx.repo, listed.path);
  if (!unlock) return "in use";
  try {
    const slot = slotAt(listed);
    if (!slot) return undefined;
    const task = slot.task ? await ctx.repo.store.get("tasks", slot.task) : undefined;
    if (slot.kind === "work") {
      if (!task) return "its task is not in the journal";
      if (!canRemoveWorkspace(task, slot)) return `${task.id} is ${task.phase}`;
      const vacated = await freeWorkspace(ctx, slot, (now) => canRemoveWorkspace(now, slot));
      if (vacated.kind === "kept") return vacated.why;
      if (hasEnded(task)) endWatch(ctx.repo, task.id);
    }
    await removeSlot(ctx.repo, slot);
    return undefined;
  } finally {
    unlock();
  }
}

/** Removes Ambit's idle worktrees after saving their contents. The clone's refs and the journal are kept. */
export async function gc(ctx: Context<"repo" | "settings" | "output" | "signal">): Promise<Collection> {
  const result: Pick<Collection, "removed" | "kept"> = { removed: await removeIncompleteSlots(ctx.repo), kept: [] };
  for (const slot of listSlots(ctx.repo.location.commonDir)) {
    ctx.signal.throwIfAborted();
    const why = await removeIfIdle(ctx, slot);
    if (why) result.kept.push({ path: slot.path, why });
    else result.removed.push(slot.path);
  }
  removeOldSessions(ctx.repo.stateDir);
  const logs = join(ctx.repo.stateDir, "checks");
  for (const log of listFolder(logs).map((name) => join(logs, name))) {
    if ((statOf(log)?.mtimeMs ?? Infinity) < Date.now() - maxCheckLogAgeMs) rmSync(log);
  }
  const withdrawn = await archiveEndedProposals(ctx);
  const kept = result.kept.map(({ path, why }) => `Kept ${path}: ${why}.`);
  return {
    outcome: "ok",
    ...result,
    message: [
      `Removed ${count(result.removed.length, "worktree")}. All work is saved under refs/ambit/.`,
      ...(withdrawn > 0 ? [`Removed ${count(withdrawn, "old proposal")} from the remote.`] : []),
      ...kept,
    ].join("\n"),
  };
}
