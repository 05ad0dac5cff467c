import type { Check } from "../checks/check.js";
import type { Candidate } from "../checks/judge.js";
import type { Context } from "../context/context.js";
import type { Change, Commit } from "../git/objects.js";
import { parentIds } from "../model/stack/facts.js";
import type { TaskIn } from "../model/task.js";
import { buildCandidate } from "./candidate.js";
import { type Drainer, isStillQueued } from "./drainer.js";
import { fetchPublished, notPublished } from "./proposals.js";
import type { Target } from "./targets/target.js";

/** The context of one batch. */
export interface Batch {
  ctx: Context;
  drainer: Drainer;
  tip: Commit;
  checks: Check[];
  target: Target;
  /** How many candidates may be checked at once. */
  jobs: number;
}

/** The target as it would be with one more task on it. */
export interface Step extends Required<Candidate> {
  task: TaskIn<"landing">;
  /** The commit that it was merged on. */
  onto: string;
  /** What this task changes. Empty if the target already has the change, and then no commit is added. */
  own: Change[];
}

interface Options {
  /** The steps to go on from. The result begins with them. */
  after?: Step[];
  /** The most steps to return. */
  most?: number;
  /** Other tasks are expected to land first, so a conflict with the tip is no verdict yet. */
  isTrial?: boolean;
}

/** Merges proposals onto the tip in order, with one commit for each. */
export async function integrate(batch: Batch, tasks: TaskIn<"landing">[], options: Options = {}): Promise<Step[]> {
  const { ctx, drainer, tip, checks } = batch;
  const steps = [...(options.after ?? [])];
  for (const task of tasks) {
    ctx.signal.throwIfAborted();
    if (steps.length >= (options.most ?? Infinity)) break;
    // A parent that is not in the candidate has a verdict by now, or gets one in a later batch.
    if (!parentIds(task).every((id) => steps.some((step) => step.task.id === id))) continue;
    const onto = steps.at(-1) ?? tip;
    if (!(await fetchPublished(ctx, task.id, task.proposal.commit))) {
      const { code, message, hints } = notPublished(task);
      await drainer.returnWithVerdict([task], { kind: "error", code, message, hints });
      continue;
    }
    const built = await buildCandidate(ctx, {
      task,
      onto,
      checks,
      tip: tip.commit,
      checksUnchanged: false,
      whileDue: (work) =>
        drainer.transact(async (tx) => (await isStillQueued(tx, task)) && work(tx, await tx.task(task.id))),
    });
    // A conflict with an earlier task in the batch gives no verdict, because that task may never land.
    if (built.kind === "conflict" && onto.commit === tip.commit && !options.isTrial)
      await drainer.returnWithVerdict([task], { kind: "conflict", accepted: tip.commit });
    if (built.kind !== "built") continue;
    const { commit, tree, changes, checked } = built;
    steps.push({ task, onto: onto.commit, commit, tree, own: changes, changed: checked.changed });
  }
  return steps;
}
