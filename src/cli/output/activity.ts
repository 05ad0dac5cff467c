import { formatDuration } from "../../base/duration.js";
import type { Activity, Phase, TaskSummary, Wait } from "../../model/outcome.js";
import type { Colors } from "./terminal.js";

const phaseColors = {
  waiting: "yellow",
  working: "cyan",
  proposed: "magenta",
  landing: "blue",
  reconciling: "red",
  "in-review": "magenta",
  held: "red",
  landed: "green",
  released: "dim",
} satisfies Record<Phase, keyof Colors>;

function waitText({ kind, task, name = task, path, until }: Wait): string[] {
  const goal = `${name} to ${until === "proposed" ? "propose" : "land"}`;
  switch (kind) {
    case "path":
      return [until === "started" ? `${name}, which is ahead in line for ${path}` : `${goal} its work on ${path}`];
    case "pass-limit":
      return [`${name}, which may not be passed again, to get ${path}`];
    case "after":
      return [until === "proposed" ? `${goal} its work` : goal];
    case "parent":
      return [goal];
    case "stack-depth":
      return [`the stack of ${name} to get shorter (stack_depth)`];
    case "stack-conflict":
      return [`${goal}, since its work does not merge`];
    case "stack-branch":
      return [`${goal}, since its branch lacks other work on these paths`];
    case "turn":
      return [`the turn of ${name} to end`];
    case "job":
      return ["a free job"];
    // The activity's own text says these.
    case "queue":
    case "usage-limit":
      return [];
  }
}

/** What a task is doing and what it waits for, in one phrase. */
export function activityText({ activity, waitsFor = [], state }: TaskSummary): string {
  if (!activity) return state;
  const [first, ...others] = waitsFor.flatMap(waitText);
  if (first) return `${activity.text} for ${first}${others.length > 0 ? `, and for ${others.length} more` : ""}`;
  return activity.action ? `${activity.text}: ${activity.action}` : activity.text;
}

/** How long something has lasted, in whole units. */
export function elapsedText({ since }: Activity, now = Date.now()): string {
  return formatDuration(Math.max(0, Math.floor((now - Date.parse(since)) / 1000)) * 1000);
}

/** The phase of a task, except that one whose agent has crashed or was stopped is not called working. */
function phaseLabel({ phase, needs }: TaskSummary): string {
  return phase === "working" && needs ? "stopped" : phase;
}

export function phaseOf(c: Colors, task: TaskSummary, width = 0): string {
  const label = phaseLabel(task);
  return c[label === task.phase ? phaseColors[task.phase] : "red"](label.padEnd(width));
}
