// A task that has proposed lends its paths. Ambit cannot make the user's own agent wait, so the guard denies its edits.

import type { Context } from "../../context/context.js";
import { quoted } from "../../model/describe/task.js";
import { isAtWork } from "../../model/stack/facts.js";
import type { Task } from "../../model/task.js";
import { matches } from "../../scope/match.js";
import { sharersAtWork } from "../tasks/stack/at-work.js";

/** Whether another task may begin a turn on this one's paths at any moment. */
export function hasLentPaths(task: Task): boolean {
  return task.sharesWith !== undefined && !isAtWork(task);
}

/** Returns why the task may not edit a path of its own now, or undefined if it may. */
export async function whyNotNow(
  { repo, settings: { rules } }: Context<"repo" | "settings">,
  task: Task,
  path: string,
): Promise<string | undefined> {
  if (!hasLentPaths(task)) return undefined;
  const onPath = ({ scope }: Task) => scope.filter((entry) => matches(entry, path, rules));
  const atWork = await sharersAtWork(repo.store, { ...task, scope: onPath(task) }, rules);
  const other = atWork.find((it) => onPath(it).length > 0);
  if (!other) return undefined;
  return [
    `Ambit denied this edit: your task ${task.id} holds ${path} together with ${other.id}, ${quoted(other.intent)}, which is at work on it now.`,
    `Edit it when that task has proposed its work. ${other.agent ? `To wait for that: ambit wait ${other.id}` : `To see how far it is: ambit show ${other.id}`}`,
  ].join("\n");
}
