import { changesBetween } from "../git/objects.js";
import { claimCarried } from "../landing/carried.js";
import { openTarget } from "../landing/targets.js";
import type { Resolved } from "../model/resolution.js";
import type { Task } from "../model/task.js";
import { labelsOf } from "../model/violation.js";
import { commitProposal } from "../reconcile/commit.js";
import type { Lease } from "../resolve/lease.js";
import type { Delivery, Source } from "../resolve/source.js";
import { fileCard } from "../store/cards.js";
import { tend } from "../store/claims.js";
import { saveWork } from "../workspace/save.js";
import { slotOf } from "../workspace/slots.js";
import { takeSnapshot } from "../workspace/snapshot.js";
import { findStrays } from "./strays.js";
import { isRunning } from "./supervise.js";

function isStillInConflict(task: Task): boolean {
  return task.phase === "reconciling" && !isRunning(task);
}

/** Makes a resolved tree the task's proposal. Its workspaces have the files from before, so they are saved and let go. */
async function propose(lease: Lease, id: string, { head, incoming, commit, tree }: Resolved): Promise<Delivery> {
  const { project } = lease;
  const found = await project.store.task(id);
  if (!isStillInConflict(found) || found.proposal?.commit !== head) return { kind: "stale" };
  for (const path of [found.workspace, found.reconciliation?.workspace]) {
    const slot = slotOf(project.location.commonDir, id, path);
    if (slot) await saveWork(project, slot, id, await takeSnapshot(slot, incoming));
  }
  const changes = await changesBetween(project.git, incoming, tree);
  // The files that the resolver named are a widening like any other. What cannot be had is held as undeclared.
  const widened = await lease.transact(async (tx) => {
    await tend(tx, id, project.rules);
    await claimCarried(
      tx,
      await tx.task(id),
      changes.map(({ path }) => path),
      project.rules,
      [],
      `the resolver of ${lease.id} adapted it to the merge`,
    );
    return tx.task(id);
  });
  const undeclared = (await findStrays(project, widened, changes)).map(({ path, version, symbols }) => ({
    path,
    version,
    symbols,
  }));

  return lease.transact(async (tx) => {
    const task = await tx.task(id);
    if (!isStillInConflict(task) || task.proposal?.commit !== head) return { kind: "stale" };
    await tx.append(lease.id, "card.closed", { answer: "resolved" });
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
}

/** A task's proposal, into which its target is merged. */
export function taskSource(lease: Lease, { id, target, intent }: Task): Source {
  const { project } = lease;
  return {
    names: { current: id, incoming: target },
    exactBase: true,
    intent,
    async read() {
      const task = await project.store.task(id);
      if (!isStillInConflict(task) || !task.proposal) return { gone: `${id} has gone on without it` };
      return {
        base: task.proposal.base,
        current: task.proposal.commit,
        incoming: (await openTarget(project, target).tip()).commit,
      };
    },
    commit: async (tree, { incoming }) => (await commitProposal(project.git, lease.id, tree, incoming)).commit,
    deliver: (resolved) => propose(lease, id, resolved),
  };
}
