import { listSome } from "../../base/words.js";
import type { Project } from "../../context/project.js";
import type { CheckResult, TaskOutcome } from "../../model/outcome.js";
import { canRepair } from "../../model/phases.js";
import type { Task } from "../../model/task.js";
import { labelsOf } from "../../model/violation.js";

function describeFailure(checks: CheckResult[], target: string): string {
  const failed = checks.filter(({ status }) => status === "failed" || status === "timed-out");
  return [
    "Merged with the target, the work so far fails its checks. Put that right, without weakening them.",
    `What has landed since you began is not in your files, and may be the cause. To see it: git log -p HEAD..${target}`,
    ...failed.map(({ name, command, output }) => `${name} (${command}):\n${output}`),
  ].join("\n");
}

/** Why the task came back, in words for its agent. A conflict speaks through its own prompt. */
export function feedbackFor({ verdict, proposal, heldBy, question, target }: Task): string | undefined {
  if (question !== undefined) return `You asked: ${question}\nThe answer:`;
  if (verdict?.kind === "check-failed") return describeFailure(verdict.checks, target);
  const undeclared = heldBy ? labelsOf(proposal?.undeclared ?? []) : [];
  return undeclared.length > 0
    ? `The work so far changes paths outside the scope: ${listSome(undeclared, 50)}. Undo those changes.`
    : undefined;
}

/** The same for a reconciliation that has not passed. Undefined if no agent could put it right. */
export function feedbackOnCheck({ target }: Task, outcome: TaskOutcome): string | undefined {
  if (outcome.outcome === "conflict") return outcome.message;
  return outcome.outcome === "check-failed" && !outcome.targetRed ? describeFailure(outcome.checks, target) : undefined;
}

/** Owes the task's agent one more turn, if it has any left. Gives whether it has. */
export async function beginRepair(project: Project, id: string, feedback: string | undefined): Promise<boolean> {
  const task = await project.transact(async (tx) => {
    const now = await tx.task(id);
    if (!canRepair(now)) return undefined;
    await tx.append(id, "repair.started", { feedback });
    return now;
  });
  if (!task) return false;
  const trouble = task.reconciliation ? `conflicts with ${task.target}` : "failed its checks";
  project.progress({
    kind: "info",
    task: id,
    text: `${id} ${trouble}. Repair turn ${task.repairs + 1} of ${task.agent?.repairTurns}.`,
  });
  return true;
}
