// Finds a task's own change, and puts it on another target. Nothing here changes what the task will land.

import { mergeProposal } from "../../conflicts/worktree/merge.js";
import type { Context } from "../../context/context.js";
import { slotOf } from "../../context/slots.js";
import { type Commit, changesBetween, privateCommit, setRefs } from "../../git/objects.js";
import { guessedRenames } from "../../landing/carried.js";
import { publish } from "../../landing/proposals.js";
import { onTargetIfValid } from "../../landing/target-settings.js";
import { type Task, taskRef } from "../../model/task.js";
import type { Proposal } from "../../model/task-state.js";
import { saveWork } from "../../workspace/save.js";
import { takeSnapshot } from "../../workspace/snapshot.js";
import { selectEditedWorkspace } from "../proposals/reconcile.js";
import { type Work, workInWorkspace } from "../sync/own-change.js";
import { workOf, workspaceOf } from "../tasks/inspect.js";
import { saveTaskWork } from "../tasks/save.js";
import { findStrays } from "../tasks/strays.js";

export interface Carried {
  /** The only parent of `commit` is `base`: the new target's tip, or the old base if the work conflicts with that. */
  commit: string;
  base: string;
  formerBase: string;
  /** Set if the work conflicts, and is ready to be reconciled. */
  conflicting?: Proposal;
  /** The paths to which renames on the new target have moved declared edits. */
  renamedTo: string[];
}

/** A merge with the old target is not carried, so the work is the proposal that conflicted. */
async function workBeforeConflict(ctx: Context, { id, reconciliation, proposal }: Task): Promise<Work | undefined> {
  const slot = reconciliation && slotOf(ctx.repo.location.commonDir, id, reconciliation.workspace);
  if (!slot) return proposal;
  const snapshot = await takeSnapshot(slot, reconciliation.accepted);
  await saveWork(ctx, slot, id, snapshot);
  if (snapshot.tree !== reconciliation.provisional)
    ctx.output.note(
      `The edits in ${slot.path} resolve a conflict with the old target, and are not carried. They are saved under ${taskRef(id, "work")}.`,
    );
  return proposal;
}

/** Saves all that the task's workspaces have, and returns its own change as the old target's rules see it. */
async function ownChange(given: Context, found: Task, target: string): Promise<Work | undefined> {
  const ctx = await onTargetIfValid(given, found.target);
  const task = await selectEditedWorkspace(ctx, found);
  if (task.reconciliation) return workBeforeConflict(ctx, task);
  const slot = workspaceOf(ctx.repo, task);
  if (slot) return workInWorkspace(ctx, task, slot, `retarget ${task.id} ${target}`);
  await saveTaskWork(ctx, task);
  // Saved files may hold what was trimmed, or taken from the old target. A proposal does not.
  if (task.proposal && task.phase !== "working") return task.proposal;
  return workOf(ctx, await ctx.repo.store.task(task.id));
}

/** `ctx` has the settings of `target`. Returns undefined for a task that has not had a workspace yet. */
export async function carry(ctx: Context, task: Task, target: string, tip: Commit): Promise<Carried | undefined> {
  const own = await ownChange(ctx, task, target);
  if (!own) return undefined;
  const { git } = ctx.repo;
  const merge = await mergeProposal(ctx, { base: own.base, tree: own.tree }, tip);
  const { base, tree } = merge.clean ? { base: tip.commit, tree: merge.tree } : own;
  const commit = await privateCommit(git, tree, [base], `Work of ${task.id}, for ${target}`);
  await setRefs(git, { [`${taskRef(task.id, "work")}-carried/${commit}`]: commit });
  const carried = { commit, base, formerBase: own.base, renamedTo: [] };

  // Renames and conflicts widen a claim, which must not excuse a change outside the scope.
  const changes = await changesBetween(git, own.base, own.tree);
  if ((await findStrays(ctx, { ...task, target }, changes)).length > 0) return carried;
  const proposal = { commit, base: own.base, tree: own.tree, source: own.tree, undeclared: [] };
  if (!merge.clean) {
    await publish(ctx, task.id, commit);
    return { ...carried, conflicting: proposal };
  }
  const edited = new Set(changes.map(({ path }) => path));
  const moved = (await changesBetween(git, base, tree)).map(({ path }) => path).filter((path) => !edited.has(path));
  const guessed = await guessedRenames(ctx, { ...task, proposal } as Task & { proposal: Proposal }, tip.tree, moved);
  return { ...carried, renamedTo: guessed.length > 0 ? [] : moved };
}
