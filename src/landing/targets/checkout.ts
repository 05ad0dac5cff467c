import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { attempt } from "../../base/attempt.js";
import { parentsOf, statOf } from "../../base/files.js";
import { processesIn } from "../../base/processes.js";
import { slotAt } from "../../context/slots.js";
import { Git } from "../../git/git.js";
import { type Change, gitlinkMode } from "../../git/objects.js";
import {
  branchOf,
  type Location,
  linkedWorktrees,
  mainWorktree,
  readRebaseState,
  unfinishedOperation,
  type Worktree,
} from "../../git/repository.js";
import { statusOf } from "../../git/status.js";

/** The worktree that has a branch checked out, and its unfinished git operation, if any. */
export type Checkout = Worktree & { operation?: string };

export async function checkoutOf(location: Location, branch: string): Promise<Checkout | undefined> {
  for (const worktree of [mainWorktree(location) ?? [], linkedWorktrees(location.commonDir)].flat()) {
    if (!statOf(worktree.path)) continue;
    // A rebase detaches HEAD, and `git rebase --abort` would reset the branch and undo a landing.
    if (readRebaseState(worktree.gitDir, "head-name") === `refs/heads/${branch}`)
      return { ...worktree, operation: "rebase" };
    if ((await branchOf(worktree)) === branch) return { ...worktree, operation: unfinishedOperation(worktree.gitDir) };
  }
  return undefined;
}

/**
 * A worktree of the user's in which git is switching branches. Its HEAD names the new branch only at the end, so a move
 * of that branch meanwhile would leave its reversal staged there. Git holds the index lock for only a part of that
 * time, so this goes by the running commands, where the system shows them.
 */
export function switchingWorktree(location: Location): Worktree | undefined {
  return [mainWorktree(location) ?? [], linkedWorktrees(location.commonDir)]
    .flat()
    .filter((worktree) => !slotAt(worktree))
    .find(({ path }) => processesIn(path).some((command) => /^(\S*\/)?git\b.* (switch|checkout) /.test(command)));
}

function caseFolder(ignoreCase: boolean): (path: string) => string {
  // A disk that ignores case is a Mac's, and there a name is also the same in every Unicode form.
  return (path) => (ignoreCase ? path.normalize("NFC").toLowerCase() : path);
}

/** Existing files where these changes add files. Git refuses to overwrite untracked files, but not ignored ones. */
export function obstacles(checkout: string, changes: Change[], ignoreCase: boolean): string[] {
  const fold = caseFolder(ignoreCase);
  const removed = new Set(changes.filter(({ after }) => !after).map(({ path }) => fold(path)));
  const found = changes.flatMap(({ path, before, after }) => {
    if (before || !after) return [];
    const file = [...parentsOf(path), path].find((part) => statOf(join(checkout, part))?.isDirectory() === false);
    if (file !== undefined) return [file];
    if (after.mode === gitlinkMode || !statOf(join(checkout, path))) return [];
    const entries = attempt(() => readdirSync(join(checkout, path), { recursive: true, withFileTypes: true }));
    // A folder that cannot be read may hold anything.
    if (!entries) return [path];
    return entries
      .filter((entry) => !entry.isDirectory())
      .map((entry) => relative(checkout, join(entry.parentPath, entry.name)));
  });
  return found.filter((path) => !removed.has(fold(path)));
}

/** The user's own files that these changes would overwrite: edited, staged, untracked or ignored. */
export async function overwrittenPaths(checkout: Worktree, changes: Change[], ignoreCase: boolean): Promise<string[]> {
  const fold = caseFolder(ignoreCase);
  const written = new Set(changes.map(({ path }) => fold(path)));
  // With only a few paths, name them so that git does not scan the whole tree.
  const only = changes.length <= 200 ? ["--", ...changes.map(({ path }) => `:(literal)${path}`)] : [];
  const dirty = await statusOf(new Git(checkout.path), ["--untracked-files=no", "--ignore-submodules=all", ...only]);
  const edited = dirty.map(({ path }) => path).filter((path) => written.has(fold(path)));
  return [...new Set([...edited, ...obstacles(checkout.path, changes, ignoreCase)])].sort();
}
