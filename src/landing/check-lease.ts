// Many test suites cannot run twice at once. The queue runs one at a time, and checks that Ambit starts outside the
// queue take this lease, one after another. They give way to the queue, because a landing outdates them anyway.

import { newId } from "../base/ids.js";
import { identify } from "../base/processes.js";
import { pause, pollDelayAfter, withHeartbeat } from "../base/timing.js";
import type { Context } from "../context/context.js";
import type { Repo } from "../context/repo.js";
import type { Reader } from "../store/reader.js";
import { hasLiveDrainer } from "./drainer.js";

const leaseMs = 5000;
const renewEveryMs = 1000;
const watchEveryMs = 100;

/** Each machine of a team runs its own checks. */
function prefixFor({ team }: Repo): string {
  return `checks:${team?.machine ?? ""}:`;
}

async function isQueueRunningHere(reader: Reader): Promise<boolean> {
  const { host } = identify(process.pid);
  for (const queue of await reader.all("queues"))
    if (queue.drainer?.process.host === host && (await hasLiveDrainer(reader, queue))) return true;
  return false;
}

/** The drainer calls this before it runs a check. A holder that sees the drainer ends its own check. */
export async function awaitCheckLease({ repo, signal }: Context<"repo" | "signal">): Promise<void> {
  while ((await repo.store.liveLeases(prefixFor(repo))).length > 0) await pause(50, signal);
}

interface LeasedWork<T> {
  /** Asked while the work waits and while it runs. */
  isWanted(): Promise<boolean>;
  /** Called when the work has to wait for other checks. */
  onWait(): void;
  /** May be aborted and run again. */
  run(signal: AbortSignal): Promise<T>;
}

/** Runs `work` while no other check of this repository runs here. Returns undefined once it is no longer wanted. */
export async function withCheckLease<T>(
  { repo, signal }: Context<"repo" | "signal">,
  work: LeasedWork<T>,
): Promise<T | undefined> {
  const [prefix, token] = [prefixFor(repo), newId("")];
  const isFree = async (reader: Reader) =>
    (await reader.liveLeases(prefix)).every((holder) => holder === token) && !(await isQueueRunningHere(reader));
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
