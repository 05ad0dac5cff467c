import { UserError } from "../base/errors.js";
import type { ConflictCard } from "./cards/card.js";
import type { Actor } from "./outcome.js";
import type { Task } from "./task.js";

// A task's workspace, processes and logs stay with the clone in which it was requested.

/** The caller's team, or its transaction's actor. Without a shared store, every task is local. */
type Here = Pick<Actor, "clone" | "machine"> | undefined;

export function isElsewhere({ requestedBy: { clone } }: Task, here: Here): boolean {
  return clone !== undefined && clone !== here?.clone;
}

/** A local branch exists only in its clone. Any other conflict can be resolved on any machine. */
export function isCardElsewhere({ question: { subject } }: ConflictCard, here: Here): boolean {
  return subject.kind === "branch" && subject.clone !== here?.clone;
}

export function describeLocation({ requestedBy: { machine } }: Task, here: Here): string {
  return machine === here?.machine ? `in another clone on ${machine}` : `on ${machine}`;
}

/** Throws if the task's workspace is in another clone. `command` is the refused command, without `ambit`. */
export function requireHere(task: Task, here: Here, command: string): void {
  if (!isElsewhere(task, here)) return;
  const { id, holder, phase } = task;
  throw new UserError(
    "other-machine",
    `${id} (${holder}) is ${phase}, and its workspace is ${describeLocation(task, here)}.`,
    [
      `Run it there: ambit ${command}`,
      `Or end its claim from here, which leaves its work where it is: ambit release ${id}`,
    ],
  );
}

export function holderOn(holder: string, { machine }: Actor): string {
  return machine === undefined ? holder : `${holder} on ${machine}`;
}
