import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { statOf } from "../base/files.js";
import { Git } from "../git/git.js";
import { type Change, gitlinkMode } from "../git/objects.js";
import {
  branchOf,
  type Location,
  linkedWorktrees,
  mainWorktree,
  rebaseNote,
  unfinishedOperation,
  type Worktree,
} from "../git/repository.js";
import { statusOf } from "../git/status.js";

/** The work tree that has a branch checked out, and what it is in the middle of. */
export async function checkoutOf(
  location: Location,
  branch: string,
): Promise<(Worktree & { operation?: string }) | undefined> {
  for (const worktree of [mainWorktree(location) ?? [], linkedWorktrees(location.commonDir)].flat()) {
    if (!statOf(worktree.path)) continue;
    // A rebase detaches HEAD, and `git rebase --abort` would put the branch back over a landing.
    if (rebaseNote(worktree.gitDir, "head-name") === `refs/heads/${branch}`)
      return { ...worktree, operation: "rebase" };
    if ((await branchOf(worktree)) === branch) return { ...worktree, operation: unfinishedOperation(worktree.gitDir) };
  }
  return undefined;
}

export function parentsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/**
 * The user's own files that these changes would overwrite: edited, staged, untracked or ignored. Git refuses the
 * first three, but destroys ignored files without a word.
 */
export async function pathsInTheWay(checkout: Worktree, changes: Change[], ignoreCase: boolean): Promise<string[]> {
  const fold = (path: string) => (ignoreCase ? path.toLowerCase() : path);
  const written = new Set(changes.map(({ path }) => fold(path)));
  const removed = new Set(changes.filter(({ after }) => !after).map(({ path }) => fold(path)));
  // With few paths, git need not look at the rest of the tree.
  const only = changes.length <= 200 ? ["--", ...changes.map(({ path }) => `:(literal)${path}`)] : [];
  const dirty = await statusOf(new Git(checkout.path), ["--untracked-files=no", "--ignore-submodules=all", ...only]);
  const found = new Set(dirty.map(({ path }) => path).filter((path) => written.has(fold(path))));

  for (const { path, before, after } of changes) {
    if (before || !after) continue;
    const obstacle = [...parentsOf(path), path].find(
      (part) => statOf(join(checkout.path, part))?.isDirectory() === false,
    );
    if (obstacle !== undefined) {
      if (!removed.has(fold(obstacle))) found.add(obstacle);
    } else if (after.mode !== gitlinkMode && statOf(join(checkout.path, path))) {
      for (const entry of readdirSync(join(checkout.path, path), { recursive: true, withFileTypes: true })) {
        const inner = relative(checkout.path, join(entry.parentPath, entry.name));
        if (!entry.isDirectory() && !removed.has(fold(inner))) found.add(inner);
      }
    }
  }
  return [...found].sort();
}
