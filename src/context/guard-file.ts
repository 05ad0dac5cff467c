import { rmSync } from "node:fs";
import { join } from "node:path";
import { readJson, writeJson } from "../base/files.js";
import type { PathRules, Scope } from "../scope/region.js";

/**
 * What the write guard needs to allow an edit without opening the store. The file exists only while the task has no
 * unread notices. It is written and deleted inside transactions, so it is never older than the task's last event.
 */
export interface GuardFile {
  workspace: string;
  scope: Scope;
  rules: PathRules;
  /** After this time, the guard opens the store, which renews the lease and reads the config again. */
  validUntil: number;
}

function guardPath(stateDir: string, task: string): string {
  return join(stateDir, "tasks", task, "guard.json");
}

export function readGuardFile(stateDir: string, task: string): GuardFile | undefined {
  const file = readJson<GuardFile>(guardPath(stateDir, task));
  return file && file.validUntil > Date.now() ? file : undefined;
}

export function writeGuardFile(stateDir: string, task: string, file: GuardFile): void {
  writeJson(guardPath(stateDir, task), file);
}

export function dropGuardFile(stateDir: string, task: string): void {
  rmSync(guardPath(stateDir, task), { force: true });
}
