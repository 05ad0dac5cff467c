import { rmSync } from "node:fs";
import { join } from "node:path";
import { listFolder, readJson, statOf } from "../base/files.js";
import { ancestors, commandOf, identify, isDead, isSameProcess, type ProcessId } from "../base/processes.js";
import { dialects } from "./dialects.js";
import { readSession, type Session, sessionsFolder } from "./session-file.js";

const retentionMs = 14 * 86_400_000;

function sessionFiles(stateDir: string): string[] {
  const folder = sessionsFolder(stateDir);
  return listFolder(folder)
    .filter((name) => name.endsWith(".json"))
    .map((name) => join(folder, name));
}

/** All recorded sessions, with the most recently active one last. */
export function allSessions(stateDir: string): Session[] {
  const files = sessionFiles(stateDir).map((file) => ({ file, at: statOf(file)?.mtimeMs ?? 0 }));
  return files.sort((a, b) => a.at - b.at).flatMap(({ file }) => readJson<Session>(file) ?? []);
}

/** The CLI that called this hook: the nearest ancestor that is not a shell, if its path contains the agent's name. */
export function callingCli(agent: string): ProcessId | undefined {
  for (const pid of ancestors()) {
    const [program = "", ...args] = commandOf(pid);
    if (/(^|[/-])(ba|da|z|fi|k)?sh$/.test(program)) continue;
    const script = args.find((arg) => !arg.startsWith("-")) ?? "";
    return [program, script].some((word) => word.split("/").slice(-4).join("/").includes(agent))
      ? identify(pid)
      : undefined;
  }
  return undefined;
}

/** The session that started this process, from its shell or as its MCP server. */
export function parentSession(stateDir: string): Session | undefined {
  for (const { name, sessionVariables = [] } of dialects) {
    for (const id of sessionVariables.map((variable) => process.env[variable])) {
      const session = id && readSession(stateDir, name, id);
      if (session) return session;
    }
  }
  const sessions = allSessions(stateDir).filter(({ process }) => process);
  if (sessions.length === 0) return undefined;
  const ancestorPids = [...ancestors()];
  return sessions.findLast(
    ({ process }) => process && ancestorPids.includes(process.pid) && isSameProcess(process, identify(process.pid)),
  );
}

/** Whether another session, which may still be running, works on a task. */
export function belongsToOtherSession(
  stateDir: string,
  own: { id?: string; process?: ProcessId } | undefined,
  task: string,
): boolean {
  const isOwn = (other: Session) => other.id === own?.id || isSameProcess(other.process, own?.process);
  return allSessions(stateDir).some(
    (other) => other.tasks.includes(task) && !isOwn(other) && !(other.process && isDead(other.process)),
  );
}

export function removeOldSessions(stateDir: string): void {
  for (const file of sessionFiles(stateDir)) {
    const process = readJson<Session>(file)?.process;
    if ((statOf(file)?.mtimeMs ?? 0) < Date.now() - retentionMs && (!process || isDead(process)))
      rmSync(file, { force: true });
  }
}
