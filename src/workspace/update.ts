// Replaces the files of a workspace that stays with its task. Ignored files stay, and so does what runs in the folder.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { pause } from "../base/timing.js";
import type { Context } from "../context/context.js";
import { gitIn, type Slot } from "../context/slots.js";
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

/** `from` is the tree that the files have now, which must be saved. Afterwards they are `tree`, and HEAD is `head`. */
export async function replaceFiles(
  { repo }: Context<"repo">,
  slot: Slot,
  from: string,
  to: { head: string; tree: string; hasOtherSubmodules: boolean },
): Promise<void> {
  const git = gitIn(slot);
  if (to.hasOtherSubmodules) await emptySubmodules(git);
  // Git removes only the files that its index knows.
  await git.run(["read-tree", "--reset", from]);
  await withAccess(slot, async () => requireAccess(await git.run(["read-tree", "-u", "--reset", to.tree])));
  await git.run(["update-ref", "--no-deref", "HEAD", to.head]);
  // The reflog is used to find what the task's agent did on this base, so it must start empty.
  rmSync(join(slot.gitDir, "logs", "HEAD"), { force: true });
  if (to.hasOtherSubmodules) await fillSubmodules(git, repo.checkout);
}
