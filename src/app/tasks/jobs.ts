import { pause } from "../../base/timing.js";

const longestCourtesyMs = 1000;

/** One task's share in a limit on how many agents run at once. Every call is safe to repeat. */
export interface Job {
  take(): Promise<void>;
  /** Its agent has started. */
  begin(): void;
  leave(): void;
  /** Waits a moment for the agents that are about to start, so that landing does not hold them up. */
  letOthersBegin(): Promise<void>;
}

export class Jobs {
  private free: number;
  private readonly line: (() => void)[] = [];
  private readonly starting = new Set<Job>();
  private readonly onFree: () => void;

  constructor(limit: number, onFree: () => void) {
    this.free = limit;
    this.onFree = onFree;
  }

  get hasRoom(): boolean {
    return this.free > 0;
  }

  job(): Job {
    let isHeld = false;
    const job: Job = {
      take: async () => {
        if (isHeld) return;
        isHeld = true;
        if (this.free > 0) this.free--;
        else await new Promise<void>((resolve) => this.line.push(resolve));
        this.starting.add(job);
      },
      begin: () => void this.starting.delete(job),
      leave: () => {
        if (!isHeld) return;
        isHeld = false;
        job.begin();
        const next = this.line.shift();
        if (next) return next();
        this.free++;
        this.onFree();
      },
      letOthersBegin: async () => {
        const deadline = Date.now() + longestCourtesyMs;
        do await pause(25);
        while (this.starting.size > 0 && Date.now() < deadline);
      },
    };
    return job;
  }
}
