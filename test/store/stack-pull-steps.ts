// What Ambit records when it pushes a branch and moves it, without git and without a forge.

import { canPushTo, pullBaseOf, stackedOn } from "../../src/model/stack/pulls.js";

/** Returns whether the task was pushed. */
export async function push(tx, id, { head, number }) {
  const task = await tx.task(id);
  if (task.verdict) return false;
  const base = pullBaseOf(task, await tx.openTasks());
  if (!canPushTo(task, base)) {
    await tx.append(id, "task.returned", { kind: "awaits-parent" });
    return false;
  }
  if (task.isBranchVoid) await tx.append(id, "branch.dropped", {});
  const opened = { number, branch: `branch-${number}`, checks: [], checkedOn: "b", stackedOn: stackedOn(base) };
  await tx.append(id, "review.submitted", { ...(task.review ?? opened), head });
  return true;
}

export async function followPull(tx, id, { head, parents, proposal, work }) {
  const task = await tx.task(id);
  const { review } = task;
  if (task.isBranchVoid) return tx.append(id, "review.taken-back", { head: review.head, proposal, work });
  const base = pullBaseOf(task, await tx.openTasks());
  const moved = base.kind !== "none" && { head, stackedOn: stackedOn(base) };
  await tx.append(id, "review.followed", { review: { ...review, ...moved }, parents });
}
