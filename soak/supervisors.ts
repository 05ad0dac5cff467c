import { setTimeout as sleep } from "node:timers/promises";
import { descendantsOf, procFile, signal } from "./fleet.js";
import { record } from "./records.js";
import type { Backend } from "./stores.js";
import type { Clone } from "./world.js";

/** A pid alone may have passed to another process. */
export interface Known {
  pid: number;
  started: string;
}

/** The boot and the start time, as the journal has them. Undefined once the process has ended. */
function startOf(pid: number): string | undefined {
  const stat = procFile(pid, "stat");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return stat && fields[0] !== "Z"
    ? `${procFile("sys", "kernel/random/boot_id").slice(0, 8)}/${fields[19]}`
    : undefined;
}

function isAlive({ pid, started }: Known): boolean {
  return pid > 1 && startOf(pid) === started;
}

export function signalKnown(processes: Known[], name: NodeJS.Signals): void {
  for (const process of processes) if (isAlive(process)) signal([process.pid], name);
}

/** A process, and the agents, checks and gits that it runs. */
export function withDescendants(process: Known): Known[] {
  const descendants = descendantsOf(process.pid).map((pid) => ({ pid, started: startOf(pid) ?? "" }));
  return isAlive(process) ? [process, ...descendants] : [];
}

/**
 * The background supervisors that this run's journal names, and the drainers that run in a process of their own. Ambit
 * starts them itself, so the fleet does not know them.
 */
export class Supervisors {
  private known: (Known & { clone: string })[] = [];
  private readonly folder: string;
  private readonly backend: Backend;
  private readonly clones: Clone[];

  constructor(folder: string, backend: Backend, clones: Clone[]) {
    this.folder = folder;
    this.backend = backend;
    this.clones = clones;
  }

  get running(): Known[] {
    return this.known.filter(isAlive);
  }

  async look(): Promise<void> {
    const read = async (type: "supervisor.started" | "queue.taken") =>
      (await this.backend.journal(this.clones[0] as Clone, type)).map(({ data, actor }) => ({
        ...JSON.parse(data).process,
        clone: JSON.parse(actor).machine,
      }));
    // The store may be down, locked, or not yet made.
    const found = await Promise.all([read("supervisor.started"), read("queue.taken")]).catch(() => undefined);
    if (!found) return;
    const named = [...found[0], ...found[1].filter(({ pid }) => procFile(pid, "cmdline").includes("\0drain\0"))];
    // One supervisor may record itself more than once.
    this.known = [...new Map(named.filter(isAlive).map((process) => [process.pid, process])).values()];
  }

  async watch(finished: AbortSignal): Promise<void> {
    while (!finished.aborted) await Promise.all([this.look(), sleep(1000)]);
  }

  /** Kills a clone's supervisor, and leaves its agents running. */
  async kill({ name }: Clone): Promise<void> {
    await this.look();
    const own = this.known.filter(({ clone }) => this.clones.length === 1 || clone === name);
    signalKnown(own, "SIGKILL");
    if (own.length > 0) record(this.folder, "chaos", { disruption: "supervisor-kill turn", at: Date.now() });
  }

  killAll(): void {
    signalKnown(this.known.flatMap(withDescendants), "SIGKILL");
  }

  /** A supervisor must end by itself when it has nothing to do. Records those that have not, after a minute. */
  async waitForExit(): Promise<void> {
    await this.look();
    for (let tries = 0; this.running.length > 0 && tries < 600; tries++) await sleep(100);
    for (const { pid } of this.running) record(this.folder, "lingering", { pid });
  }
}
