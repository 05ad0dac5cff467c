import { isDead } from "../base/processes.js";
import { pause, pollDelayAfter } from "../base/timing.js";
import type { Context } from "../context/context.js";
import { isElsewhere } from "../model/machines.js";
import { type Queue, runningChecks } from "../model/queue.js";
import type { Task } from "../model/task.js";
import { catchUp } from "./catch-up.js";
import { DrainerProcess } from "./drain/apart.js";
import { type Duty, drainQueue } from "./drain/drain.js";
import { Drainer } from "./drainer.js";
import { recoverOpenMove } from "./move.js";
import { noteOwnConfig } from "./team-settings.js";

/** The queue is polled too, because a drainer that dies or stalls writes no event. */
const pollMs = 250;

/** A drainer keeps running for its own tasks, and for tasks that no live process is waiting for. */
function needsThisDrainer(queued: Task[], own: string[]): boolean {
  return queued.some(({ id, supervisor }) => own.includes(id) || !supervisor || isDead(supervisor));
}

function drain(ctx: Context, target: string, duty: Duty): Promise<boolean> {
  return Drainer.attempt(ctx, target, async (drainer) => {
    await recoverOpenMove(ctx, drainer);
    await drainQueue(ctx, drainer, duty);
  });
}

/** The work of the process that `DrainerProcess` starts. It stays for all tasks of this machine. */
export async function drainForAll(ctx: Context, target: string, own: string[]): Promise<void> {
  const isNeeded = (queued: Task[]) =>
    needsThisDrainer(queued, own) || queued.some((task) => !isElsewhere(task, ctx.repo.team));
  await drain(ctx, target, { own, isNeeded });
}

function describePlace(queue: Queue, queued: Task[], id: string): string {
  const { batch, target } = queue;
  const [check] = [...runningChecks(queue, id), ...runningChecks(queue)];
  const place = `Place ${queued.findIndex((task) => task.id === id) + 1} of ${queued.length} in the queue for ${target}`;
  return `${place}, in the ${batch.includes(id) ? "running" : "next"} batch${check ? `. Running check: ${check.name}` : ""}`;
}

/** Waits until these tasks have left the queue. Drains the queue for everyone whenever no other process does. */
export async function awaitVerdicts(ctx: Context, target: string, own: string[]): Promise<void> {
  const { store } = ctx.repo;
  const began = performance.now();
  let [seen, lastShown] = [-1, ""];
  // With several jobs, the checks of other tasks outlast this command's own. So they run in a process of their own.
  const apart = ctx.settings.config.checkJobs > 1 ? new DrainerProcess(ctx, target, own) : undefined;
  for (;;) {
    const seq = await store.lastSeq();
    const queued = seq === seen ? undefined : await store.tasksIn(target, "landing");
    const first = queued?.find(({ id }) => own.includes(id));
    if (queued && !first) {
      await catchUp(ctx, target, own);
      return noteOwnConfig(ctx, target);
    }
    seen = seq;

    if (apart && !apart.hasFailed) await apart.start();
    else if (await drain(ctx, target, { own, isNeeded: (tasks) => needsThisDrainer(tasks, own) })) continue;
    const place = queued && first ? describePlace(await store.queue(target), queued, first.id) : lastShown;
    if (place !== lastShown) ctx.output.progress({ kind: "step", text: place, task: first?.id });
    lastShown = place;
    await pause(pollDelayAfter(performance.now() - began), ctx.signal);
    await store.nextChange(seen, ctx.signal, pollMs);
  }
}

/** Cleans up after a drainer that died or stalled: stops its check and recovers its move. */
export async function recoverQueue(ctx: Context<"repo" | "settings" | "output">, target: string): Promise<void> {
  await Drainer.attempt(ctx, target, (drainer) => recoverOpenMove(ctx, drainer));
}
