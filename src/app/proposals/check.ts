import { join } from "shlex";
import { listSome } from "../../base/words.js";
import type { Check } from "../../checks/check.js";
import { plannedChecks, requirePermitted } from "../../checks/plan.js";
import type { Context } from "../../context/context.js";
import { changesBetween } from "../../git/objects.js";
import { mergeWork } from "../../landing/candidate.js";
import { withCheckLease } from "../../landing/check-lease.js";
import { withHookVerdict } from "../../landing/commit.js";
import { onTarget } from "../../landing/target-settings.js";
import { describeIncoming, incomingOf } from "../../model/describe/conflict.js";
import { wasChecked } from "../../model/describe/task.js";
import type { FailedTree } from "../../model/evidence.js";
import { requireHere } from "../../model/machines.js";
import type { TaskOutcome } from "../../model/outcome.js";
import type { OneTask } from "../../model/requests.js";
import { parentIds } from "../../model/stack/facts.js";
import type { Task } from "../../model/task.js";
import { awaitsReview } from "../../model/task-parts/review-check.js";
import { labelsOf } from "../../model/violation.js";
import { renewClaim } from "../../store/claims.js";
import { saveWork } from "../../workspace/save.js";
import { releaseBranches } from "../../workspace/shared-refs/put-back.js";
import { findOwnTask, requireGranted, requireOpen } from "../tasks/find.js";
import { ensureWorkspace, inspect } from "../tasks/inspect.js";
import { currentBase } from "../tasks/stack/base.js";
import { findStrays } from "../tasks/strays.js";
import { summaryOf } from "../tasks/summary.js";
import { withLeaseRenewal } from "../tasks/supervision/supervise.js";
import { tipFor } from "../tasks/tip.js";
import { type Frozen, freeze, type MayFormat, requireCompleteWork } from "./freeze.js";
import { judgeWork } from "./judge-work.js";
import { selectEditedWorkspace, unresolved } from "./reconcile.js";
import { checkFailed, describeChecks } from "./report.js";
import { recordReviewCheck } from "./review/check.js";

interface CheckOptions {
  command?: string[];
  repairOf?: FailedTree;
  onFailure?(failed: FailedTree): void;
}

/**
 * Runs the gate on the tree that would land now, so that landing can reuse a pass. The result of a custom `command`
 * does not affect landing.
 */
