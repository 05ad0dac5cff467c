// A task holds paths together with those that it has lent to or borrowed from. That is no reason to give it more of theirs.

import type { Context } from "../../../context/context.js";
import { type Collision, collisions } from "../../../model/grants.js";
import { isFrozen } from "../../../model/stack/facts.js";
import { withAncestors } from "../../../model/stack/family.js";
import type { Task } from "../../../model/task.js";
import type { PathRules, Scope } from "../../../scope/region.js";
import { meets } from "./offer.js";

/** The task has the work of its ancestors, and its descendants follow it. These are the others that hold a part of `scope`. */
function otherSharers(task: Task, scope: Scope, open: Task[], rules: PathRules): Collision[] {
  const isRelated = (a: Task, b: Task) => withAncestors([a], open).some(({ id }) => id === b.id);
  const others = open
    .filter((other) => task.sharesWith?.includes(other.id) && other.target === task.target)
    .filter((other) => !isRelated(task, other) && !isRelated(other, task))
    .map((other): Task => (isFrozen(other) ? { ...other, claim: "live" } : other));
  return collisions({ scope, standing: { kind: "in-line", ticket: 0 } }, others, rules).map((found) => ({
    ...found,
    task: open.find(({ id }) => id === found.task.id) as Task,
  }));
}

/**
 * Asks git which of their proposals leave `scope` alone. Returns a function for the transaction, which gives the sharers
 * whose work a plain widening would miss.
 */
export async function sharersInTheWay(
  ctx: Context<"repo" | "settings" | "caller">,
  task: Task,
  scope: Scope,
): Promise<(now: Task, open: Task[]) => Collision[]> {
  const { rules } = ctx.settings;
  const harmless = new Set<string>();
  for (const { task: other } of otherSharers(task, scope, await ctx.repo.store.openTasks(), rules))
    if (isFrozen(other) && !(await meets(ctx, other, scope))) harmless.add(other.proposal.commit);
  return (now, open) =>
    otherSharers(now, scope, open, rules).filter(
      ({ task: other }) => !(isFrozen(other) && harmless.has(other.proposal.commit)),
    );
}
