// Makes the whole change of a pull request its task's proposal again. From there it is carried like any other child's.

import { UserError } from "../../base/errors.js";
import { commitProposal } from "../../conflicts/worktree/commit.js";
import { mergeProposal } from "../../conflicts/worktree/merge.js";
import type { Context } from "../../context/context.js";
import { type Commit, changesBetween, privateCommit, setRefs } from "../../git/objects.js";
import { publish } from "../../landing/proposals.js";
import { type Task, taskRef } from "../../model/task.js";
import { ensureWorkspace } from "../tasks/inspect.js";
import { findStrays } from "../tasks/strays.js";
import { workInWorkspace } from "./own-change.js";

/** A branch on the forge, with the commits of others. Its own change is what it adds to the commit `onto`. */
export interface Pushed {
  head: Commit;
  onto: string;
}

/** Records nothing if the task changes meanwhile. */
export async function takeBack(ctx: Context, seen: Task, { head, onto }: Pushed): Promise<void> {
  const { git, store } = ctx.repo;
  const { id } = seen;
  const slot = await ensureWorkspace(ctx, seen);
  const task = await store.task(id);
  if (!task.review || task.phase !== seen.phase) return;
  const unpushed = await workInWorkspace(ctx, task, slot, `land ${id}`);
  const isProposed = unpushed === task.proposal && task.phase === "proposed";
  const all = await mergeProposal(ctx, { base: unpushed.base, tree: unpushed.tree }, head);
  if (!all.clean && !isProposed)
    throw new UserError("task-busy", `The workspace of ${id} has edits that conflict with ${task.review.branch}.`, [
      `To resolve that: ambit land ${id}`,
    ]);
  const whileSame: typeof ctx.repo.transact<void> = (work) =>
    ctx.repo.transact(async (tx) => {
      const { phase, turns, proposal, review } = await tx.task(id);
      if (review && phase === task.phase && turns === task.turns && proposal?.commit === task.proposal?.commit)
        await work(tx);
    });
  if (!all.clean) return whileSame((tx) => tx.append(id, "task.returned", { kind: "conflict", accepted: head.commit }));

  // Edits that no scope check has seen stay in the workspace, and out of the proposal.
  const tree = isProposed ? all.tree : head.tree;
  const proposal = { ...(await commitProposal(git, id, tree, onto)), source: tree, undeclared: [] };
  const commit = tree === all.tree ? proposal.commit : await privateCommit(git, all.tree, [onto], `Work of ${id}`);
  await setRefs(git, { [`${taskRef(id, "work")}-carried/${commit}`]: commit });
  await publish(ctx, id, proposal.commit);
  // What people have pushed to the pull request need not be within the task's scope.
  const others = await findStrays(ctx, task, await changesBetween(git, onto, head.tree));
  const paths = others.map(({ path, version, symbols }) => ({ path, version, symbols }));
  const work = { commit, base: onto, formerBase: unpushed.base };
  await whileSame(async (tx) => {
    await tx.append(id, "review.taken-back", { head: head.commit, proposal, work });
    if (paths.length > 0) await tx.append(id, "proposal.allowed", { paths });
  });
}
