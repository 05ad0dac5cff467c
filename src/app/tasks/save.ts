import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { gitIn, type Slot } from "../../context/slots.js";
import { branchTip, changesBetween } from "../../git/objects.js";
import { isElsewhere } from "../../model/machines.js";
import { activeBase, type Task } from "../../model/task.js";
import { effectiveBase } from "../../workspace/base.js";
import { appliedStashes } from "../../workspace/own/from-stash.js";
import { saveCommitsOfDeleted, saveWork, whyUnsaveable } from "../../workspace/save.js";
import { hasStashLost, releaseBranches, settleStash } from "../../workspace/shared-refs/put-back.js";
import { type Snapshot, takeSnapshot } from "../../workspace/snapshot.js";
import { workspaceOf } from "./inspect.js";

async function poppedStashes(repo: Repo, { target }: Task, slot: Slot, snapshot: Snapshot, recorded: string) {
  if (!(await hasStashLost(repo, slot))) return [];
  const { git } = repo;
  // The user may have popped an entry and committed it, and the agent merged that.
  const tip = await branchTip(git, `refs/heads/${target}`);
  const base = await effectiveBase(git, gitIn(slot), snapshot, recorded, tip?.commit ?? recorded);
  const applied = await appliedStashes(repo, slot, snapshot.tree, await changesBetween(git, base, snapshot.tree));
  return applied.map(({ entry }) => entry);
}

/** Saves a task's workspace under the task's ref, and reports anything that git cannot save. */
export async function saveTaskWork(ctx: Context<"repo" | "output">, task: Task): Promise<Snapshot | undefined> {
  if (isElsewhere(task, ctx.repo.team)) return undefined;
  const slot = workspaceOf(ctx.repo, task);
  if (!slot) return void (await saveCommitsOfDeleted(ctx, task));
  await releaseBranches(ctx, task, slot);
  const base = activeBase(task) as string;
  const snapshot = await takeSnapshot(slot, base);
  await saveWork(ctx, slot, task.id, snapshot, { result: true });
  await settleStash(ctx, slot, await poppedStashes(ctx.repo, task, slot, snapshot, base));
  const left = whyUnsaveable(snapshot);
  if (left) ctx.output.note(`Not saved in git, and kept in ${slot.path}: ${left}.`);
  return snapshot;
}
