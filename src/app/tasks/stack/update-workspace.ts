// The second half of a carry. The journal has the new base already, so this can be done again after a kill.

import { listSome } from "../../../base/words.js";
import { markUnmerged } from "../../../conflicts/worktree/layout.js";
import { setUpWorkspace } from "../../../conflicts/worktree/workspace.js";
import type { Context } from "../../../context/context.js";
import { type Slot, updateSlot } from "../../../context/slots.js";
import { type Commit, changesBetween, gitlinkMode, resolveCommit, setRefs } from "../../../git/objects.js";
import { type Task, taskRef } from "../../../model/task.js";
import { matches } from "../../../scope/match.js";
import { readHandover, updateHandover } from "../../../workspace/own/handover.js";
import { recordHandover } from "../../../workspace/own/record.js";
import { saveWork } from "../../../workspace/save.js";
import { isSetupInput } from "../../../workspace/setup.js";
import { takeSnapshot } from "../../../workspace/snapshot.js";
import { keepIgnoredFiles, replaceFiles, withSlotLock } from "../../../workspace/update.js";

async function update(ctx: Context, task: Task, slot: Slot): Promise<void> {
  const { git } = ctx.repo;
  const { id, agent, turn } = task;
  const [work, base] = (await Promise.all(
    [task.restoreFrom, task.base].map((name) => resolveCommit(git, name as string)),
  )) as [Commit, Commit];
  const formerBase = task.formerBases?.at(-1) as string;
  const snapshot = await takeSnapshot(slot, formerBase);
  if (snapshot.tree !== slot.saved?.tree && snapshot.tree !== work.tree)
    ctx.output.note(
      `${slot.path} changed while ${id} was being carried. Its files as they were are saved under ${taskRef(id, "work")}.`,
    );
  await saveWork(ctx, slot, id, snapshot);

  const arrived = await changesBetween(git, formerBase, base.commit);
  const hasOtherSubmodules = arrived.some(({ before, after }) => [before?.mode, after?.mode].includes(gitlinkMode));
  const patterns = ctx.settings.config.setup?.inputs ?? [];
  const isInput = (path: string) =>
    isSetupInput(path) || patterns.some((pattern) => matches({ pattern, kind: "files" }, path, ctx.settings.rules));
  const inputs = slot.setup ? arrived.map(({ path }) => path).filter(isInput) : [];
  // The set-up deletes ignored files, so it does not run where somebody may be at work.
  const setsUp = inputs.length > 0 && agent !== undefined && !turn;
  await keepIgnoredFiles(ctx, slot, id, await changesBetween(git, snapshot.tree, work.tree));
  await replaceFiles(ctx, slot, snapshot.tree, { head: base.commit, tree: work.tree, hasOtherSubmodules });
  if (setsUp) await setUpWorkspace(ctx, slot, id, base, work.tree);
  else if (inputs.length > 0)
    ctx.output.note(`The newer work changes ${listSome(inputs)}. Install the dependencies again in ${slot.path}.`);

  if (task.unmerged) await markUnmerged(slot, { stages: task.unmerged, provisional: work.tree });

  const { provided, stash, putBack, branches } = readHandover(slot) ?? {};
  updateSlot(slot, { saved: { tree: work.tree, head: base.commit } });
  await recordHandover(ctx, slot, id, work.tree, { isInUse: turn !== undefined });
  updateSlot(slot, { process: undefined });
  if (provided && stash) updateHandover(slot, { stash, putBack, branches, ...(!setsUp && { provided }) });
  await setRefs(git, { [taskRef(id, "base")]: base.commit });
  await ctx.repo.transact((tx) => tx.append(id, "workspace.updated", {}));
}

/** Gives a workspace the files of its task's last carry, unless another process has just done so. */
export function updateWorkspace(ctx: Context, id: string, slot: Slot): Promise<void> {
  return withSlotLock(ctx, slot, async () => {
    const task = await ctx.repo.store.task(id);
    if (task.hasOldFiles && task.workspace === slot.path) await update(ctx, task, slot);
  });
}
