import { quoted } from "../../model/describe/task.js";
import type { PathHolders, TaskDetail, TaskSummary } from "../../model/outcome.js";
import { clip } from "../watch/columns.js";
import { phaseOf } from "./activity.js";
import { baseText, stackTree } from "./stack-tree.js";
import type { Colors } from "./terminal.js";

/** The stack of the task that `show` is about, one line for each task. */
export function stackLines(c: Colors, { task: shown, stack = [] }: TaskDetail): string[] {
  const width = (process.stdout.columns || 80) - 2;
  return stackTree(stack).map((row) => {
    const { task, branch, isDrawnInFull } = row;
    const isShown = task.id === shown.id;
    const label = [task.name, isShown && "(this task)", !isDrawnInFull && `(${baseText(row)})`].filter(Boolean);
    const text = clip(`${label.join(" ")}: ${task.state}`, Math.max(20, width - task.id.length - 2 - branch.length));
    return `${task.id}  ${branch}${isShown ? c.bold(text) : text}`;
  });
}

/** The tasks that hold a path, wait for it, or have a proposal for it. */
export function holderLines(c: Colors, { holders, lapsed = [] }: PathHolders): string[] {
  const all = [...lapsed, ...holders];
  const modes = new Map(all.map(({ task, mode }) => [task.id, mode]));
  const holding = ({ id, claim }: TaskSummary) =>
    claim === "lapsed" ? "lapsed" : `${claim === "waiting" ? "waits to " : ""}${modes.get(id)}`;
  return stackTree(all.map(({ task }) => task)).flatMap((row) => {
    const { task, branch, guide } = row;
    const title = `${task.name ? `${task.name}: ` : ""}${quoted(task.intent)}`;
    return [
      `${branch}${task.id}  ${holding(task)}  ${title} (${task.holder}; ${phaseOf(c, task)}; ${baseText(row)})`,
      ...(task.claim === "lapsed"
        ? [`${guide}  ${c.dim("It blocks nothing, but a stacked task would build on its proposal.")}`]
        : []),
    ];
  });
}
