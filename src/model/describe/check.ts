import type { RunReason, StartedCheck } from "../queue.js";

/** The progress line for a check of `subject`. */
export function describeCheckStart(subject: string, name: string, runReason: RunReason): string {
  if (runReason === "baseline") return `Checking whether the target fails too: ${name}`;
  return `Checking ${subject}${runReason === "again" ? " again, after a failure" : ""}: ${name}`;
}

export function describeQueueCheck({ name, reason = "first", tasks = [], bisectOf }: StartedCheck): string {
  if (bisectOf && reason !== "baseline")
    return `Bisecting a failure, with ${tasks.length} of ${bisectOf} tasks${reason === "again" ? " again" : ""}: ${name}`;
  return describeCheckStart(tasks.length > 1 ? `${tasks.length} tasks together` : "the merged tree", name, reason);
}
