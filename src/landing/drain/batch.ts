import { checksFor } from "../../checks/plan.js";
import type { Context } from "../../context/context.js";
import { changesBetween } from "../../git/objects.js";
import { isElsewhere } from "../../model/machines.js";
import type { TaskIn } from "../../model/task.js";
import { waitsToBeHeard } from "../../model/task-parts/conversation.js";
import { renewClaim } from "../../store/claims.js";
import type { Drainer } from "../drainer.js";
import type { Batch } from "../integrate.js";
import { requeueAfterTargetMoved } from "../move.js";
import { settingsOf } from "../target-settings.js";
import { openTarget } from "../targets/open.js";
import { teamSettings } from "../team-settings.js";

/** Reads the target's tip and its gate. The drainer lands everyone's tasks, and both may have changed since it started. */
export async function readBatch(given: Context, drainer: Drainer): Promise<Batch> {
  const { repo } = given;
  const local = await settingsOf(repo, drainer.target, undefined, given.settings);
  const target = openTarget({ repo, settings: local }, drainer.target);
  const tip = await target.tip();
  const settings =
    (await teamSettings(repo, drainer.target, tip.commit)) ??
    (await settingsOf(repo, drainer.target, tip.commit, local));
  const ctx = { ...given, settings };
  // How many checks fit on a machine is for that machine to say, also in a team.
  const jobs = local.config.checkJobs;
  return { ctx, drainer, target, tip, checks: await checksFor(ctx, tip.commit), jobs };
}

export function hasSameGate(a: Batch, b: Batch): boolean {
  const gateOf = ({ ctx, checks }: Batch) => JSON.stringify([checks, { ...ctx.settings.config, checkJobs: 0 }]);
  return gateOf(a) === gateOf(b);
}

/** Records that the queued tasks are being merged and checked, and returns them. */
export function beginBatch({ ctx, drainer, tip }: Batch) {
  return drainer.transact(async (tx) => {
    await requeueAfterTargetMoved(tx, drainer.target, tip.commit);
    for (const { id } of await tx.tasksIn(drainer.target, "landing")) {
      if ((await renewClaim(tx, id, ctx.settings.rules)).length > 0)
        await tx.append(id, "task.returned", { kind: "lease-lost" });
    }
    const tasks = await tx.tasksIn(drainer.target, "landing");
    await tx.append(drainer.subject, "batch.started", { tasks: tasks.map(({ id }) => id), tip: tip.commit });
    return tasks;
  });
}

/** The supervisor watches a background task's obstacle. A task that was claimed by hand is landed by hand. */
function awaitsCheckout(task: TaskIn<"proposed">): boolean {
  const { agent, verdict, background, supervisor, stopped } = task;
  const isLeftAlone = agent && !background && !supervisor && !stopped && !waitsToBeHeard(task);
  return Boolean(isLeftAlone) && verdict?.kind === "root-diverged" && verdict.paths.length > 0;
}

/** Puts tasks back in the queue that the user's own edits kept from landing, once those are out of the way. */
export async function requeueUnobstructed({ ctx, drainer, target, tip }: Batch): Promise<void> {
  const { store, git, team } = ctx.repo;
  for (const task of await store.tasksIn(drainer.target, "proposed")) {
    if (!awaitsCheckout(task) || isElsewhere(task, team)) continue;
    const changes = await changesBetween(git, task.proposal.base, task.proposal.tree);
    const blocked = await target.obstacle?.(tip.commit, changes);
    if (blocked || (await target.tip()).commit !== tip.commit) continue;
    await drainer.transact(async (tx) => {
      if ((await tx.task(task.id)).updatedAt === task.updatedAt) await tx.append(task.id, "task.queued", {});
    });
  }
}
