import { commitProposal } from "../../conflicts/worktree/commit.js";
import { removalsFrom } from "../../conflicts/worktree/intents.js";
import type { Repo } from "../../context/repo.js";
import { slotOf } from "../../context/slots.js";
import { changesBetween } from "../../git/objects.js";
import { claimCarried } from "../../landing/carried.js";
import { fetchProposal, fetchPublished, publish } from "../../landing/proposals.js";
import type { Resolved } from "../../model/cards/resolution.js";
import { isElsewhere } from "../../model/machines.js";
import { type Task, taskRef } from "../../model/task.js";
import { labelsOf } from "../../model/violation.js";
import { closeResolved, fileCard, unblockTask } from "../../store/cards.js";
import { renewClaim } from "../../store/claims.js";
import { saveWork } from "../../workspace/save.js";
import { takeSnapshot } from "../../workspace/snapshot.js";
import type { Lease } from "../cards/lease.js";
import type { Delivery, Source } from "../cards/source.js";
import { findStrays } from "../tasks/strays.js";
import { isRunning } from "../tasks/supervision/supervise.js";
import { tipFor } from "../tasks/tip.js";

/** A task that is held by this card is still in conflict, so that a person can resolve it. */
function isStillInConflict(task: Task, { id: card, ctx }: Lease): boolean {
  const hasRunningAgent = isElsewhere(task, ctx.repo.team) ? task.turn : isRunning(task);
  return (task.phase === "reconciling" || task.heldBy === card) && !hasRunningAgent && !task.stopped;
}

/** Returns the task's first workspace and its reconciliation workspace, each only if it has new edits. */
async function editedWorkspaces(repo: Repo, { id, workspace, proposal, reconciliation }: Task) {
  const edited = async (path: string | undefined, base: string, tree: string) => {
    const slot = slotOf(repo.location.commonDir, id, path);
    const snapshot = slot && (await takeSnapshot(slot, base));
    return slot && snapshot && snapshot.tree !== tree ? { slot, snapshot } : undefined;
  };
  const [first, second] = await Promise.all([
    proposal && edited(workspace, proposal.base, proposal.source),
    reconciliation && edited(reconciliation.workspace, reconciliation.accepted, reconciliation.provisional),
  ]);
  return { first, second };
}

/** Whether work continued in the first workspace, so that the conflicting proposal is no longer all of the work. */
export async function hasNewWork(repo: Repo, task: Task): Promise<boolean> {
  const { first, second } = await editedWorkspaces(repo, task);
  return first !== undefined && second === undefined;
}

/**
 * Makes a resolved tree the task's proposal. The task's workspaces are now outdated, so they are saved and released.
 */
async function propose(lease: Lease, id: string, resolved: Resolved): Promise<Delivery> {
  const { head, incoming, commit, tree } = resolved;
  const { ctx } = lease;
  const found = await ctx.repo.store.task(id);
  if (!isStillInConflict(found, lease) || found.proposal?.commit !== head) return { kind: "stale" };
  for (const path of [found.workspace, found.reconciliation?.workspace]) {
    const slot = slotOf(ctx.repo.location.commonDir, id, path);
    if (slot) await saveWork(ctx, slot, id, await takeSnapshot(slot, incoming));
  }
  const { first, second } = await editedWorkspaces(ctx.repo, found);
  const changes = await changesBetween(ctx.repo.git, incoming, tree);
  // Widen the claim to the files that the resolver named. A file that cannot be claimed is held as undeclared.
  const widened = await lease.transact(async (tx) => {
    await renewClaim(tx, id, ctx.settings.rules);
    await claimCarried(
      tx,
      await tx.task(id),
      changes.map(({ path }) => path),
      ctx.settings.rules,
      [],
      `the resolver of ${lease.id} adapted it to the merge`,
    );
    return tx.task(id);
  });
  const undeclared = (await findStrays(ctx, widened, changes)).map(({ path, version, symbols }) => ({
    path,
    version,
    symbols,
  }));

  const delivery = await lease.transact(async (tx, card): Promise<Delivery> => {
    const task = await tx.task(id);
    if (!isStillInConflict(task, lease) || task.proposal?.commit !== head) return { kind: "stale" };
    await unblockTask(tx, card);
    await closeResolved(tx, lease.id, resolved);
    await tx.append(id, "reconciliation.resolved", { card: lease.id });
    const proposal = { commit, tree, base: incoming, source: tree, undeclared };
    await tx.append(id, "scope.checked", {
      result: undeclared.length > 0 ? "violation" : "pass",
      proposal,
      outside: [],
      unexcused: task.unexcused,
    });
    if (undeclared.length > 0)
      await fileCard(tx, id, { kind: "scope-violation", undeclared: labelsOf(undeclared), outside: [] });
    return { kind: "delivered" };
  });
  for (const edited of delivery.kind === "delivered" ? [first, second] : []) {
    if (edited)
      ctx.output.note(
        `The edits in ${edited.slot.path} are not part of the resolver's merge. They are saved under ${taskRef(id, "work")}.`,
      );
  }
  return delivery;
}

/** A child conflicts with the work of its parents, in the commit that the conflict was found with. */
async function incomingFor(ctx: Lease["ctx"], task: Task): Promise<string> {
  const accepted = task.reconciliation?.accepted ?? (task.verdict?.kind === "conflict" && task.verdict.accepted);
  if (!task.parents?.length || !accepted) return (await tipFor(ctx, task)).commit;
  await fetchPublished(ctx, task.id, accepted);
  return accepted;
}

/** The source for a task's proposal. The task's target is merged into it. */
export function taskSource(lease: Lease, { id, target, intent, review }: Task): Source {
  const { ctx } = lease;
  let seen: string | undefined;
  // A person working on the task has priority. Edits that were in the reconciliation at the start are ignored.
  const isEditedByHand = async (task: Task) => {
    const { first, second } = await editedWorkspaces(ctx.repo, task);
    const now = `${first?.snapshot.tree} ${second?.snapshot.tree}`;
    seen ??= now;
    return now !== seen || (first !== undefined && second === undefined);
  };
  return {
    names: { current: id, incoming: review?.branch ?? target },
    exactBase: true,
    intent,
    removals: async (base) => removalsFrom(ctx.repo, await ctx.repo.store.task(id), base),
    async read() {
      const task = await ctx.repo.store.task(id);
      if (!isStillInConflict(task, lease) || !task.proposal) return { gone: `${id} has continued without this card` };
      if (await isEditedByHand(task)) return { gone: `${id} is being worked on by hand` };
      await fetchProposal(ctx, task);
      return { base: task.proposal.base, current: task.proposal.commit, incoming: await incomingFor(ctx, task) };
    },
    async commit(tree, { incoming }) {
      const { commit } = await commitProposal(ctx.repo.git, lease.id, tree, incoming);
      await publish(ctx, id, commit);
      return commit;
    },
    deliver: async (resolved) =>
      (await isEditedByHand(await ctx.repo.store.task(id))) ? { kind: "stale" } : propose(lease, id, resolved),
  };
}
