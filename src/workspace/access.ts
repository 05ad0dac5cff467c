import { UserError } from "../base/errors.js";
import { reopenFolder } from "../base/folders.js";
import { listSome } from "../base/words.js";
import type { Slot } from "../context/slots.js";
import { GitError, type GitResult } from "../git/git.js";

const denied = /Permission denied|Operation not permitted/;

/** Git only warns of a folder that it cannot read or a file that it cannot delete, and goes on without it. */
export function requireAccess(result: GitResult): GitResult {
  const lines = result.stderr.split("\n").filter((line) => denied.test(line) && !/unable to access/.test(line));
  if (lines.length > 0) throw new GitError([], lines.join("\n"));
  return result;
}

function denialOf(error: unknown): string | undefined {
  const said = error instanceof GitError ? error.reason : error instanceof UserError ? "" : String(error);
  const lines = said.split("\n").filter((line) => denied.test(line) || /\bEACCES\b/.test(line));
  return lines.length > 0 ? listSome([...new Set(lines)], 2) : undefined;
}

/** Runs `work` on a worktree, and once more after taking back any access that a program had taken away. */
export async function withAccess<T>(slot: Slot, work: () => Promise<T>): Promise<T> {
  for (let isReopened = false; ; isReopened = true) {
    try {
      return await work();
    } catch (error) {
      const denial = denialOf(error);
      if (!denial) throw error;
      if (isReopened)
        throw new UserError("no-access", `Ambit may not read or change part of ${slot.path}: ${denial}`, [
          "Remove it, or make yourself its owner. The worktree is kept as it is.",
        ]);
      reopenFolder(slot.path, { files: true });
    }
  }
}
