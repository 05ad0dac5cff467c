import { UserError } from "../../base/errors.js";
import { redact } from "../../base/redact.js";
import { excerpt } from "../../checks/excerpt.js";
import { deniedBy } from "../../checks/permissions.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { taskFile } from "../../context/repo.js";
import { gitIn, type Slot, updateSlot } from "../../context/slots.js";
import type { Commit } from "../../git/objects.js";
import { filesToCopy } from "../../workspace/copy.js";
import { dependenciesOutside } from "../../workspace/local-dependencies.js";
import { withSlot } from "../../workspace/pool.js";
import { prepareWorktree } from "../../workspace/setup.js";
import { emptySubmodules, fillSubmodules } from "../../workspace/submodules.js";

/** Hints on dependencies whose path is outside the repository, and so fails in a worktree. `since` leaves out old ones. */
export async function outsideDependencyHints(repo: Repo, commit: string, since?: string): Promise<string[]> {
  const all = await dependenciesOutside(repo.git, commit);
  const old = since && all.length > 0 ? await dependenciesOutside(repo.git, since) : [];
  const found = all.filter((dependency) => !old.includes(dependency));
  return found.map(
    (dependency) =>
      `${dependency} points out of the repository, and Ambit's worktrees are in another folder. Let \`setup\` in ambit.toml provide it.`,
  );
}

type Parts = Context<"repo" | "settings" | "output" | "signal">;

/** Resets a worktree and runs the set-up at `base`, and then replaces its files with `tree`. */
export async function setUpWorkspace(ctx: Parts, slot: Slot, task: string, base: Commit, tree: string): Promise<void> {
  const failure = await prepareWorktree(ctx, slot, {
    at: base,
    base: base.commit,
    copies: await filesToCopy(ctx),
    log: taskFile(ctx.repo, task, "setup.log"),
    deniedBy: (command) => deniedBy(command, ctx.settings.config.deny),
  });
  if (failure) {
    const message = `The set-up \`${redact(failure.command)}\` ${failure.reason}, before any work on the task.\n${excerpt(failure.output)}`;
    const hints = [
      ...(await outsideDependencyHints(ctx.repo, base.commit)),
      'Fix it, or set `setup` in ambit.toml (setup = "" for none).',
    ];
    throw new UserError("setup-failed", message.trim(), hints);
  }
  if (tree !== base.tree) {
    // A submodule left at the base's commit would look like a change back to that commit.
    await emptySubmodules(gitIn(slot));
    await gitIn(slot).run(["read-tree", "-u", "--reset", tree]);
    await fillSubmodules(gitIn(slot), ctx.repo.checkout);
  }
}

/** Creates a task's workspace at `base`, with the files of `tree`. */
export function freshWorkspace(ctx: Parts, task: string, base: Commit, tree = base.tree): Promise<Slot> {
  return withSlot(ctx, { kind: "work", task }, base.commit, async (slot) => {
    await setUpWorkspace(ctx, slot, task, base, tree);
    updateSlot(slot, { saved: { tree, head: base.commit } });
    return slot;
  });
}
