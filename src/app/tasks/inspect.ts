import { freshWorkspace } from "../../conflicts/worktree/workspace.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { detachedHead, gitIn, type Slot, slotOf } from "../../context/slots.js";
import { type Change, type Commit, changesBetween, resolveCommit, setRefs } from "../../git/objects.js";
import { fetchLanded, fetchProposal } from "../../landing/proposals.js";
import { isElsewhere, requireHere } from "../../model/machines.js";
import { activeBase, activeWorkspace, type Task, taskRef } from "../../model/task.js";
import { effectiveBase, type Stacked } from "../../workspace/base.js";
import { stepsOf } from "../../workspace/own/commits.js";
import { readHandover } from "../../workspace/own/handover.js";
import { type OwnWork, ownWorkIn } from "../../workspace/own/own-work.js";
import { nameIgnoredClaims } from "../../workspace/own/record.js";
import { saveCommitsOfDeleted } from "../../workspace/save.js";
import { type Snapshot, takeSnapshot } from "../../workspace/snapshot.js";
import { knownTipFor, tipFor } from "./tip.js";

/** Files that have not followed a carry do not belong to the task's base, so they count as no workspace. */
export function workspaceOf(repo: Repo, task: Task): Slot | undefined {
  if (task.hasOldFiles && !task.reconciliation) return undefined;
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
  const outdated = task.hasOldFiles && slotOf(ctx.repo.location.commonDir, id, task.workspace);
  if (outdated) {
    await (await import("./stack/update-workspace.js")).updateWorkspace(ctx, id, outdated);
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
  const stacked = !head && task.startAt ? await resolveCommit(ctx.repo.git, task.startAt) : undefined;
  const start: Commit = head ?? stacked ?? (await tipFor(ctx, task));
  const base = (head && (task.base ?? task.proposal?.base)) || start.commit;
  const [slot] = await Promise.all([
    freshWorkspace(ctx, id, start, work?.tree),
    setRefs(ctx.repo.git, { [taskRef(id, "base")]: base }),
  ]);
  await ctx.repo.transact((tx) => tx.append(id, "workspace.assigned", { path: slot.path, base }));
  if (!task.workspace) await nameIgnoredClaims(ctx, slot, task.scope);
  if (task.workspace)
    ctx.output.note(`Its workspace was gone, and was recreated${saved ? " from its last saved work" : ""}.`);
  return slot;
}

function stackedOn({ parents }: Task): Stacked | undefined {
  return parents && { hasOpenParents: parents.length > 0 };
}

/** A task's own work, and the snapshot that it was found in. */
export interface Inspection extends OwnWork {
  snapshot: Snapshot;
  base: string;
}

export async function inspect(ctx: Context<"repo" | "settings">, task: Task, slot: Slot): Promise<Inspection> {
  const { repo, settings } = ctx;
  const recorded = activeBase(task) as string;
  const steps = await stepsOf(slot);
  // Most agents never commit, merge or reset, and then the target does not matter here.
  const hasMoved = detachedHead(slot) !== recorded || steps.length > 0;
  // But where work is pushed, the user's own branch may have commits that must not be.
  const isPushed = task.land === "pr" || settings.config.push || repo.team !== undefined;
  // The work must be saved even if its target has been deleted.
  const [snapshot, tip] = await Promise.all([
    takeSnapshot(slot, recorded),
    hasMoved || isPushed ? knownTipFor(ctx, task).catch(() => undefined) : undefined,
  ]);
  // With a pull request, measure from the pushed commit. Measuring from the target would hide a partial revert.
  const newest = hasMoved && tip && !task.review ? tip.commit : recorded;
  const base = await effectiveBase(repo.git, gitIn(slot), snapshot, recorded, newest, {
    stacked: stackedOn(task),
    target: hasMoved && !task.review ? task.target : undefined,
  });
  const { tree, head } = snapshot;
  const changes = base === recorded ? snapshot.changes : await changesBetween(repo.git, base, tree);
  const logged = readHandover(slot)?.logged ?? {};
  const { target, parents = [] } = task;
  const lent = hasMoved ? await Promise.all(parents.map(async (it) => (await repo.store.task(it.task)).lent)) : [];
  const formerBases = [...(task.formerBases ?? []), ...lent.flatMap((proposal) => proposal?.commit ?? [])];
  const history = tip && { target, tip: tip.commit, recorded, base, formerBases, head, steps, logged };
  const own = await ownWorkIn(repo, slot, { base, tree, changes }, history);
  return { ...own, snapshot, base };
}

/** A proposal is deleted from the remote when it lands, and later by `gc`. The landed commit stands in for it. */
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
  if (task.pruned && !(await resolveCommit(ctx.repo.git, taskRef(task.id, "proposal")))) return landedWork(ctx, task);
  await fetchProposal(ctx, task);
  const slot = isSubmitted ? undefined : workspaceOf(ctx.repo, task);
  if (slot) {
    const { base, tree, changes } = await inspect(ctx, task, slot);
    return { base, tree, changes };
  }
  const { proposal, restoreFrom } = task;
  const [base, tree] =
    restoreFrom && !isSubmitted && !isOnOtherMachine ? [task.base, restoreFrom] : [proposal?.base, proposal?.tree];
  return base && tree ? { base, tree, changes: await changesBetween(ctx.repo.git, base, tree) } : undefined;
}

export async function changesOf(ctx: Context<"repo" | "settings">, task: Task): Promise<Change[]> {
  return (await workOf(ctx, task))?.changes ?? [];
}
