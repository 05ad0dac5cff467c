// Many test suites cannot run twice at once, so `check_jobs` also counts the checks that Ambit starts outside the queue.
// Each takes a lease. They leave one job to the queue, because a landing outdates them anyway.

import { newId } from "../base/ids.js";
import { isOnThisHost } from "../base/processes.js";
import { pause, pollDelayAfter, withHeartbeat } from "../base/timing.js";
import type { Context } from "../context/context.js";
import type { Repo } from "../context/repo.js";
import type { Queue } from "../model/queue.js";
import type { Reader } from "../store/reader.js";
import { hasLiveDrainer } from "./drainer.js";

const leaseMs = 5000;
const renewEveryMs = 1000;
const watchEveryMs = 100;

/** Each machine of a team runs its own checks. */
function prefixFor({ team }: Repo): string {
  return `checks:${team?.machine ?? ""}:`;
}

/** The queues that this machine is draining. */
async function queuesRunningHere(reader: Reader): Promise<Queue[]> {
  const running: Queue[] = [];
  for (const queue of await reader.all("queues"))
    if (queue.drainer && isOnThisHost(queue.drainer.process) && (await hasLiveDrainer(reader, queue)))
      running.push(queue);
  return running;
}

/** How many jobs the queue must leave free. A holder that takes the queue's last job ends its own check. */
export async function checksOutsideQueue(repo: Repo): Promise<number> {
  return (await repo.store.liveLeases(prefixFor(repo))).length;
}

interface LeasedWork<T> {
  /** Asked while the work waits and while it runs. */
  isWanted(): Promise<boolean>;
  /** Called when the work has to wait for other checks. */
  onWait(): void;
  /** May be aborted and run again. */
  run(signal: AbortSignal): Promise<T>;
}

/** Runs `work` while one of this machine's `check_jobs` is free. Returns undefined once it is no longer wanted. */
export async function withCheckLease<T>(
  { repo, settings, signal }: Context<"repo" | "settings" | "signal">,
  work: LeasedWork<T>,
): Promise<T | undefined> {
  const [prefix, token] = [prefixFor(repo), newId("")];
  const isFree = async (reader: Reader) => {
    const holders = (await reader.liveLeases(prefix)).sort();
    const place = holders.indexOf(token);
    const queues = await queuesRunningHere(reader);
    // A job shows only when its set-up is over. A holder that took its place meanwhile then gives way.
    const ofQueues = queues.reduce((sum, { jobs = [] }) => sum + Math.max(1, jobs.length), 0);
    return (place < 0 ? holders.length : place) + ofQueues < settings.config.checkJobs;
  };
  let renewedAt = 0;
  const take = () =>
    repo.transact(async (tx) => {
      if (!(await isFree(tx))) return false;
      await tx.extendLease(prefix + token, leaseMs);
      renewedAt = Date.now();
      return true;
    });

  for (let waitingSince: number | undefined; await work.isWanted(); ) {
    signal.throwIfAborted();
    if (!((await isFree(repo.store)) && (await take()))) {
      if (waitingSince === undefined) work.onWait();
      waitingSince ??= Date.now();
      await pause(pollDelayAfter(Date.now() - waitingSince), signal);
      continue;
    }
    waitingSince = undefined;
    const controller = new AbortController();
    const watch = async () => {
      const isHeld = Date.now() - renewedAt < renewEveryMs ? await isFree(repo.store) : await take();
      if (!isHeld || !(await work.isWanted())) controller.abort();
    };
    try {
      return await withHeartbeat(watchEveryMs, watch, () => work.run(AbortSignal.any([signal, controller.signal])));
    } catch (error) {
      if (signal.aborted || !controller.signal.aborted) throw error;
    } finally {
      await repo.transact((tx) => tx.dropLease(prefix + token));
    }
  }
  return undefined;
}
