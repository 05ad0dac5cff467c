import { removeOldSessions } from "../../agents/sessions.js";
import { removeFolder } from "../../base/folders.js";
import { count } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { mendFromJournal } from "../../context/repo.js";
import { listSlots, type Slot, slotAt } from "../../context/slots.js";
import { unfinishedOperation } from "../../git/repository.js";
import { archiveEndedProposals } from "../../landing/proposals.js";
import type { Collection } from "../../model/outcome.js";
import { hasEnded, type Task } from "../../model/task.js";
import { endWatch } from "../../workspace/outside.js";
import { freeWorkspace, hasNoProcess } from "../../workspace/pool.js";
import { listLeftovers, lockSlot, removeIncompleteSlots, removeSlot } from "../../workspace/worktree.js";
import { pruneLogs } from "./prune-logs.js";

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
    if (slot.isDamaged) await mendFromJournal(ctx.repo.store, slot);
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
  // This goes first, because saving work needs room.
  const logs = await pruneLogs(ctx.repo);
  const result: Pick<Collection, "removed" | "kept"> = { removed: await removeIncompleteSlots(ctx.repo), kept: [] };
  for (const slot of listSlots(ctx.repo.location.commonDir)) {
    ctx.signal.throwIfAborted();
    const why = await removeIfIdle(ctx, slot);
    if (why) result.kept.push({ path: slot.path, why });
    else result.removed.push(slot.path);
  }
  removeOldSessions(ctx.repo.stateDir);
  for (const path of listLeftovers(ctx.repo))
    if (!(await removeFolder(path))) result.kept.push({ path, why: "it has files that you may not delete" });
  const withdrawn = await archiveEndedProposals(ctx);
  const kept = result.kept.map(({ path, why }) => `Kept ${path}: ${why}.`);
  return {
    outcome: "ok",
    ...result,
    message: [
      `Removed ${count(result.removed.length, "worktree")}. All work is saved under refs/ambit/.`,
      ...(logs > 0 ? [`Removed ${count(logs, "old log")}.`] : []),
      ...(withdrawn > 0 ? [`Removed ${count(withdrawn, "old proposal")} from the remote.`] : []),
      ...kept,
    ].join("\n"),
  };
}
