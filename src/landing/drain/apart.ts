import { spawn } from "node:child_process";
import { join } from "node:path";
import { ambitCommand } from "../../agents/run.js";
import { currentEnvironment } from "../../base/environment.js";
import { pause } from "../../base/timing.js";
import type { Context } from "../../context/context.js";
import { tryLock } from "../../store/mutex.js";
import { hasLiveDrainer } from "../drainer.js";

/** Starts a process that drains a queue. It has the caller's environment, and ends when the queue is empty. */
export class DrainerProcess {
  /** The process could not work. The caller then drains the queue itself, and so sees the error. */
  hasFailed = false;
  private readonly ctx: Context<"repo" | "signal">;
  private readonly target: string;
  private readonly own: string[];

  constructor(ctx: Context<"repo" | "signal">, target: string, own: string[]) {
    this.ctx = ctx;
    this.target = target;
    this.own = own;
  }

  /** Does nothing if a process drains the queue already, or is being started. */
  async start(): Promise<void> {
    const { repo, signal } = this.ctx;
    const isDraining = async () => hasLiveDrainer(repo.store, await repo.store.queue(this.target));
    const unlock = !(await isDraining()) && tryLock(join(repo.stateDir, "drainer-starting"));
    if (!unlock) return;
    try {
      const [program, ...args] = [...ambitCommand, "drain", this.target, ...this.own];
      const options = { cwd: repo.checkout, env: currentEnvironment(), detached: true, stdio: "ignore" } as const;
      let hasEnded = false;
      const end = (isFailure: boolean) => {
        hasEnded = true;
        this.hasFailed ||= isFailure;
      };
      spawn(program as string, args, options)
        .once("error", () => end(true))
        .once("exit", (code) => end(Boolean(code)))
        .unref();
      while (!hasEnded && !(await isDraining())) await pause(25, signal);
    } finally {
      unlock();
    }
  }
}