export async function checkTask(
  given: Context,
  found: Task,
  { command, repairOf, onFailure }: CheckOptions = {},
): Promise<TaskOutcome> {
  const { id, target } = found;
  const slot = await ensureWorkspace(given, await selectEditedWorkspace(given, found));
  const task = await given.repo.store.task(id);
  await releaseBranches(given, task, slot);
  const [inspection, { tip: head, base: onto }] = await Promise.all([
    inspect(given, task, slot),
    currentBase(given, task),
  ]);
  const { snapshot, base } = inspection;
  await saveWork(given, slot, id, snapshot);
  const final = task.review ? await tipFor(given, { ...task, review: undefined }) : head;
  const ctx = await onTarget(given, target, final.commit);
  await requireCompleteWork(ctx, task, slot, inspection);
  const open = task.reconciliation && (await unresolved(ctx.repo, task, task.reconciliation, slot, snapshot.tree));
  if (open) return open;
  // A proposal that a person has trimmed is what lands, for as long as the workspace stays the same.
  const { proposal } = task;
  const isProposed = task.phase === "proposed" && proposal?.source === snapshot.tree && proposal.base === base;
  const own = isProposed
    ? { tree: proposal.tree, changes: await changesBetween(ctx.repo.git, base, proposal.tree) }
    : inspection;
  const strays = await findStrays(ctx, task, own.changes);
  if (strays.length > 0) ctx.output.note(`Outside its scope, and would be held: ${listSome(labelsOf(strays))}.`);

  const merged = onto && (await mergeWork(ctx, { base, tree: own.tree }, { onto, mergedInto: task.review && final }));
  if (!merged)
    ctx.output.note(
      `It conflicts with ${task.review?.branch ?? describeIncoming(incomingOf(task))} now, so it was checked by itself. \`ambit land\` prepares the conflict in a workspace.`,
    );
  const tip = merged?.checked.parent ?? head;
  const { tree, changed } = merged?.checked ?? {
    tree: own.tree,
    changed: own.changes.map(({ path }) => path),
  };

  const custom: Check[] | undefined = command?.length
    ? [{ name: "command", command: join(command), detected: false, kind: "other" }]
    : undefined;
  const planned = custom ?? (await plannedChecks(ctx, final.commit));
  await requirePermitted(ctx, planned, task.review ? tip.commit : final.commit, changed);
  const work = {
    task: id,
    subject: "the work",
    tree,
    changed,
    parent: merged ? tip.commit : base,
    baseline: tip.commit,
    repairOf,
  };
  const judged = await judgeWork(ctx, planned, work, custom ? 1 : 2);
  // Until the work is proposed, its message may be yet to come.
  const { kind, checks, notes } =
    isProposed && !custom ? await withHookVerdict(ctx, task, final.commit, judged) : judged;
  const parents = task.parents?.length ? parentIds(task) : undefined;
  if (parents && merged)
    ctx.output.note(`It was checked on top of the work of ${listSome(parents)}, which has not landed.`);
  if (isProposed && !custom && awaitsReview(task))
    await recordReviewCheck(ctx.repo, task, {
      tip: head.commit,
      parents,
      result: kind,
      tree,
      checks,
      conflicts: !merged,
      notes,
    });
  if (kind === "fail") onFailure?.({ tree, checks });
  if (kind !== "pass") return checkFailed(ctx, task, checks, kind === "target-red" && !custom ? tip.commit : undefined);

  if (task.reconciliation && !custom)
    await ctx.repo.transact((tx) => tx.append(id, "reconciliation.checked", { tree: snapshot.tree }));
  if (custom) ctx.output.note("The project's own checks still decide whether it lands.");
  const resolved = task.reconciliation ? "No conflict is left. " : "";
  const verdict = describeChecks(checks, merged ? undefined : "Its own tree");
  return {
    outcome: "ok",
    task: await summaryOf(ctx.repo.store, id),
    checks,
    checked: wasChecked(checks),
    message: `${id}: ${resolved}${verdict}`,
  };
}

/** Freezes a task's workspace. A resolved conflict is checked first, and is proposed only if it passes. */
export async function freezeChecked(ctx: Context, id: string, mayFormat?: MayFormat): Promise<Frozen> {
  const frozen = await freeze(ctx, id, mayFormat);
  if (frozen.kind !== "refused" || !frozen.needsCheck) return frozen;
  const task = await ctx.repo.store.task(id);
  const checked = await withLeaseRenewal(ctx, [task], () =>
    withCheckLease(ctx, {
      isWanted: async () => (await ctx.repo.store.task(id)).reconciliation !== undefined,
      onWait: () => ctx.output.progress({ kind: "step", task: id, text: "Waiting for another check to end" }),
      run: (signal) => checkTask({ ...ctx, signal }, task),
    }),
  );
  return checked && checked.outcome !== "ok" ? { kind: "refused", outcome: checked } : freeze(ctx, id);
}

export async function check(ctx: Context, request: OneTask & { command?: string[] }): Promise<TaskOutcome> {
  const task = await findOwnTask(ctx, request.task);
  requireOpen(task);
  requireGranted(task);
  requireHere(task, ctx.repo.team, `check ${task.id}`);
  await ctx.repo.transact((tx) => renewClaim(tx, task.id, ctx.settings.rules));
  return withLeaseRenewal(ctx, [task], () => checkTask(ctx, task, { command: request.command }));
}
