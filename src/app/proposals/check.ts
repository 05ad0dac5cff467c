import { join } from "shlex";
import { listSome } from "../../base/words.js";
import type { Check } from "../../checks/check.js";
import { checksFor, requirePermitted } from "../../checks/plan.js";
import type { Context } from "../../context/context.js";
import { mergeWork } from "../../landing/candidate.js";
import { onTarget } from "../../landing/target-settings.js";
import { wasChecked } from "../../model/describe/task.js";
import { requireHere } from "../../model/machines.js";
import type { TaskOutcome } from "../../model/outcome.js";
import type { OneTask } from "../../model/requests.js";
import type { Task } from "../../model/task.js";
import { labelsOf } from "../../model/violation.js";
import { renewClaim } from "../../store/claims.js";
import { saveWork } from "../../workspace/save.js";
import { releaseBranches } from "../../workspace/shared-refs/put-back.js";
import { findOwnTask, requireGranted, requireOpen } from "../tasks/find.js";
import { ensureWorkspace, inspect } from "../tasks/inspect.js";
import { findStrays } from "../tasks/strays.js";
import { summaryOf } from "../tasks/summary.js";
import { withLeaseRenewal } from "../tasks/supervise.js";
import { tipFor } from "../tasks/tip.js";
import { requireCompleteWork } from "./freeze.js";
import { judgeWork } from "./judge-work.js";
import { selectEditedWorkspace, unresolved } from "./reconcile.js";
import { checkFailed, describeChecks } from "./report.js";

/**
 * Runs the gate on the tree that would land now, so that landing can reuse a pass. The result of a custom `command`
 * does not affect landing.
 */
export async function checkTask(given: Context, found: Task, command?: string[]): Promise<TaskOutcome> {
  const { id, target } = found;
  const slot = await ensureWorkspace(given, await selectEditedWorkspace(given, found));
  const task = await given.repo.store.task(id);
  await releaseBranches(given, task, slot);
  const [inspection, head] = await Promise.all([inspect(given, task, slot), tipFor(given, task)]);
  const { snapshot, base } = inspection;
  await saveWork(given, slot, id, snapshot);
  const final = task.review ? await tipFor(given, { ...task, review: undefined }) : head;
  const ctx = await onTarget(given, target, final.commit);
  await requireCompleteWork(ctx, task, slot, inspection);
  const open = task.reconciliation && (await unresolved(ctx.repo, task, task.reconciliation, slot, snapshot.tree));
  if (open) return open;
  const strays = await findStrays(ctx, task, inspection.changes);
  if (strays.length > 0) ctx.output.note(`Outside its scope, and would be held: ${listSome(labelsOf(strays))}.`);

  const merged = await mergeWork(ctx, { base, tree: inspection.tree }, { onto: head, mergedInto: final });
  if (!merged)
    ctx.output.note(
      `It conflicts with ${task.review?.branch ?? target} now, so it was checked by itself. \`ambit land\` prepares the conflict in a workspace.`,
    );
  const tip = merged?.checked.parent ?? head;
  const { tree, changed } = merged?.checked ?? {
    tree: inspection.tree,
    changed: inspection.changes.map(({ path }) => path),
  };

  const custom: Check[] | undefined = command?.length
    ? [{ name: "command", command: join(command), detected: false, kind: "other" }]
    : undefined;
  const planned = custom ?? (await checksFor(ctx, final.commit));
  await requirePermitted(ctx, planned, tip.commit, changed);
  const work = {
    task: id,
    subject: "the work",
    tree,
    changed,
    parent: merged ? tip.commit : base,
    baseline: tip.commit,
  };
  const { kind, checks } = await judgeWork(ctx, planned, work, custom ? 1 : 2);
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

export async function check(ctx: Context, request: OneTask & { command?: string[] }): Promise<TaskOutcome> {
  const task = await findOwnTask(ctx, request.task);
  requireOpen(task);
  requireGranted(task);
  requireHere(task, ctx.repo.team, `check ${task.id}`);
  await ctx.repo.transact((tx) => renewClaim(tx, task.id, ctx.settings.rules));
  return withLeaseRenewal(ctx, [task], () => checkTask(ctx, task, request.command));
}
