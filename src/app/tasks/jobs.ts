import { pause } from "../../base/timing.js";

const maxStartWaitMs = 1000;

/** One task's slot in the limit on how many agents run at the same time. Every call is safe to repeat. */
export interface Job {
  acquire(): Promise<void>;
  /** Records that the task's agent has started. */
  markStarted(): void;
  release(): void;
  /** Waits briefly for the agents that are about to start, so that landing does not delay them. */
  waitForOthersToStart(): Promise<void>;
}

export class Jobs {
  private free: number;
  private readonly waiting: (() => void)[] = [];
  private readonly starting = new Set<Job>();
  private readonly onFree: () => void;

  constructor(limit: number, onFree: () => void) {
    this.free = limit;
    this.onFree = onFree;
  }

  get hasFreeSlot(): boolean {
    return this.free > 0;
  }

  job(): Job {
    let isHeld = false;
    const job: Job = {
      acquire: async () => {
        if (isHeld) return;
        isHeld = true;
        if (this.free > 0) this.free--;
        else await new Promise<void>((resolve) => this.waiting.push(resolve));
        this.starting.add(job);
      },
      markStarted: () => void this.starting.delete(job),
      release: () => {
        if (!isHeld) return;
        isHeld = false;
        job.markStarted();
        const next = this.waiting.shift();
        if (next) return next();
        this.free++;
        this.onFree();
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
