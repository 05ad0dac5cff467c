import { newId } from "../base/ids.js";
import { endGroup, hasDiedHere, identify } from "../base/processes.js";
import { withHeartbeat } from "../base/timing.js";
import type { Project } from "../context/project.js";
import { type Queue, queueSubject } from "../model/queue.js";
import type { Task } from "../model/task.js";
import type { Verdict } from "../model/task-state.js";
import { tend } from "../store/claims.js";
import type { Reader } from "../store/reader.js";
import type { Transaction } from "../store/transaction.js";

const leaseMs = 5000;
const beatMs = 500;

/** The drainer stalled, and another has taken over. All that it was doing is void. */
export class QueueLost extends Error {}

/** A task has left the batch, so its tree will never land. */
export class BatchChanged extends Error {}

export async function isDrained(reader: Reader, { drainer, target }: Queue): Promise<boolean> {
  return drainer !== undefined && !hasDiedHere(drainer.process) && reader.isLeased(queueSubject(target));
}

/** Whether a task is still in the queue with the proposal that it had when it was read. */
export async function isStillQueued(reader: Reader, task: Task): Promise<boolean> {
  const now = await reader.task(task.id);
  return now.phase === "landing" && now.ticket === task.ticket;
}

/** The right to drain one target's queue. Every write goes through `transact`, which verifies it. */
export class Drainer {
  readonly target: string;
  readonly subject: string;
  /** The tasks whose tree is being checked, and how to stop that. */
  watching?: { tasks: Task[]; controller: AbortController };
  /** How many batches in a row have broken off with an unexpected error. */
  mishaps = 0;
  private readonly project: Project;
  private readonly token = newId("");

  private constructor(project: Project, target: string) {
    this.project = project;
    this.target = target;
    this.subject = queueSubject(target);
  }

  /** Runs `work` as the drainer, unless another process is that. Gives whether it ran. */
  static async attempt(project: Project, target: string, work: (drainer: Drainer) => Promise<void>): Promise<boolean> {
    if (await isDrained(project.store, await project.store.queue(target))) return false;
    const drainer = new Drainer(project, target);
    const found = await project.transact(async (tx) => {
      const queue = await tx.queue(target);
      if (await isDrained(tx, queue)) return undefined;
      await tx.append(drainer.subject, "queue.taken", { token: drainer.token, process: identify(process.pid) });
      await tx.extendLease(drainer.subject, leaseMs);
      return queue;
    });
    if (!found) return false;
    try {
      await withHeartbeat(
        beatMs,
        () => drainer.beat(),
        async () => {
          if (found.check) await endGroup(found.check.process, 1000);
          await work(drainer);
        },
      );
    } catch (error) {
      // Whatever went wrong after a takeover is the successor's doing.
      if (await drainer.holds(project.store)) throw error;
    } finally {
      await drainer.leave();
    }
    return true;
  }

  private async holds(reader: Reader): Promise<boolean> {
    return (await reader.queue(this.target)).drainer?.token === this.token;
  }

  transact<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    return this.project.transact(async (tx) => {
      if (!(await this.holds(tx))) throw new QueueLost();
      await tx.extendLease(this.subject, leaseMs);
      return work(tx);
    });
  }

  /** Gives proposals back to their tasks' drivers. */
  giveBack(tasks: Task[], verdict: Verdict): Promise<void> {
    return this.transact(async (tx) => {
      for (const task of tasks) if (await isStillQueued(tx, task)) await tx.append(task.id, "task.returned", verdict);
    });
  }

  private async beat(): Promise<void> {
    const { watching } = this;
    try {
      await this.transact(async (tx) => {
        for (const task of await tx.tasksIn(this.target, "landing"))
          if (task.claim === "live") await tend(tx, task.id, this.project.rules);
        for (const task of watching?.tasks ?? [])
          if (!(await isStillQueued(tx, task))) watching?.controller.abort(new BatchChanged());
      });
    } catch (error) {
      if (error instanceof QueueLost) watching?.controller.abort(error);
      throw error;
    }
  }

  private leave(): Promise<void> {
    return this.project.transact(async (tx) => {
      if (!(await this.holds(tx))) return;
      await tx.append(this.subject, "queue.left", {});
      await tx.dropLease(this.subject);
    });
  }
}
