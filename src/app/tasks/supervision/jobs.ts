import { pause } from "../../../base/timing.js";
import { nextStep } from "../../../model/phases.js";
import type { Task } from "../../../model/task.js";

const maxStartWaitMs = 1000;

/** One task's slot in the limit on how many agents run at the same time. Every call is safe to repeat. */
export interface Job {
  /** Returns false if `stopWaiting` ended the wait. */
  acquire(): Promise<boolean>;
  stopWaiting(): void;
  /** Records that the task's agent has started. */
  markStarted(): void;
  release(): void;
  /** Waits briefly for the agents that are about to start, so that landing does not delay them. */
  waitForOthersToStart(): Promise<void>;
}

/**
 * A task keeps its workspace until it has landed. So that a slow check does not leave a workspace for every task, no
 * new task starts while this many are under way.
 */
export function maxUnderWay(jobs: number): number {
  return 2 * jobs + 4;
}

/** A task does not count as under way while it waits for what can take hours: a usage limit, paths, a turn or a review. */
export function isSetAside(task: Task): boolean {
  const isPaused = (task.pausedUntil ?? 0) > Date.now() || task.turnWaitsFor !== undefined;
  return isPaused || ["await-paths", "check-review"].includes(nextStep(task));
}

/** A slot in each of several limits. If all are free, `acquire` takes them before it returns its promise. */
export function joinJobs([outer, inner]: Job[]): Job {
  if (!inner) return outer as Job;
  const both = [outer as Job, inner];
  return {
    acquire: async () => (await Promise.all(both.map((job) => job.acquire()))).every(Boolean),
    stopWaiting: () => both.map((job) => job.stopWaiting()),
    markStarted: () => both.map((job) => job.markStarted()),
    release: () => both.map((job) => job.release()),
    waitForOthersToStart: inner.waitForOthersToStart,
  };
}

export class Jobs {
  private limit: number;
  private free: number;
  /** In the order of arrival. */
  private readonly waiting = new Map<Job, (isGranted: boolean) => void>();
  private readonly starting = new Set<Job>();
  private readonly onFree: () => void;

  constructor(limit: number, onFree: () => void) {
    this.limit = limit;
    this.free = limit;
    this.onFree = onFree;
  }

  get hasFreeSlot(): boolean {
    return this.free > 0;
  }

  /** Agents that run already are never stopped for a lower limit. */
  setLimit(limit: number): void {
    this.free += limit - this.limit;
    this.limit = limit;
    this.handOut();
  }

  private handOut(): void {
    for (const [job, answer] of this.waiting) {
      if (this.free <= 0) return;
      this.free--;
      this.waiting.delete(job);
      answer(true);
    }
  }

  job(): Job {
    let isHeld = false;
    const job: Job = {
      acquire: async () => {
        if (isHeld) return true;
        isHeld = true;
        if (this.free > 0) this.free--;
        else if (!(await new Promise<boolean>((answer) => this.waiting.set(job, answer)))) return false;
        this.starting.add(job);
        return true;
      },
      stopWaiting: () => {
        this.waiting.get(job)?.(false);
        if (this.waiting.delete(job)) isHeld = false;
      },
      markStarted: () => void this.starting.delete(job),
      release: () => {
        if (!isHeld) return;
        isHeld = false;
        job.markStarted();
        this.free++;
        this.handOut();
        if (this.free > 0) this.onFree();
      },
      waitForOthersToStart: async () => {
        const deadline = Date.now() + maxStartWaitMs;
        do await pause(25);
        while (this.starting.size > 0 && Date.now() < deadline);
      },
    };
    return job;
  }
}
