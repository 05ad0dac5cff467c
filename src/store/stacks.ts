// Keeps each stack consistent. This runs at the end of every transaction, so no use case can leave a child untold.

import { awaitsParent, isFrozen, type Parent, parentIds } from "../model/stack/facts.js";
import { canPushTo, isOffBase, pullBaseOf, pushedBy } from "../model/stack/pulls.js";
import { hasEnded, type Task } from "../model/task.js";
import { waitsToBeHeard } from "../model/task-parts/conversation.js";
import type { Reader } from "./reader.js";
import type { Transaction } from "./transaction.js";

export async function parentsOf(reader: Reader, task: Task): Promise<Task[]> {
  const parents: Task[] = [];
  for (const id of parentIds(task)) parents.push(await reader.task(id));
  return parents;
}

/** The open tasks that still wait for this one to land. */
export async function childrenOf(reader: Reader, { id, children = [] }: Task): Promise<Task[]> {
  const found: Task[] = [];
  for (const child of children) found.push(await reader.task(child));
  return found.filter((child) => !hasEnded(child) && parentIds(child).includes(id));
}

/** Every task whose work this one has been built on, also through others. Some may have ended. */
export async function everBuiltOn(reader: Reader, task: Task): Promise<Task[]> {
  const found = new Map([[task.id, task]]);
  for (const child of found.values())
    for (const id of child.sharesWith ?? []) {
      const other = found.has(id) ? undefined : await reader.task(id);
      const hadEnded = other && hasEnded(other) && other.updatedAt < task.createdAt;
      if (other?.children?.includes(child.id) && !hadEnded) found.set(id, other);
    }
  return [...found.values()].slice(1);
}

function followed({ parents = [] }: Task, parent: Task): Parent["commit"] | undefined {
  return parents.find(({ task }) => task === parent.id)?.commit;
}

async function takeOutOfQueue(tx: Transaction, { id, phase }: Task): Promise<void> {
  if (phase === "landing") await tx.append(id, "task.returned", { kind: "awaits-parent" });
}

async function loseParent(tx: Transaction, child: Task, parent: Task): Promise<void> {
  const { id, intent, parents: inherited = [] } = parent;
  if (parent.phase === "landed")
    return tx.append(child.id, "parent.landed", {
      task: id,
      isChanged: followed(child, parent) !== parent.proposal.commit,
    });
  await takeOutOfQueue(tx, child);
  await tx.append(child.id, "parent.released", { task: id, intent, inherited });
  for (const { task } of inherited) await tx.append(task, "child.adopted", { task: child.id });
}

/** A child follows only parents that have followed their own, so that their proposals fit together. */
function hasNewParentWork(child: Task, parents: Task[]): boolean {
  const isSettled = parents.every((parent) => isFrozen(parent) && !parent.isBehind);
  return isSettled && parents.some((parent) => parent.lent?.commit !== followed(child, parent));
}

/** Like `settleChild`, for a task that ends as a pull request. */
async function settlePullChild(tx: Transaction, child: Task, parents: Task[]): Promise<boolean> {
  const { id, isBehind, isBranchVoid } = child;
  const base = pullBaseOf(child, parents.length > 0 ? await tx.openTasks() : []);
  // Its branch has every commit of its parents' branches.
  if (pushedBy(child) && !isBranchVoid && parents.some((parent) => parent.isBranchVoid))
    await tx.append(id, "branch.voided", {});
  else if (!isBehind && (hasNewParentWork(child, parents) || isOffBase(child, base)))
    await tx.append(id, "parent.changed", {});
  else if (awaitsParent(child) && canPushTo(child, base)) await tx.append(id, "review.due", {});
  else return false;
  return true;
}

/** Records at most one consequence. Returns whether there was one. */
async function settleChild(tx: Transaction, child: Task): Promise<boolean> {
  const { id, phase, ticket } = child;
  const parents = await parentsOf(tx, child);
  const ended = parents.find(hasEnded);
  const areQueued = parents.every((parent) => parent.phase === "landing");
  if (ended) await loseParent(tx, child, ended);
  else if (child.land === "pr") return settlePullChild(tx, child, parents);
  else if (!child.isBehind && hasNewParentWork(child, parents)) await tx.append(id, "parent.changed", {});
  else if (phase === "landing" && !(areQueued && parents.every((parent) => parent.ticket < ticket)))
    await takeOutOfQueue(tx, child);
  else if (awaitsParent(child) && areQueued && !waitsToBeHeard(child) && child.due !== "turn")
    await tx.append(id, "task.queued", {});
  else return false;
  return true;
}

/**
 * Passes on to children what has happened to their parents. Afterwards no open task has a parent that has ended, and a
 * child is in the queue only behind all of its parents.
 */
export async function settleStacks(tx: Transaction): Promise<void> {
  for (const due = [...tx.changed]; due.length > 0; ) {
    const id = due.shift() as string;
    let task = await tx.task(id);
    while (task.parents && !hasEnded(task) && (await settleChild(tx, task))) task = await tx.task(id);
    if (!tx.changed.has(id)) continue;
    for (const child of await childrenOf(tx, task)) if (!due.includes(child.id)) due.push(child.id);
  }
}
