import { mkdirSync, realpathSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { attempt } from "../base/attempt.js";
import { explainDisk } from "../base/disk.js";
import { hasCode, messageOf, UserError } from "../base/errors.js";
import { isWithin, listFolder, readText, statOf } from "../base/files.js";
import { removeFolder, reopenFolder } from "../base/folders.js";
import { newId } from "../base/ids.js";
import { terminateGroup } from "../base/processes.js";
import { critical, pause } from "../base/timing.js";
import type { Repo } from "../context/repo.js";
import { gitIn, type Slot, slotAt, updateSlot } from "../context/slots.js";
import { addingLockFlags, removeAddingLock, repairPartialWorktrees } from "../git/half-worktree.js";
import { emptyHeadLog } from "../git/reflog.js";
import { linkedWorktrees, unfinishedOperation } from "../git/repository.js";
import { tryLock, type Unlock } from "../store/mutex.js";
import { requireAccess, withAccess } from "./access.js";

const maxLockWaitMs = 5000;
const leftoverSuffix = ".leftover";

/**
 * Concurrent git worktree commands can fail on each other's half-written files, so they run under a lock. If no
 * worktree has been added or removed for a while, the lock's holder is assumed to be suspended and the lock is ignored.
 */
async function withWorktreesLock<T>(repo: Repo, work: () => Promise<T>): Promise<T> {
  const began = Date.now();
  for (;;) {
    const unlock = tryLock(join(repo.stateDir, "locks", "worktrees"));
    const lastChange = statOf(join(repo.location.commonDir, "worktrees"))?.mtimeMs ?? 0;
    if (unlock || Date.now() > Math.max(began, lastChange) + maxLockWaitMs)
      return critical(() => work().finally(unlock));
    await pause(5 + Math.random() * 20);
  }
}

function lockFile(repo: Repo, path: string): string {
  return join(repo.stateDir, "locks", basename(path));
}

/** A process must hold this lock to reset, assign or remove a worktree. */
export function lockSlot(repo: Repo, path: string): Unlock | undefined {
  return tryLock(lockFile(repo, path));
}

export function workspacesFolder({ workspaces, checkout, home }: Repo): string {
  const unusable = (why: string) =>
    new UserError("bad-home", `Ambit cannot keep workspaces in ${home}: ${why}`, [
      "Set AMBIT_HOME to a folder outside the project.",
    ]);
  const inside = "it is inside the project, where tools would find the project's own dependencies in a parent folder.";
  if (isWithin(checkout, workspaces)) throw unusable(inside);
  try {
    mkdirSync(workspaces, { recursive: true });
  } catch (error) {
    throw unusable(messageOf(error));
  }
  const real = realpathSync(workspaces);
  if (isWithin(checkout, real)) throw unusable(inside);
  return real;
}

/** Creates and locks a worktree that has no files yet. */
export async function addSlot(
  repo: Repo,
  state: Pick<Slot, "kind" | "task">,
  commit: string,
): Promise<{ slot: Slot; unlock: Unlock }> {
  const path = join(workspacesFolder(repo), newId(`${state.kind}-`));
  const unlock = statOf(path) ? undefined : lockSlot(repo, path);
  if (!unlock) return addSlot(repo, state, commit);
  try {
    return await withWorktreesLock(repo, async () => {
      repairPartialWorktrees(repo.location.commonDir);
      // Otherwise the worktree would inherit the user's sparse checkout, and checks need the whole tree.
      await repo.git.run([
        "-c",
        "core.sparseCheckout=false",
        "worktree",
        "add",
        "-q",
        "--no-checkout",
        "--detach",
        ...addingLockFlags(commit),
        path,
        commit,
      ]);
      const gitDir = join(
        repo.location.commonDir,
        "worktrees",
        basename(readText(join(path, ".git"))?.trimEnd() ?? ""),
      );
      removeAddingLock(gitDir);
      const slot: Slot = { ...state, path, gitDir, checkout: repo.checkout };
      updateSlot(slot, {});
      return { slot, unlock };
    });
  } catch (error) {
    repairPartialWorktrees(repo.location.commonDir);
    unlock();
    throw error;
  }
}

/**
 * Deletes a worktree whose work is saved. Symbolic links in it are removed, never followed. If it holds files that this
 * user may not delete, it is set aside, and its new path is returned.
 */
export async function removeSlot(repo: Repo, slot: Slot): Promise<string | undefined> {
  if (slot.process) await terminateGroup(slot.process, 1000);
  // From here on, files that remain after a crash are not treated as work to save.
  updateSlot(slot, { saved: undefined, inUse: true });
  // Delete asynchronously, so that heartbeats continue. A large folder can take longer than a lease lasts.
  const leftover = (await removeFolder(slot.path)) ? undefined : slot.path + leftoverSuffix;
  if (leftover) renameSync(slot.path, leftover);
  await withWorktreesLock(repo, () => removeFolder(slot.gitDir));
  rmSync(lockFile(repo, slot.path), { force: true });
  return leftover;
}

/** What `removeSlot` has set aside. */
export function listLeftovers({ workspaces }: Repo): string[] {
  return listFolder(workspaces)
    .filter((name) => name.endsWith(leftoverSuffix))
    .map((name) => join(workspaces, name));
}

/** Removes empty worktrees that never became slots, because the process that added them was killed. */
export async function removeIncompleteSlots(repo: Repo, dryRun: boolean): Promise<string[]> {
  const removed: string[] = [];
  const folder = statOf(repo.workspaces) && realpathSync(repo.workspaces);
  for (const worktree of linkedWorktrees(repo.location.commonDir)) {
    const { path } = worktree;
    const unlock = dirname(path) === folder && !slotAt(worktree) && lockSlot(repo, path);
    if (!unlock) continue;
    try {
      if (slotAt(worktree) || listFolder(path).some((name) => name !== ".git")) continue;
      if (!dryRun) await removeSlot(repo, { ...worktree, kind: "check", checkout: repo.checkout });
      removed.push(path);
    } finally {
      unlock();
    }
  }
  return removed;
}

/** Whether a worktree has state that a reset would not clear. Such a worktree is replaced instead. */
export function cannotBeReset(slot: Slot): boolean {
  // An earlier version could put worktrees below a hidden folder, where test runners find nothing.
  if (basename(dirname(slot.path)).startsWith(".")) return true;
  if (!attempt(() => statOf(join(slot.path, ".git")))?.isFile()) return true;
  const leftBehind = ["index.lock", "HEAD.lock", "reftable/tables.list.lock", "info/sparse-checkout"].some((name) =>
    statOf(join(slot.gitDir, name)),
  );
  return leftBehind || unfinishedOperation(slot.gitDir) !== undefined;
}

/** The worktree has files that this user may not delete, such as those that a container wrote as root. */
export class CannotReset extends UserError {}

/** Runs a git command that resets files. A full disk or a locked folder is not the fault of the tree. */
async function reset(slot: Slot, args: string[]): Promise<void> {
  await withAccess(slot, async () => requireAccess(await gitIn(slot).run(args))).catch((error) => {
    throw hasCode(error, "no-access") ? new CannotReset(error.code, error.message, error.hints) : explainDisk(error);
  });
}

/** git-crypt looks for its keys in each worktree's own git folder. They are linked, so that locking removes them here too. */
function shareCryptKeys({ gitDir }: Slot): void {
  const [keys, link] = [join("..", "..", "git-crypt"), join(gitDir, "git-crypt")];
  if (statOf(join(gitDir, keys)) && !statOf(link)) symlinkSync(keys, link);
}

export async function checkOut(slot: Slot, commit: string): Promise<void> {
  shareCryptKeys(slot);
  await reset(slot, ["checkout", "-q", "-f", "--detach", commit]);
  // The reflog is used to find what this task's agent did, so it must start empty.
  await emptyHeadLog(slot.gitDir);
}

/** Deletes all untracked and ignored files, except `keep`, and makes the other folders accessible again. */
export async function clean(slot: Slot, keep: string[]): Promise<void> {
  const exclusions = keep.map((path) => `--exclude=/${path.replace(/[\\*?[ ]/g, "\\$&")}`);
  const cleaning = reset(slot, ["clean", "-q", "-ffdx", ...exclusions]);
  // Git does not track a folder's mode, so one that was left read-only would stay so. This runs beside git to save time.
  reopenFolder(slot.path, { skip: new Set([".git", ...keep].map((path) => resolve(slot.path, path))) });
  await cleaning;
}
