import { decidedIn, verifyReconciliation } from "../../conflicts/verify/reconciliation.js";
import { prepareReconciliation } from "../../conflicts/worktree/prepare.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { type Slot, slotOf } from "../../context/slots.js";
import { type Commit, changesBetween, resolveCommit } from "../../git/objects.js";
import { claimCarried } from "../../landing/carried.js";
import { fetchLanded, fetchProposal } from "../../landing/proposals.js";
import { isElsewhere } from "../../model/machines.js";
import type { Conflicted } from "../../model/outcome.js";
import type { Task } from "../../model/task.js";
import type { PreparedReconciliation } from "../../model/task-state.js";
import { entriesFor } from "../../model/violation.js";
import { writableSymbols } from "../../scope/judge.js";
import { saveWork } from "../../workspace/save.js";
import { takeSnapshot } from "../../workspace/snapshot.js";
import { workspaceOf } from "../tasks/inspect.js";
import { conflicted } from "./report.js";

/** Prepares a workspace for the conflict that the queue found, unless there is no conflict or it is prepared. */
export async function ensureReconciliation(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
  id: string,
): Promise<Task> {
  const task = await ctx.repo.store.task(id);
  const { phase, verdict, proposal } = task;
  if (phase !== "reconciling" || task.reconciliation || verdict?.kind !== "conflict") return task;
  if (isElsewhere(task, ctx.repo.team)) return task;

  ctx.output.progress({ kind: "step", text: "Preparing the conflict", task: id });
  await fetchProposal(ctx, task);
  await fetchLanded(ctx, task.review?.branch ?? task.target, verdict.accepted);
  const accepted = (await resolveCommit(ctx.repo.git, verdict.accepted)) as Commit;
  const prepared = await prepareReconciliation(ctx, task, proposal, accepted);
  const touched = (await changesBetween(ctx.repo.git, accepted.tree, prepared.provisional)).map(({ path }) => path);
  const paths = [...new Set([...touched, ...prepared.conflicts.flatMap(({ paths }) => paths)])].filter(
    (path) => !path.includes(`~ambit_${id}_`),
  );
  return ctx.repo.transact(async (tx) => {
    const now = await tx.task(id);
    if (now.phase === "reconciling" && !now.reconciliation) {
      await tx.append(id, "reconciliation.prepared", prepared);
      // If the paths cannot be claimed, a change to them is held like any other undeclared change.
      await claimCarried(tx, now, paths, ctx.settings.rules);
      // The incoming copy of a duplicate symbol exists now, so combining the two copies needs a claim on its name.
      const duplicates = prepared.conflicts.filter(
        ({ path, symbols }) => symbols && writableSymbols(now.scope, path, ctx.settings.rules),
      );
      await claimCarried(
        tx,
        await tx.task(id),
        duplicates.map(({ path }) => path),
        ctx.settings.rules,
        entriesFor(duplicates),
        "to resolve a duplicate",
      );
    }
    return tx.task(id);
  });
}

/**
 * Someone may have resolved a conflict in the task's first workspace, for example with `git merge`. If the
 * reconciliation workspace is unchanged, the first workspace counts as the task's work.
 */
export async function selectEditedWorkspace(ctx: Context<"repo" | "output">, task: Task): Promise<Task> {
  const { id, reconciliation, proposal } = task;
  const first = reconciliation && slotOf(ctx.repo.location.commonDir, id, task.workspace);
  if (!first || !proposal) return task;
  const snapshot = await takeSnapshot(first, proposal.base);
  if (snapshot.tree === proposal.source) return task;
  await saveWork(ctx, first, id, snapshot);

  const second = workspaceOf(ctx.repo, task);
  if (second && (await takeSnapshot(second, reconciliation.accepted)).tree !== reconciliation.provisional) {
    ctx.output.note(
      `${first.path} has changed since the conflict too. Those changes are saved, but only ${second.path} counts.`,
    );
    return task;
  }
  await ctx.repo.transact((tx) => tx.append(id, "reconciliation.dropped", {}));
  return ctx.repo.store.task(id);
}

/** Returns a refusal if the tree still has unresolved conflicts. It lists only those. */
export async function unresolved(
  repo: Repo,
  task: Task,
  reconciliation: PreparedReconciliation,
  slot: Slot,
  tree: string,
): Promise<Conflicted | undefined> {
  const problems = await verifyReconciliation(repo, reconciliation, tree, await decidedIn(slot, reconciliation, tree));
  if (problems.length === 0) return undefined;
  const conflicts = reconciliation.conflicts.filter((conflict) =>
    problems.some(({ path }) => path === conflict.path || conflict.paths.includes(path)),
  );
  const message = [`${task.id} is not reconciled yet:`, ...problems.map(({ text }) => text)].join("\n");
  return conflicted(repo, task, { ...reconciliation, conflicts }, message);
}
