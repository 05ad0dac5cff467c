// Replaces the files of a workspace that stays with its task. Ignored files stay, and so does what runs in the folder.

import { cpSync, mkdirSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { parentsOf, statOf } from "../base/files.js";
import { pause } from "../base/timing.js";
import { listSome } from "../base/words.js";
import type { Context } from "../context/context.js";
import { taskFile } from "../context/repo.js";
import { gitIn, type Slot } from "../context/slots.js";
import { type Change, gitlinkMode } from "../git/objects.js";
import { removeIfStale } from "../git/ref-locks.js";
import { emptyHeadLog } from "../git/reflog.js";
import { requireAccess, withAccess } from "./access.js";
import { emptySubmodules, fillSubmodules } from "./submodules.js";
import { lockSlot } from "./worktree.js";

export async function withSlotLock<T>(
  { repo, signal }: Context<"repo" | "signal">,
  slot: Slot,
  work: () => Promise<T>,
): Promise<T> {
  for (;;) {
    const unlock = lockSlot(repo, slot.path);
    if (unlock) return work().finally(unlock);
    await pause(25, signal);
  }
}

/**
 * Git overwrites an ignored file that is in the way of a tracked one, so this copies such files out first. They may hold
 * secrets, and so are not saved in git.
 */
export async function keepIgnoredFiles(
  { repo, output }: Context<"repo" | "output">,
  slot: Slot,
  task: string,
  changes: Change[],
): Promise<void> {
  const known = new Set(changes.filter(({ before }) => before).map(({ path }) => path));
  const isFile = (path: string) => statOf(join(slot.path, path))?.isDirectory() === false;
  const inTheWay = changes
    .filter(({ before, after }) => !before && after?.mode !== gitlinkMode)
    .map(({ path }) => parentsOf(path).find(isFile) ?? path)
    .filter((path) => !known.has(path) && statOf(join(slot.path, path)));
  if (inTheWay.length === 0) return;
  const paths = [...new Set(inTheWay)];
  mkdirSync(taskFile(repo, task, ""), { recursive: true });
  const folder = mkdtempSync(taskFile(repo, task, "replaced-"));
  for (const path of paths)
    cpSync(join(slot.path, path), join(folder, path), { recursive: true, verbatimSymlinks: true });
  output.note(`The newer work replaces ${listSome(paths)}, which git did not track here. A copy is in ${folder}.`);
}

/** `from` is the tree that the files have now, which must be saved. Afterwards they are `tree`, and HEAD is `head`. */
export async function replaceFiles(
  { repo }: Context<"repo">,
  slot: Slot,
  from: string,
  to: { head: string; tree: string; hasOtherSubmodules: boolean },
): Promise<void> {
  const git = gitIn(slot);
  // An earlier try may have been killed together with its git.
  for (const name of ["index", "HEAD"]) removeIfStale(join(slot.gitDir, `${name}.lock`));
  if (to.hasOtherSubmodules) await emptySubmodules(git);
  // Git removes only the files that its index knows.
  await git.run(["read-tree", "--reset", from]);
  await withAccess(slot, async () => requireAccess(await git.run(["read-tree", "-u", "--reset", to.tree])));
  await git.run(["update-ref", "--no-deref", "HEAD", to.head]);
  // The reflog is used to find what the task's agent did on this base, so it must start empty.
  await emptyHeadLog(slot.gitDir);
  if (to.hasOtherSubmodules) await fillSubmodules(git, repo.checkout);
}
