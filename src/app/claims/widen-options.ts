// What a task can do when it was refused more paths. Each option must work for the one who asked.

import type { Caller } from "../../context/caller.js";
import type { Collision } from "../../model/grants.js";
import type { Option } from "../../model/outcome.js";
import { canEverLend } from "../../model/stack/line.js";
import type { Task } from "../../model/task.js";
import { taskOption } from "../tasks/options.js";

/** Says when `widen --wait` would bring the work of these holders. */
export function whenLent(task: Task, found: Collision[]): string {
  const when = found.every(({ task: holder }) => canEverLend(holder, task)) ? "is proposed" : "has landed";
  return `as soon as that ${when}`;
}

/** The sandbox refuses the commands that begin or end a task. */
export function isConfined({ actor }: Caller, task: Task): boolean {
  return actor.task === task.id && Boolean(task.agent?.sandbox);
}

/** Only a person may land a task that is to be reviewed. */
export function finishOptions(caller: Caller, task: Task): Option[] {
  if (isConfined(caller, task)) return [];
  return task.land === "review" && caller.actor.kind === "agent"
    ? [taskOption("propose", task.id, "Offer for review what can be done without it")]
    : [taskOption("land", task.id, "Land what can be done without it")];
}

/** A last line for the refusal, since no command is needed for this. */
export function orEndYourTurn({ actor }: Caller, task: Task): string {
  return actor.task === task.id && task.turn
    ? "\nYou may also do what you can without it, say what is missing, and end your turn."
    : "";
}
