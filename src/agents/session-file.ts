import { join } from "node:path";
import { readJson, writeJson } from "../base/files.js";
import type { ProcessId } from "../base/processes.js";

/** A session of an agent CLI that the user started in the checkout. */
export interface Session {
  agent: string;
  id: string;
  /** The CLI itself. What descends from it is an agent, never a person. */
  process?: ProcessId;
  /** Those that it has claimed, the newest last. */
  tasks: string[];
  /** When it last asked for a claim whose answer the guard has not seen. */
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
