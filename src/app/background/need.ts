import { UserError } from "../../base/errors.js";
import type { Context } from "../../context/context.js";
import { nextStep } from "../../model/phases.js";
import { hasEnded, type Task } from "../../model/task.js";
import { earlierTasks } from "../claims/after.js";
import { isObstacleGone } from "./obstacles.js";

/** What a background task needs from the supervisor. */
export type Need =
  /** It has ended, or only a person can help it. */
  | "nothing"
  /** A process is working on it. */
  | "taken"
  /** It waits for the tasks that it comes after. */
  | "later"
  /** It waits for its paths, or for a job. */
  | "grant"
  /** It has a step to take now. */
  | "drive"
  /** A person must remove an obstacle, and need not say so. */
  | "watch"
  /** Its obstacle has gone. */
  | "retry";

export async function needOf(ctx: Context<"repo" | "settings">, task: Task): Promise<Need> {
  if (task.supervisor || task.turn) return "taken";
  if (hasEnded(task)) return "nothing";
  const step = nextStep(task);
  if (step === "await-after") {
    const { open, failed } = await earlierTasks(ctx.repo.store, task);
    // The reason that the task gave promises a start, which a release has made impossible.
    const isOutdated = failed.some(({ phase, updatedAt }) => phase === "released" && updatedAt > task.updatedAt);
    if (failed.length > 0) return task.halt?.outcome && !isOutdated ? "nothing" : "drive";
    return open.length > 0 && !task.halt?.outcome ? "later" : "drive";
  }
  if (step !== "report" && !task.halt?.outcome) return step === "wait" ? "grant" : "drive";
  // A missing target or checkout is an obstacle too.
  const isGone = await isObstacleGone(ctx, task).catch((error) =>
    error instanceof UserError ? false : Promise.reject(error),
  );
  return isGone === undefined ? "nothing" : isGone ? "retry" : "watch";
}
