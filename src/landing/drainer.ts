import { newId } from "../base/ids.js";
import { identify, isDeadOnThisMachine, terminateGroup } from "../base/processes.js";
import { withHeartbeat } from "../base/timing.js";
import type { Context } from "../context/context.js";
import { type Queue, queueSubject } from "../model/queue.js";
import type { Task } from "../model/task.js";
import type { Verdict } from "../model/task-state.js";
import { renewClaim } from "../store/claims.js";
import type { Reader } from "../store/reader.js";
import type { Transaction } from "../store/transaction.js";

const leaseMs = 5000;
const heartbeatMs = 500;

/** The drainer stalled and another drainer took over. The results of the stalled one are discarded. */
export class QueueLost extends Error {}

export async function hasLiveDrainer(reader: Reader, { drainer, target }: Queue): Promise<boolean> {
  return drainer !== undefined && !isDeadOnThisMachine(drainer.process) && reader.isLeased(queueSubject(target));
}

/** Whether a task is still in the queue with the proposal that it had when it was read. */
export async function isStillQueued(reader: Reader, task: Task): Promise<boolean> {
  const now = await reader.task(task.id);
  return now.phase === "landing" && now.ticket === task.ticket;
}

/** The exclusive right to drain one target's queue. Every write goes through `transact`, which verifies that right. */
export class Drainer {
  readonly target: string;
  readonly subject: string;
  private readonly takeOver = new AbortController();
  private readonly ctx: Context<"repo" | "settings">;
  private readonly token = newId("");

  private constructor(ctx: Context<"repo" | "settings">, target: string) {
    this.ctx = ctx;
    this.target = target;
    this.subject = queueSubject(target);
  }

  /** Runs `work` as the drainer, unless another process is the drainer. Returns whether `work` ran. */
  static async attempt(
    ctx: Context<"repo" | "settings">,
    target: string,
    work: (drainer: Drainer) => Promise<void>,
  ): Promise<boolean> {
    if (await hasLiveDrainer(ctx.repo.store, await ctx.repo.store.queue(target))) return false;
    const drainer = new Drainer(ctx, target);
    const found = await ctx.repo.transact(async (tx) => {
      const queue = await tx.queue(target);
      if (await hasLiveDrainer(tx, queue)) return undefined;
      await tx.append(drainer.subject, "queue.taken", { token: drainer.token, process: identify(process.pid) });
      await tx.extendLease(drainer.subject, leaseMs);
      return queue;
    });
    if (!found) return false;
    try {
      await withHeartbeat(
        heartbeatMs,
        () => drainer.heartbeat(),
        async () => {
          await drainer.endChecks(found);
          await work(drainer);
        },
      );
    } catch (error) {
      // Ignore errors after a takeover: the new drainer caused them.
      if (await drainer.ownsQueue(ctx.repo.store)) throw error;
    } finally {
      await drainer.releaseQueue();
    }
    return true;
  }

  /** Aborts when another drainer has taken over. */
  get lost(): AbortSignal {
    return this.takeOver.signal;
  }

  private async ownsQueue(reader: Reader): Promise<boolean> {
    return (await reader.queue(this.target)).drainer?.token === this.token;
  }

  transact<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    return this.ctx.repo.transact(async (tx) => {
      if (!(await this.ownsQueue(tx))) throw new QueueLost();
      await tx.extendLease(this.subject, leaseMs);
      return work(tx);
    });
  }

  /** Returns proposals to their tasks' drivers, with a verdict. */
  returnWithVerdict(tasks: Task[], verdict: Verdict): Promise<void> {
    return this.transact(async (tx) => {
      for (const task of tasks) if (await isStillQueued(tx, task)) await tx.append(task.id, "task.returned", verdict);
    });
  }

  private async heartbeat(): Promise<void> {
    try {
      await this.transact(async (tx) => {
        for (const task of await tx.tasksIn(this.target, "landing"))
          if (task.claim === "live") await renewClaim(tx, task.id, this.ctx.settings.rules);
      });
    } catch (error) {
      if (error instanceof QueueLost) this.takeOver.abort(error);
      throw error;
    }
  }

  /** Ends the checks that an earlier drainer left running. */
  private async endChecks({ check, jobs = [] }: Queue): Promise<void> {
    await Promise.all([check, ...jobs].map((it) => it?.process && terminateGroup(it.process, 1000)));
    for (const { job } of jobs) await this.transact((tx) => tx.append(this.subject, "job.ended", { job }));
  }

  private releaseQueue(): Promise<void> {
    return this.ctx.repo.transact(async (tx) => {
      if (!(await this.ownsQueue(tx))) return;
      await tx.append(this.subject, "queue.left", {});
      await tx.dropLease(this.subject);
    });
  }
}
