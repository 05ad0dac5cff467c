import { join } from "shlex";
import { listSome } from "../../base/words.js";
import type { Check } from "../../checks/check.js";
import { checksFor, requirePermitted } from "../../checks/plan.js";
import type { Project } from "../../context/project.js";
import { mergeWork } from "../../landing/candidate.js";
import { wasChecked } from "../../model/describe.js";
import { requireHere } from "../../model/machines.js";
import type { TaskOutcome } from "../../model/outcome.js";
import type { OneTask } from "../../model/requests.js";
import type { Task } from "../../model/task.js";
import { labelsOf } from "../../model/violation.js";
import { tend } from "../../store/claims.js";
import { saveWork } from "../../workspace/save.js";
import { findOwnTask, requireGranted, requireOpen } from "../tasks/find.js";
import { ensureWorkspace, inspect } from "../tasks/inspect.js";
import { findStrays } from "../tasks/strays.js";
import { summaryOf } from "../tasks/summary.js";
import { tending } from "../tasks/supervise.js";
import { tipFor } from "../tasks/tip.js";
import { requireCompleteWork } from "./freeze.js";
import { judgeWork } from "./judge-work.js";
import { selectEditedWorkspace, unresolved } from "./reconcile.js";
import { checkFailed, describeChecks } from "./report.js";

/**
 * Runs the gate on the tree that would land now, so that landing can reuse a pass. The result of a custom `command`
 * does not affect landing.
 */
export async function checkTask(project: Project, found: Task, command?: string[]): Promise<TaskOutcome> {
  const { id, target } = found;
  const slot = await ensureWorkspace(project, await selectEditedWorkspace(project, found));
  const task = await project.store.task(id);
  const [inspection, head] = await Promise.all([inspect(project, task, slot), tipFor(project, task)]);
  const { snapshot, base } = inspection;
  await saveWork(project, slot, id, snapshot);
  await requireCompleteWork(project, task, slot, inspection);
  const open = task.reconciliation && (await unresolved(project, task, task.reconciliation, slot, snapshot.tree));
  if (open) return open;
  const strays = await findStrays(project, task, inspection.changes);
  if (strays.length > 0) project.note(`Outside its scope, and would be held: ${listSome(labelsOf(strays))}.`);

  const final = task.review ? await tipFor(project, { ...task, review: undefined }) : head;
  const merged = await mergeWork(project, { base, tree: snapshot.tree }, { onto: head, mergedInto: final });
  if (!merged)
    project.note(
      `It conflicts with ${task.review?.branch ?? target} now, so it was checked by itself. \`ambit land\` prepares the conflict in a workspace.`,
    );
  const tip = merged?.checked.parent ?? head;
  const { tree, changed } = merged?.checked ?? {
    tree: snapshot.tree,
    changed: inspection.changes.map(({ path }) => path),
  };

  const custom: Check[] | undefined = command?.length
    ? [{ name: "command", command: join(command), detected: false, kind: "other" }]
    : undefined;
  const planned = custom ?? (await checksFor(project, final.commit));
  await requirePermitted(project, planned, tip.commit, changed);
  const work = {
    task: id,
    subject: "the work",
    tree,
    changed,
    parent: merged ? tip.commit : base,
    baseline: tip.commit,
  };
  const { kind, checks } = await judgeWork(project, planned, work, custom ? 1 : 2);
  if (kind !== "pass")
    return checkFailed(project, task, checks, kind === "target-red" && !custom ? tip.commit : undefined);

  if (task.reconciliation && !custom)
    await project.transact((tx) => tx.append(id, "reconciliation.checked", { tree: snapshot.tree }));
  if (custom) project.note("The project's own checks still decide whether it lands.");
  const resolved = task.reconciliation ? "No conflict is left. " : "";
  const verdict = describeChecks(checks, merged ? undefined : "Its own tree");
  return {
    outcome: "ok",
    task: await summaryOf(project.store, id),
    checks,
    checked: wasChecked(checks),
    message: `${id}: ${resolved}${verdict}`,
  };
}

export async function check(project: Project, request: OneTask & { command?: string[] }): Promise<TaskOutcome> {
  const task = await findOwnTask(project, request.task);
  requireOpen(task);
  requireGranted(task);
  requireHere(task, project.team, `check ${task.id}`);
  await project.transact((tx) => tend(tx, task.id, project.rules));
  return tending(project, [task], () => checkTask(project, task, request.command));
}
