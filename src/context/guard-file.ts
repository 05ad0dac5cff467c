import { rmSync } from "node:fs";
import { join } from "node:path";
import { readJson, writeJson } from "../base/files.js";
import type { PathRules, Scope } from "../scope/region.js";

/**
 * What the write guard needs to allow an edit without opening the store. It exists only while the task has nothing to
 * hear. It is written and dropped inside transactions, so it never outlives an event of its task.
 */
export interface GuardFile {
  workspace: string;
  scope: Scope;
  rules: PathRules;
  /** After this the guard goes to the store, which renews the lease and reads the config anew. */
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
