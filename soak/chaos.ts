import { type FSWatcher, watch } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { childrenOf, descendantsOf, type Fleet, procFile, type Running, signal } from "./fleet.js";
import { Random } from "./random.js";
import { record } from "./records.js";

export const leaseSeconds = 10;

const strikes = {
  kill: 6,
  "kill-all": 4,
  "kill-child": 4,
  interrupt: 2,
  terminate: 1,
  stop: 3,
  "stop-all": 1,
  suspend: 1,
};

/** Kills and stops Ambit's processes. It signals only those that the fleet started, and their descendants. */
export class Chaos {
  private isOn = true;
  private readonly folder: string;
  private readonly fleet: Fleet;
  private readonly seed: number;
  private readonly watchers: FSWatcher[] = [];
  private readonly pauses = new Set<Promise<void>>();

  constructor(folder: string, fleet: Fleet, seed: number) {
    this.folder = folder;
    this.fleet = fleet;
    this.seed = seed;
    fleet.onStart = (process, stream) => {
      const random = new Random(seed, `chaos ${stream}`);
      // From 0.1 to 25 seconds, evenly on a log scale, since a command's life depends on the load.
      if (random.chance(0.3)) setTimeout(() => this.strike(process, random, "any"), 100 * 250 ** random.next()).unref();
    };
  }

  /**
   * A move or a check is too short for a blind strike to meet often. So when `file` changes, this may strike the
   * process that has a child whose command matches.
   */
  ambush(name: string, folder: string, file: RegExp, command: RegExp, probability: number): void {
    const random = new Random(this.seed, `ambush ${name} ${this.watchers.length}`);
    const isAtIt = ({ pid }: Running) => childrenOf(pid).some((child) => command.test(procFile(child, "cmdline")));
    this.watchers.push(
      watch(folder, (_, changed) => {
        if (!file.test(changed ?? "") || !random.chance(probability)) return;
        const process = [...this.fleet.running].find(isAtIt);
        if (process) setTimeout(() => this.strike(process, random, name), random.below(3) ** 2 * 5).unref();
      }),
    );
  }

  /** Every process at once. To SQLite, that is what a restart of the database is. */
  blackout(): void {
    for (const process of this.fleet.running) process.strikes.push("blackout");
    this.fleet.killAll();
    this.note("blackout");
  }

  note(strike: string): void {
    record(this.folder, "chaos", { strike, at: Date.now() });
  }

  async end(): Promise<void> {
    this.isOn = false;
    for (const watcher of this.watchers) watcher.close();
    await Promise.all(this.pauses);
  }

  private strike(process: Running, random: Random, moment: string): void {
    if (!this.isOn || !this.fleet.running.has(process)) return;
    const { pid } = process;
    const below = descendantsOf(pid);
    const strike = random.weighted(strikes);
    if (strike === "kill-child" && below.length === 0) return;
    process.strikes.push(strike);
    this.note(`${strike} ${moment}`);
    if (strike === "kill") signal([pid], "SIGKILL");
    else if (strike === "kill-all") signal([pid, ...below], "SIGKILL");
    else if (strike === "kill-child") signal([random.pick(below)], "SIGKILL");
    else if (strike === "interrupt") signal([pid], "SIGINT");
    else if (strike === "terminate") signal([pid], "SIGTERM");
    else {
      const stopped = strike === "stop-all" ? [pid, ...below] : [pid];
      signal(stopped, strike === "suspend" ? "SIGTSTP" : "SIGSTOP");
      // Some outlast the drainer's lease, and some the task's.
      const pause = this.continueAfter(random.next() ** 2 * leaseSeconds * 1400, process, stopped).finally(() =>
        this.pauses.delete(pause),
      );
      this.pauses.add(pause);
    }
  }

  private async continueAfter(ms: number, { child }: Running, stopped: number[]): Promise<void> {
    await sleep(ms);
    signal(stopped, "SIGCONT");
    // Ambit puts Ctrl-Z off during a write, and so may stop only after this.
    const again = setInterval(() => child.kill("SIGCONT"), 1000).unref();
    child.once("exit", () => clearInterval(again));
  }
}
