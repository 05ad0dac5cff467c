// The locks that a killed git leaves on refs.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { statOf } from "../base/files.js";
import { isOpenAnywhere } from "../base/processes.js";
import { pause } from "../base/timing.js";

const refLockMs = 10_000;

/** With the default format, each ref has a lock of its own, which git names. */
export const ownRefLock = /^(?:fatal|error): .*Unable to create '(\/.*\/refs\/ambit\/.*\.lock)': File exists/m;

/** With the reftable format, one lock is for all shared refs, and one for those of each worktree. Git names neither. */
export const tableIsLocked = /^(fatal|error): .*cannot lock references/m;

export function tableLock(gitDir: string): string {
  return join(gitDir, "reftable", "tables.list.lock");
}

/** Waits until a lock has gone or is old. Git holds one only briefly, so an old one may have been left by a killed git. */
async function outlast(lock: string, isLeft: () => boolean): Promise<void> {
  const createdAt = statOf(lock)?.mtimeMs;
  const deadline = Math.min(createdAt ?? 0, Date.now()) + refLockMs;
  const isSame = () => createdAt !== undefined && statOf(lock)?.mtimeMs === createdAt;
  while (isSame() && Date.now() <= deadline) await pause(25);
  if (isSame() && isLeft() && isSame()) rmSync(lock, { force: true });
}

/** Waits for the lock of one of Ambit's own refs, and removes it if it is old. */
export function waitForOwnLock(lock: string): Promise<void> {
  return outlast(lock, () => true);
}

/** This lock may be the user's. A git that lives has it open, so it is removed only if certainly none has. */
export function waitForTableLock(gitDir: string): Promise<void> {
  return outlast(tableLock(gitDir), () => isOpenAnywhere(tableLock(gitDir)) === false);
}

/** Removes an old lock file. Use it only for a ref that no work depends on. */
export function removeIfStale(lock: string): void {
  if (Date.now() > (statOf(lock)?.mtimeMs ?? Infinity) + refLockMs) rmSync(lock, { force: true });
}
