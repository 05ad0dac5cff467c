import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { describeConcern } from "../../model/concerns.js";
import { describeIncoming, incomingOf } from "../../model/describe/conflict.js";
import type { FailedTree } from "../../model/evidence.js";
import type { CheckResult, TaskOutcome } from "../../model/outcome.js";
import { canRepair } from "../../model/phases.js";
import type { Task } from "../../model/task.js";
import { hookCheck } from "../../model/task-parts/commit-message.js";
import { reviewCheckOf } from "../../model/task-parts/review-check.js";
import { labelsOf } from "../../model/violation.js";

function describeFailure(checks: CheckResult[], target: string): string {
  const failed = checks.filter(({ status }) => status === "failed" || status === "timed-out");
  if (failed.every(({ name }) => name === hookCheck))
    return [
      "The repository's commit-msg hook rejects the commit message. Change no file for this.",
      ...failed.map(({ output }) => output),
    ].join("\n");
  return [
    ...(failed.some(({ reused }) => reused)
      ? ["Your last turn changed nothing, so the checks were not run again."]
      : []),
    "Merged with the target, the work so far fails its checks. Fix that, without weakening the checks.",
    `The cause may be newer work on ${target}. Your files have that too, unless \`git log HEAD..${target}\` lists it.`,
    ...failed.map(({ name, command, output }) => `${name} (${command}):\n${output}`),
  ].join("\n");
}

/** Explains to a task's agent why the task was returned. A conflict and an answer have their own prompts instead. */
export function feedbackFor(task: Task): string | undefined {
  const { verdict, proposal, heldBy, question, target } = task;
  if (question !== undefined) return undefined;
  if (verdict?.kind === "check-failed") return describeFailure(verdict.checks, target);
  const review = reviewCheckOf(task);
  if (review?.result === "fail") return describeFailure(review.checks, target);
  const withdrawn = (task.concerns ?? []).filter(({ kind }) => kind === "withdrawn-work");
  if (withdrawn.length > 0) return `This task ${withdrawn.map(describeConcern).join(", and ")}. Take that work out.`;
  const undeclared = heldBy ? labelsOf(proposal?.undeclared ?? []) : [];
  return undeclared.length > 0
    ? `The work so far changes paths outside the scope: ${listSome(undeclared, 50)}. Undo those changes.`
    : undefined;
}

/** Like `feedbackFor`, for a reconciliation that failed its check. Returns undefined if an agent cannot fix that. */
export function feedbackOnCheck({ target }: Task, outcome: TaskOutcome): string | undefined {
  if (outcome.outcome === "conflict") return outcome.message;
  return outcome.outcome === "check-failed" && !outcome.targetRed ? describeFailure(outcome.checks, target) : undefined;
}

function failedTreeOf(task: Task): FailedTree | undefined {
  const { tree, checks = [] } = (task.verdict?.kind === "check-failed" ? task.verdict : reviewCheckOf(task)) ?? {};
  return tree === undefined ? undefined : { tree, checks };
}

/** Schedules a repair turn for the task's agent, if it has one left. Returns whether a turn was scheduled. */
export async function beginRepair(
  { repo, output }: Context<"repo" | "output">,
  id: string,
  feedback: string | undefined,
  failed?: FailedTree,
): Promise<boolean> {
  const task = await repo.transact(async (tx) => {
    const now = await tx.task(id);
    if (!canRepair(now)) return undefined;
    await tx.append(id, "repair.started", { feedback, failed: failed ?? failedTreeOf(now) });
    return now;
  });
  if (!task) return false;
  const problem = task.reconciliation
    ? `conflicts with ${describeIncoming(incomingOf(task))}`
    : task.commitMessage?.state === "rejected"
      ? "has a commit message that the hook rejects"
      : "failed its checks";
  output.progress({
    kind: "info",
    task: id,
    text: `${id} ${problem}. Repair turn ${task.repairs + 1} of ${task.agent?.repairTurns}.`,
  });
  return true;
}
