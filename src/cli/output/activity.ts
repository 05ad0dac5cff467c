import { formatDuration } from "../../base/duration.js";
import { listSome } from "../../base/words.js";
import type { Activity, TaskSummary, Wait } from "../../model/outcome.js";

function waitText({ kind, task, name = task, path }: Wait): string[] {
  if (kind === "path") return [`${name}, which has ${path}`];
  if (kind === "after") return [`${name} to land`];
  // For the other kinds, the activity's own text says it.
  return kind === "job" ? ["a free job"] : [];
}

/** What a task is doing and what it waits for, in one phrase. */
export function activityText({ activity, waitsFor = [], state }: TaskSummary): string {
  if (!activity) return state;
  const waits = waitsFor.flatMap(waitText);
  if (waits.length > 0) return `${activity.text} for ${listSome(waits, 1)}`;
  return activity.action ? `${activity.text}: ${activity.action}` : activity.text;
}

/** How long something has lasted, in whole units. */
export function elapsedText({ since }: Activity, now = Date.now()): string {
  return formatDuration(Math.max(0, Math.floor((now - Date.parse(since)) / 1000)) * 1000);
}

/** The phase of a task, except that one whose agent has crashed or was stopped is not called working. */
export function phaseLabel({ phase, needs }: TaskSummary): string {
  return phase === "working" && needs ? "stopped" : phase;
}
