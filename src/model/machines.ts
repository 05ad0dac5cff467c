import { UserError } from "../base/errors.js";
import type { Task } from "./task.js";

// A task's workspace, processes and logs stay with the clone in which it was requested.

type Origin = { clone?: string; machine?: string };

export function homeOf(task: Task): Origin {
  return task.requestedBy as Origin;
}

/** `here` is the caller's team or its transaction's actor. Without a shared store there is no elsewhere. */
export function isElsewhere(task: Task, here: object | undefined): boolean {
  const { clone } = homeOf(task);
  return clone !== undefined && clone !== (here as Origin | undefined)?.clone;
}

/** Refuses what needs the task's workspace. `command` is the same request, less `ambit`. */
export function requireHere(task: Task, here: object | undefined, command: string): void {
  if (!isElsewhere(task, here)) return;
  const { id, holder, phase } = task;
  const { machine } = homeOf(task);
  const place = machine === (here as Origin).machine ? `in another clone on ${machine}` : `on ${machine}`;
  throw new UserError("other-machine", `${id} (${holder}) is ${phase}, and its workspace is ${place}.`, [
    `Run it there: ambit ${command}`,
    `Or end its claim from here, which leaves its work where it is: ambit release ${id}`,
  ]);
}

export function holderOn(holder: string, { machine }: Origin): string {
  return machine === undefined ? holder : `${holder} on ${machine}`;
}
