import { userInfo } from "node:os";
import { currentEnvironment } from "../base/environment.js";
import type { ProcessId } from "../base/processes.js";
import type { Actor } from "../model/outcome.js";
import type { Place } from "../scope/parse.js";
import type { Slot } from "./slots.js";

/** Who calls, and from where. */
export interface Caller {
  actor: Actor;
  /** For an agent that the user started: its guarded session if that is known, and the tasks that it has claimed. */
  session?: { id?: string; process?: ProcessId; tasks: string[] };
  /** Where its patterns start from. */
  place: Place;
  /** The workspace that it runs in. */
  here?: Slot;
  /** Serves calls on a socket, for an agent of this caller's that cannot open the store. Returns the way to stop. */
  serveAgent(socket: string, task: string, workspace: string, confined: boolean): Promise<() => Promise<void>>;
}

export function currentActor(): Actor {
  const { AMBIT_TASK, USER, LOGNAME } = currentEnvironment();
  const name = USER || LOGNAME || loginName();
  return AMBIT_TASK ? { kind: "agent", name, task: AMBIT_TASK } : { kind: "person", name };
}

function loginName(): string {
  try {
    return userInfo().username;
  } catch {
    return `uid ${process.getuid?.()}`; // Containers often run as a user with no entry in /etc/passwd.
  }
}
