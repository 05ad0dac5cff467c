import { mkdirSync, realpathSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { messageOf, UserError } from "../base/errors.js";
import { isWithin, namesIn, readText, statOf } from "../base/files.js";
import { newId } from "../base/ids.js";
import { endGroup } from "../base/processes.js";
import { critical, pause } from "../base/timing.js";
import type { Repository } from "../context/project.js";
import { gitIn, type Slot, slotAt, updateSlot } from "../context/slots.js";
import { markAsAdded, markedAsAdding, mendHalfWorktrees } from "../git/half-worktree.js";
import { linkedWorktrees, unfinishedOperation } from "../git/repository.js";
import { tryLock, type Unlock } from "../store/mutex.js";

const turnMs = 5000;

/**
 * Git's worktree commands can trip over each other's half-written files, so they take turns. When no worktree has
 * come or gone for a while, the one whose turn it is has been stopped, and is not waited for.
 */
async function administer<T>(repository: Repository, work: () => Promise<T>): Promise<T> {
  const began = Date.now();
  for (;;) {
    const unlock = tryLock(join(repository.stateDir, "locks", "worktrees"));
    const lastChange = statOf(join(repository.location.commonDir, "worktrees"))?.mtimeMs ?? 0;
    if (unlock || Date.now() > Math.max(began, lastChange) + turnMs) return critical(() => work().finally(unlock));
    await pause(5 + Math.random() * 20);
  }
}

function lockFile(repository: Repository, path: string): string {
  return join(repository.stateDir, "locks", basename(path));
}

/** Whoever resets, hands out or removes a worktree holds this. */
export function lockSlot(repository: Repository, path: string): Unlock | undefined {
  return tryLock(lockFile(repository, path));
}

export function workspacesFolder({ workspaces, checkout, home }: Repository): string {
  const unusable = (why: string) =>
    new UserError("bad-home", `Ambit cannot keep workspaces in ${home}: ${why}`, [
      "Set AMBIT_HOME to a folder outside the project.",
    ]);
  const inside = "it lies inside the project, where tools would walk up into the project's own dependencies.";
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

/** A new worktree with no files yet, locked. */
export async function addSlot(
  repository: Repository,
  state: Pick<Slot, "kind" | "task">,
  commit: string,
): Promise<{ slot: Slot; unlock: Unlock }> {
  const path = join(workspacesFolder(repository), newId(`${state.kind}-`));
  const unlock = statOf(path) ? undefined : lockSlot(repository, path);
  if (!unlock) return addSlot(repository, state, commit);
  try {
    return await administer(repository, async () => {
      mendHalfWorktrees(repository.location.commonDir);
      // A sparse checkout of the user's would otherwise be inherited, and checks need the whole tree.
      await repository.git.run([
        "-c",
        "core.sparseCheckout=false",
        "worktree",
        "add",
        "-q",
        "--no-checkout",
        "--detach",
        ...markedAsAdding(commit),
        path,
        commit,
      ]);
      const gitDir = join(
        repository.location.commonDir,
        "worktrees",
        basename(readText(join(path, ".git"))?.trimEnd() ?? ""),
      );
      markAsAdded(gitDir);
      const slot: Slot = { ...state, path, gitDir, checkout: repository.checkout };
      updateSlot(slot, {});
      return { slot, unlock };
    });
  } catch (error) {
    mendHalfWorktrees(repository.location.commonDir);
    unlock();
    throw error;
  }
}

/** Deletes a worktree whose work is saved. Symbolic links in it are removed, never followed. */
export async function removeSlot(repository: Repository, slot: Slot): Promise<void> {
  if (slot.process) await endGroup(slot.process, 1000);
  // From here on, what is left of it after a crash is nobody's work.
  updateSlot(slot, { saved: undefined, inUse: true });
  // A large folder takes longer to delete than a lease lasts, so heartbeats must go on beside it.
  await rm(slot.path, { recursive: true, force: true, maxRetries: 10 });
  await administer(repository, () => rm(slot.gitDir, { recursive: true, force: true, maxRetries: 10 }));
  rmSync(lockFile(repository, slot.path), { force: true });
}

/** Removes the worktrees that were added but never became slots, since their maker was killed. They hold no files. */
export async function removeUnborn(repository: Repository): Promise<string[]> {
  const removed: string[] = [];
  const folder = statOf(repository.workspaces) && realpathSync(repository.workspaces);
  for (const worktree of linkedWorktrees(repository.location.commonDir)) {
    const { path } = worktree;
    const unlock = dirname(path) === folder && !slotAt(worktree) && lockSlot(repository, path);
    if (!unlock) continue;
    try {
      if (slotAt(worktree) || namesIn(path).some((name) => name !== ".git")) continue;
      await removeSlot(repository, { ...worktree, kind: "check", checkout: repository.checkout });
      removed.push(path);
    } finally {
      unlock();
    }
  }
  return removed;
}

/** A reset would leave these behind, so such a worktree is replaced instead. */
export function isBeyondReset(slot: Slot): boolean {
  const leftBehind = ["index.lock", "HEAD.lock", "info/sparse-checkout"].some((name) =>
    statOf(join(slot.gitDir, name)),
  );
  return leftBehind || unfinishedOperation(slot.gitDir) !== undefined || !statOf(join(slot.path, ".git"))?.isFile();
}

export async function checkOut(slot: Slot, commit: string): Promise<void> {
  await gitIn(slot).run(["checkout", "-q", "-f", "--detach", commit]);
  // The reflog tells what this task's agent did, so it starts empty.
  rmSync(join(slot.gitDir, "logs", "HEAD"), { force: true });
}

/** Deletes all that is untracked, ignored files too, except `keep`. */
export async function clean(slot: Slot, keep: string[]): Promise<void> {
  const exclusions = keep.map((path) => `--exclude=/${path.replace(/[\\*?[ ]/g, "\\$&")}`);
  await gitIn(slot).run(["clean", "-q", "-ffdx", ...exclusions]);
}
