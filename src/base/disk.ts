import { statfsSync } from "node:fs";
import { attempt } from "./attempt.js";
import { failedWith, messageOf, UserError } from "./errors.js";

/** The words of the system, git and SQLite for a lack of room. */
const noRoom = /no space left on device|disk quota exceeded|database or disk is full|out of diskspace/i;
const objectsDenied = /insufficient permission for adding an object/;

/** The bytes that this user may still write where `path` is, or Infinity if the file system does not say. */
export function freeBytes(path: string): number {
  const stats = attempt(() => statfsSync(path));
  if (!stats?.blocks) return Infinity;
  return (process.getuid?.() === 0 ? stats.bfree : stats.bavail) * stats.bsize;
}

export function diskFull(detail: string): UserError {
  return new UserError("disk-full", `The disk is full: ${detail}`, [
    "Make room, and try again. To remove idle worktrees and old logs: ambit gc",
  ]);
}

/** Words an error that the disk caused as one that the user can fix, and returns any other error unchanged. */
export function explainDisk(error: unknown): unknown {
  if (error instanceof UserError) return error;
  if (failedWith(error, "ENOSPC", "EDQUOT") || noRoom.test(messageOf(error))) return diskFull(messageOf(error));
  const isFileDenied = failedWith(error, "EACCES", "EPERM") && "path" in (error as Error);
  if (!isFileDenied && !objectsDenied.test(messageOf(error))) return error;
  return new UserError("no-access", `Ambit may not use a file that it needs: ${messageOf(error)}`, [
    "Give yourself access to it, and try again.",
  ]);
}
