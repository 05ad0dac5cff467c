// What a reviewer is told about a proposal's checks.

import { UserError } from "../../../base/errors.js";
import type { Context } from "../../../context/context.js";
import { explainReviewCheck } from "../../../model/describe/review.js";
import { wasChecked } from "../../../model/describe/task.js";
import type { ReviewResult, Success, TaskSummary } from "../../../model/outcome.js";
import type { Task } from "../../../model/task.js";
import { isRejectedByHook } from "../../../model/task-parts/commit-message.js";
import { reviewCheckOf } from "../../../model/task-parts/review-check.js";
import { versionOf } from "../../../model/version.js";
import { rewordOptions } from "../../commits/message.js";
import { optionFor, taskOption } from "../../tasks/options.js";
import { knownTipFor } from "../../tasks/tip.js";

function currentTip(ctx: Context<"repo" | "settings">, task: Task): Promise<string | undefined> {
  return knownTipFor(ctx, task).then(
    ({ commit }) => commit,
    (error) => (error instanceof UserError ? undefined : Promise.reject(error)),
  );
}

/** Returns undefined unless the task waits for review, with a result for this very proposal. */
export async function reviewResultOf(ctx: Context<"repo" | "settings">, task: Task): Promise<ReviewResult | undefined> {
  const check = reviewCheckOf(task);
  if (!check) return undefined;
  const { result, checks, tip, conflicts = false, notes = [] } = check;
  const targetMoved = tip !== undefined && (await currentTip(ctx, task)) !== tip;
  return {
    result,
    checks,
    checked: result === "pass" && !conflicts && wasChecked(checks),
    tip,
    targetMoved,
    conflicts,
    summary: [explainReviewCheck(check, targetMoved), ...notes].join(" "),
  };
}

/** The outcome of a task that waits for review. It is `proposed` whatever the checks said. */
export async function proposedForReview(
  ctx: Context<"repo" | "settings">,
  task: Task,
  summary: TaskSummary,
): Promise<Success> {
  const { id, proposal, agent } = task;
  const review = await reviewResultOf(ctx, task);
  const hasFailed = review?.result === "fail";
  const version = proposal && versionOf(proposal);
  const fix = agent
    ? taskOption("resume", id, "Give the agent this output, to fix the failure")
    : taskOption("propose", id, `Propose it again, after fixing it in ${summary.workspace ?? "its workspace"}`);
  const isOutdated = review?.targetMoved || review?.result === "not-run";
  const description = hasFailed ? "Or check it again, and land it if it passes" : "Land it";
  return {
    outcome: "proposed",
    task: summary,
    message: `Proposed ${id}, which stayed within its scope. It waits for a person's review.\n${review?.summary ?? "It is not checked yet."}`,
    outside: task.outside.paths,
    checks: review?.checks ?? [],
    checked: review?.checked ?? false,
    options: [
      taskOption("diff", id, "See what it changed"),
      ...(!hasFailed ? [] : isRejectedByHook(review.checks) ? rewordOptions(task) : [fix]),
      ...(isOutdated ? [taskOption("check", id, "Check it again")] : []),
      optionFor({ kind: "land", task: id, version, description }),
    ],
  };
}

/** The journal does not know whether the target has moved, so a task's `state` gets that here. */
export function withTargetMoved(summary: TaskSummary, hasMoved = false): TaskSummary {
  return hasMoved ? { ...summary, state: `${summary.state}; ${summary.target} has moved since` } : summary;
}

/** The same for a list. Git is asked once for each target that has a checked review. */
export async function withMovedTargets(
  ctx: Context<"repo" | "settings">,
  tasks: Task[],
  summaries: TaskSummary[],
): Promise<TaskSummary[]> {
  const tips = new Map<string, string | undefined>();
  const moved = new Set<string>();
  for (const task of tasks) {
    const tip = reviewCheckOf(task)?.tip;
    if (tip && !tips.has(task.target)) tips.set(task.target, await currentTip(ctx, task));
    if (tip && tips.get(task.target) !== tip) moved.add(task.id);
  }
  return summaries.map((summary) => withTargetMoved(summary, moved.has(summary.id)));
}
