// Tasks that hold their paths together run their agents one at a time.

import { pause } from "../../../base/timing.js";
import { listSome } from "../../../base/words.js";
import type { Context } from "../../../context/context.js";
import { nextStep } from "../../../model/phases.js";
import type { Task } from "../../../model/task.js";
import { recover } from "../recover.js";
import type { Job } from "../supervision/jobs.js";
import { tasksInTheWay } from "./at-work.js";

/** No event is written when a process dies or a lease expires. */
const pollMs = 2000;
const minPollMs = 50;

/**
 * If another task is at work on this one's paths, gives the job back and waits until that ends or the task's next step
 * changes. Returns whether it waited.
 */
export async function waitForOtherTurns(
  ctx: Context,
  task: Task,
  job: Job | undefined,
  inTheWay = (now: Task) => tasksInTheWay(ctx.repo.store, now, ctx.settings.rules),
): Promise<boolean> {
  const { repo, signal } = ctx;
  const { id } = task;
  if (!task.sharesWith) return false;
  let hasWaited = false;
  for (let now = task; ; now = await repo.store.task(id)) {
    const seq = await repo.store.lastSeq();
    const tasks = nextStep(now) === nextStep(task) ? await inTheWay(now) : [];
    if (tasks.join() !== (now.turnWaitsFor ?? []).join())
      await repo.transact((tx) => tx.append(id, "turn.waiting", { tasks }));
    if (tasks.length === 0) return hasWaited;
    job?.release();
    if (!hasWaited) ctx.output.progress({ kind: "step", task: id, text: `Waiting for the turn of ${listSome(tasks)}` });
    hasWaited = true;
    if ((await repo.store.nextChange(seq, signal, pollMs)) === seq) await recover(ctx);
    await pause(minPollMs, signal);
  }
}
