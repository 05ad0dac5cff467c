import { join } from "node:path";
import { readJson, writeJson } from "../base/files.js";
import type { ProcessId } from "../base/processes.js";

/** A session of an agent CLI that the user started in the checkout. */
export interface Session {
  agent: string;
  id: string;
  /** The CLI's process. Ambit treats every descendant of it as an agent, never as a person. */
  process?: ProcessId;
  /** The ids of the tasks that the session has claimed, oldest first. */
  tasks: string[];
  /** The time of the session's last claim request, if the write guard has not seen the reply yet. */
  claimingSince?: number;
}

export function sessionsFolder(stateDir: string): string {
  return join(stateDir, "sessions");
}

function sessionPath(stateDir: string, agent: string, id: string): string {
  return join(sessionsFolder(stateDir), `${agent}-${encodeURIComponent(id).slice(-200)}.json`);
}

export function readSession(stateDir: string, agent: string, id: string): Session | undefined {
  return readJson<Session>(sessionPath(stateDir, agent, id));
}

export function writeSession(stateDir: string, session: Session): void {
  writeJson(sessionPath(stateDir, session.agent, session.id), session);
}
