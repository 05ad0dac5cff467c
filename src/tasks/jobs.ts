/** One task's share in a limit on how many agents run at once. Both calls are safe to repeat. */
export interface Job {
  take(): Promise<void>;
  leave(): void;
}

export class Jobs {
  private free: number;
  private readonly line: (() => void)[] = [];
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
    return {
      take: async () => {
        if (isHeld) return;
        isHeld = true;
        if (this.free > 0) this.free--;
        else await new Promise<void>((resolve) => this.line.push(resolve));
      },
      leave: () => {
        if (!isHeld) return;
        isHeld = false;
        const next = this.line.shift();
        if (next) return next();
        this.free++;
        this.onFree();
      },
    };
  }
}
