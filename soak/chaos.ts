import { type FSWatcher, watch } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { childrenOf, descendantsOf, type Fleet, procFile, type Running, signal } from "./fleet.js";
import { Random } from "./random.js";
import { record } from "./records.js";
import { type Known, type Supervisors, signalKnown, withDescendants } from "./supervisors.js";

export const leaseSeconds = 10;

/** What can be done to a process, with the weight of each. */
const disruptions = {
  kill: 6,
  "kill-all": 4,
  "kill-child": 4,
  interrupt: 2,
  terminate: 1,
  stop: 3,
  "stop-all": 1,
  suspend: 1,
};

/** The same for a background supervisor. After a long stop, a command has started another in its place. */
const supervisorDisruptions = { kill: 6, "kill-all": 4, terminate: 1, stop: 3, "stop-all": 1, "stop-long": 1 };
const longStopMs = 25_000;

/** Some pauses are longer than the queue's lease, and some are longer than the task's. */
function pauseMs(random: Random): number {
  return random.next() ** 2 * leaseSeconds * 1400;
}

/**
 * Kills and stops Ambit's processes. It signals only those that the fleet started, the supervisors that the run's
 * journal names, and their descendants.
 */
export class Chaos {
  private isOn = true;
  private readonly folder: string;
  private readonly fleet: Fleet;
  private readonly supervisors: Supervisors;
  private readonly seed: number;
  private readonly watchers: FSWatcher[] = [];
  private readonly pauses = new Set<Promise<void>>();

  constructor(folder: string, fleet: Fleet, supervisors: Supervisors, seed: number) {
    this.folder = folder;
    this.fleet = fleet;
    this.supervisors = supervisors;
    this.seed = seed;
    fleet.onStart = (process, stream) => {
      const random = new Random(seed, `chaos ${stream}`);
      // From 0.1 to 25 seconds, evenly on a log scale, since how long a command runs depends on the load.
      if (random.chance(0.3))
        setTimeout(() => this.disrupt(process, random, "any"), 100 * 250 ** random.next()).unref();
    };
  }

  /**
   * A random delay rarely hits a short step, such as a move or a check. So when `file` changes, this may disrupt the
   * process that has a child whose command matches.
   */
  disruptOnChange(name: string, folder: string, file: RegExp, command: RegExp, probability: number): void {
    const random = new Random(this.seed, `ambush ${name} ${this.watchers.length}`);
    const runsCommand = ({ pid }: { pid: number }) =>
      childrenOf(pid).some((child) => command.test(procFile(child, "cmdline")));
    this.watchers.push(
      watch(folder, (_, changed) => {
        if (!file.test(changed ?? "") || !random.chance(probability)) return;
        const process = [...this.fleet.running].find(runsCommand);
        if (process) setTimeout(() => this.disrupt(process, random, name), random.below(3) ** 2 * 5).unref();
        // All background tasks stand still with their supervisor, so it is spared more often.
        else if (random.chance(0.4)) this.disruptSupervisor(this.supervisors.running.find(runsCommand), random, name);
      }),
    );
  }

  /**
   * Disrupts a supervisor about once for every `tasksEach` finished tasks. With a timer, a slow machine would never
   * let one finish its work.
   */
  async disruptSupervisors(tasksEach: number, ended: () => number, finished: AbortSignal): Promise<void> {
    const random = new Random(this.seed, "supervisors");
    for (let due = 0; ; due += random.next() * 2 * tasksEach) {
      do await sleep(random.below(3000));
      while ((ended() < due || this.supervisors.running.length === 0) && !finished.aborted);
      if (finished.aborted) return;
      this.disruptSupervisor(random.pick(this.supervisors.running), random, "any");
    }
  }

  private disruptSupervisor(supervisor: Known | undefined, random: Random, moment: string): void {
    if (!this.isOn || !supervisor) return;
    const disruption = random.weighted(supervisorDisruptions);
    const targets = disruption.endsWith("-all") ? withDescendants(supervisor) : [supervisor];
    this.note(`supervisor-${disruption} ${moment}`);
    if (disruption.startsWith("kill")) signalKnown(targets, "SIGKILL");
    else if (disruption === "terminate") signalKnown(targets, "SIGTERM");
    else {
      signalKnown(targets, "SIGSTOP");
      const ms = disruption === "stop-long" ? longStopMs : pauseMs(random);
      this.track(sleep(ms).then(() => signalKnown(targets, "SIGCONT")));
    }
  }

  private track(pause: Promise<void>): void {
    this.pauses.add(pause);
    void pause.then(() => this.pauses.delete(pause));
  }

  /** Kills every process at once. For SQLite, this is the equivalent of a database restart. */
  killEverything(): void {
    for (const process of this.fleet.running) process.disruptions.push("blackout");
    this.fleet.killAll();
    this.supervisors.killAll();
    this.note("blackout");
  }

  note(disruption: string): void {
    record(this.folder, "chaos", { disruption, at: Date.now() });
  }

  async end(): Promise<void> {
    this.isOn = false;
    for (const watcher of this.watchers) watcher.close();
    await Promise.all(this.pauses);
  }

  private disrupt(process: Running, random: Random, moment: string): void {
    if (!this.isOn || !this.fleet.running.has(process)) return;
    const { pid } = process;
    const descendants = descendantsOf(pid);
    const disruption = random.weighted(disruptions);
    if (disruption === "kill-child" && descendants.length === 0) return;
    process.disruptions.push(disruption);
    this.note(`${disruption} ${moment}`);
    if (disruption === "kill") signal([pid], "SIGKILL");
    else if (disruption === "kill-all") signal([pid, ...descendants], "SIGKILL");
    else if (disruption === "kill-child") signal([random.pick(descendants)], "SIGKILL");
    else if (disruption === "interrupt") signal([pid], "SIGINT");
    else if (disruption === "terminate") signal([pid], "SIGTERM");
    else {
      const stopped = disruption === "stop-all" ? [pid, ...descendants] : [pid];
      signal(stopped, disruption === "suspend" ? "SIGTSTP" : "SIGSTOP");
      this.track(this.continueAfter(pauseMs(random), process, stopped));
    }
  }

  private async continueAfter(ms: number, { child }: Running, stopped: number[]): Promise<void> {
    await sleep(ms);
    signal(stopped, "SIGCONT");
    // Ambit delays Ctrl-Z during a write, so it may suspend itself after the first SIGCONT.
    const again = setInterval(() => child.kill("SIGCONT"), 1000).unref();
    child.once("exit", () => clearInterval(again));
  }
}
