import { join } from "node:path";
import { statOf } from "../../base/files.js";
import { freshWorkspace } from "../../conflicts/worktree/workspace.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { detachedHead, gitIn, type Slot, slotOf } from "../../context/slots.js";
import { type Change, type Commit, changesBetween, resolveCommit, setRefs } from "../../git/objects.js";
import { fetchLanded, fetchProposal } from "../../landing/proposals.js";
import { isElsewhere, requireHere } from "../../model/machines.js";
import { activeBase, activeWorkspace, type Task, taskRef } from "../../model/task.js";
import { effectiveBase } from "../../workspace/base.js";
import { saveCommitsOfDeleted } from "../../workspace/save.js";
import { type Snapshot, takeSnapshot } from "../../workspace/snapshot.js";
import { knownTipFor, tipFor } from "./tip.js";

export function workspaceOf(repo: Repo, task: Task): Slot | undefined {
  return slotOf(repo.location.commonDir, task.id, activeWorkspace(task));
}

/** Returns a task's workspace. If there is none, restores it from the saved work or creates the first one. */
export async function ensureWorkspace(ctx: Context, task: Task): Promise<Slot> {
  requireHere(task, ctx.repo.team, `check ${task.id}`);
  await fetchProposal(ctx, task);
  const existing = workspaceOf(ctx.repo, task);
  if (existing) return existing;
  const { id, reconciliation } = task;
  if (reconciliation) {
    await ctx.repo.transact((tx) => tx.append(id, "workspace.removed", { path: reconciliation.workspace }));
    return ensureWorkspace(ctx, await ctx.repo.store.task(id));
  }

  ctx.output.progress({ kind: "step", text: "Preparing the workspace", task: id });
  await saveCommitsOfDeleted(ctx, task);
  const { restoreFrom } = await ctx.repo.store.task(id);
  // A new clone does not have the saved work. It has only the proposal from the team's remote.
  const saved = restoreFrom && (await resolveCommit(ctx.repo.git, restoreFrom)) ? restoreFrom : task.proposal?.commit;
  const [head, work] = saved
    ? await Promise.all([resolveCommit(ctx.repo.git, `${saved}^`), resolveCommit(ctx.repo.git, saved)])
    : [];
  // The tip is read after the grant, so it includes the work of the previous holder of the paths.
  const start: Commit = head ?? (await tipFor(ctx, task));
  const base = (head && (task.base ?? task.proposal?.base)) || start.commit;
  const [slot] = await Promise.all([
    freshWorkspace(ctx, id, start, work?.tree),
    setRefs(ctx.repo.git, { [taskRef(id, "base")]: base }),
  ]);
  await ctx.repo.transact((tx) => tx.append(id, "workspace.assigned", { path: slot.path, base }));
  if (task.workspace)
    ctx.output.note(`Its workspace was gone, and was recreated${saved ? " from its last saved work" : ""}.`);
  return slot;
}

/** A task's own changes, without the changes that it only merged from the target. */
export interface Inspection {
  snapshot: Snapshot;
  base: string;
  changes: Change[];
}

export async function inspect(ctx: Context<"repo" | "settings">, task: Task, slot: Slot): Promise<Inspection> {
  const recorded = activeBase(task) as string;
  // Most agents never commit, merge or reset, and then the target does not matter here.
  const hasMoved = detachedHead(slot) !== recorded || statOf(join(slot.gitDir, "logs", "HEAD"));
  // The work must be saved even if its target has been deleted.
  const [snapshot, tip] = await Promise.all([
    takeSnapshot(slot, recorded),
    // With a pull request, measure from the pushed commit. Measuring from the target would hide a partial revert.
    hasMoved && !task.review ? knownTipFor(ctx, task).catch(() => undefined) : undefined,
  ]);
  const base = await effectiveBase(ctx.repo.git, gitIn(slot), snapshot, recorded, tip?.commit ?? recorded);
  return {
    snapshot,
    base,
    changes: base === recorded ? snapshot.changes : await changesBetween(ctx.repo.git, base, snapshot.tree),
  };
}

/** A proposal is deleted from the remote when it lands, so a team uses the landed commit instead. */
async function landedWork(ctx: Context<"repo" | "settings">, { landings, target }: Task) {
  const commit = landings.at(-1)?.commit;
  if (!commit) return undefined;
  await fetchLanded(ctx, target, commit);
  return { base: `${commit}^`, tree: commit, changes: await changesBetween(ctx.repo.git, `${commit}^`, commit) };
}

/** Returns the base and the tree of a task's work, from its workspace or, if it has none, from the saved work. */
export async function workOf(
  ctx: Context<"repo" | "settings">,
  task: Task,
): Promise<{ base: string; tree: string; changes: Change[] } | undefined> {
  const isSubmitted = task.phase === "landed" || task.phase === "in-review";
  const isOnOtherMachine = isElsewhere(task, ctx.repo.team);
  if (task.base && (!task.proposal || task.phase === "working")) requireHere(task, ctx.repo.team, `diff ${task.id}`);
  if (ctx.repo.team && task.phase === "landed") return landedWork(ctx, task);
  await fetchProposal(ctx, task);
  const slot = isSubmitted ? undefined : workspaceOf(ctx.repo, task);
  if (slot) {
    const { snapshot, base, changes } = await inspect(ctx, task, slot);
    return { base, tree: snapshot.tree, changes };
  }
  const { proposal, restoreFrom } = task;
  const [base, tree] =
    restoreFrom && !isSubmitted && !isOnOtherMachine ? [task.base, restoreFrom] : [proposal?.base, proposal?.tree];
  return base && tree ? { base, tree, changes: await changesBetween(ctx.repo.git, base, tree) } : undefined;
}

export async function changesOf(ctx: Context<"repo" | "settings">, task: Task): Promise<Change[]> {
  return (await workOf(ctx, task))?.changes ?? [];
}
