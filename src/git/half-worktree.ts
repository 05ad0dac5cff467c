import { closeSync, openSync, readFileSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../base/attempt.js";
import { namesIn, readText } from "../base/files.js";

// `git worktree add` writes its files one by one. Killed or stopped between two, it leaves a HEAD of zeros or an empty
// `commondir`, and then every fetch in the repository fails, the user's own too.

const mark = "Ambit is adding this worktree at ";

/** Flags for `git worktree add`. The reason is the first thing that git writes, so it tells ours from the user's. */
export function markedAsAdding(commit: string): string[] {
  return ["--lock", "--reason", `${mark}${commit}`];
}

export function markAsAdded(gitDir: string): void {
  rmSync(join(gitDir, "locked"), { force: true });
}

/** Through one descriptor, so that a file which git has replaced meanwhile is left alone. */
function fillIn(file: string, unfinished: string, text: string): void {
  const descriptor = openSync(file, "r+");
  try {
    if (readFileSync(descriptor, "utf8") === unfinished) writeSync(descriptor, text, 0);
  } finally {
    closeSync(descriptor);
  }
}

/** Writes what git was about to, so it does no harm to one that goes on later. */
export function mendHalfWorktrees(commonDir: string): void {
  for (const name of namesIn(join(commonDir, "worktrees"))) {
    const gitDir = join(commonDir, "worktrees", name);
    const reason = readText(join(gitDir, "locked"));
    if (!reason?.startsWith(mark)) continue;
    const head = reason.slice(mark.length);
    // A file that is not there yet, or any more, is in nobody's way.
    attempt(() => fillIn(join(gitDir, "HEAD"), head.replace(/\w/g, "0"), head));
    attempt(() => fillIn(join(gitDir, "commondir"), "", "../..\n"));
  }
}
