// A new supervisor needs a moment to record itself. Without this note, every command that waits would start one too.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { readJson, writeJson } from "../../base/files.js";
import { isDead, isOnThisHost, type ProcessId } from "../../base/processes.js";
import type { Repo } from "../../context/repo.js";

const maxStartMs = 10_000;

function fileOf({ stateDir }: Repo): string {
  return join(stateDir, "supervisor-starting.json");
}

/** Call this before the process gets its hand-off, so that it cannot have forgotten the note already. */
export function noteStarting(repo: Repo, process: ProcessId): void {
  writeJson(fileOf(repo), { process, at: Date.now() });
}

export function forgetStarting(repo: Repo): void {
  rmSync(fileOf(repo), { force: true });
}

export function isStarting(repo: Repo): boolean {
  const note = readJson<{ process: ProcessId; at: number }>(fileOf(repo));
  return note !== undefined && Date.now() - note.at < maxStartMs && isOnThisHost(note.process) && !isDead(note.process);
}
