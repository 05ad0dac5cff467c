import { closeSync, openSync, readFileSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../base/attempt.js";
import { listFolder, readText } from "../base/files.js";

// `git worktree add` writes its files one by one. If it is killed or stopped part way, it leaves a HEAD of zeros or an
// empty `commondir`. Every fetch in the repository then fails, including the user's own.

const lockReasonPrefix = "Ambit is adding this worktree at ";

/**
 * Flags for `git worktree add`. Git writes the lock reason first, so it identifies even a half-made worktree as
 * Ambit's.
 */
export function addingLockFlags(commit: string): string[] {
  return ["--lock", "--reason", `${lockReasonPrefix}${commit}`];
}

export function removeAddingLock(gitDir: string): void {
  rmSync(join(gitDir, "locked"), { force: true });
}

/**
 * Reads and writes through one descriptor, so that a file which git has replaced in the meantime is not overwritten.
 */
function completeFile(file: string, unfinished: string, text: string): void {
  const descriptor = openSync(file, "r+");
  try {
    if (readFileSync(descriptor, "utf8") === unfinished) writeSync(descriptor, text, 0);
  } finally {
    closeSync(descriptor);
  }
}

/** Repairs half-made worktrees. It writes what git would have written, so a stopped git can still continue safely. */
export function repairPartialWorktrees(commonDir: string): void {
  for (const name of listFolder(join(commonDir, "worktrees"))) {
    const gitDir = join(commonDir, "worktrees", name);
    const reason = readText(join(gitDir, "locked"));
    if (!reason?.startsWith(lockReasonPrefix)) continue;
    const head = reason.slice(lockReasonPrefix.length);
    // A missing file does not break a fetch, so errors are ignored.
    attempt(() => completeFile(join(gitDir, "HEAD"), head.replace(/\w/g, "0"), head));
    attempt(() => completeFile(join(gitDir, "commondir"), "", "../..\n"));
  }
}
