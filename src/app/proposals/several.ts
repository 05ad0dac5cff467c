import { UserError } from "../../base/errors.js";
import { count } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import type { Outcome, Several, TaskOutcome } from "../../model/outcome.js";
import type { Task } from "../../model/task.js";
import { summaryOf } from "../tasks/summary.js";
import { failure } from "./report.js";

/** Reports a task's error as that task's outcome, so that it does not stop the other tasks of the same command. */
export async function asOutcome<T>(
  { repo, signal }: Context<"repo" | "signal">,
  { id }: Task,
  work: () => Promise<T>,
): Promise<T | TaskOutcome> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof UserError) || signal.aborted) throw error;
    return failure(error, await summaryOf(repo.store, id));
  }
}

export function combine(results: TaskOutcome[]): Outcome {
  const [only] = results;
  return only && results.length === 1 ? only : tally(results);
}

export function tally(results: TaskOutcome[]): Several {
  const succeeded = results.filter(({ outcome }) =>
    ["landed", "started", "resolved", "proposed", "queued", "in-review", "unchanged", "ok"].includes(outcome),
  ).length;
  const landed = results.filter(({ outcome }) => outcome === "landed").length;
  const queued = results.filter(({ outcome }) => outcome === "queued").length;
  const waiting = queued > 0 ? ` Cleared, and waiting for a parent: ${count(queued, "task")}.` : "";
  const outcome = succeeded < results.length ? "partial" : landed === results.length ? "landed" : "ok";
  return {
    outcome,
    results,
    message: `${landed || succeeded} of ${count(results.length, "task")} ${landed > 0 ? "landed" : "succeeded"}.${waiting}`,
  };
}
