import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { type Reply, record } from "./records.js";
import type { Clone } from "./world.js";

/** Far longer than any wait in a run that makes progress. */
const hangMs = 15 * 60_000;

export interface Running {
  child: ChildProcess;
  pid: number;
  disruptions: string[];
}

/** Empty once the process has ended. */
export function procFile(pid: number | "sys", name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

export function childrenOf(pid: number): number[] {
  return procFile(pid, `task/${pid}/children`).split(" ").filter(Boolean).map(Number);
}

/** A background supervisor is left out. It is signalled only by its record in the journal (see supervisors.ts). */
export function descendantsOf(pid: number): number[] {
  return childrenOf(pid)
    .filter((child) => !procFile(child, "cmdline").endsWith("\0supervise\0"))
    .flatMap((child) => [child, ...descendantsOf(child)]);
}

export function signal(pids: number[], name: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, name);
    } catch {
      // The process has already ended.
    }
  }
}

function parse(stdout: string): Reply | undefined {
  try {
    return JSON.parse(stdout);
  } catch {
    return undefined; // The checker decides whether a missing reply is acceptable.
  }
}

/** Starts every Ambit process of a run, and records how each ended. */
export class Fleet {
  readonly running = new Set<Running>();
  onStart?: (process: Running, stream: string) => void;
  private readonly folder: string;
  private readonly cli: string;
  private readonly started = new Map<string, number>();

  constructor(folder: string, cli: string) {
    this.folder = folder;
    this.cli = cli;
  }

  /** Runs one Ambit command. Returns undefined if the process ended without a reply. */
  async ambit(clone: Clone, args: string[], job?: string): Promise<Reply | undefined> {
    const at = Date.now();
    const child = spawn(process.execPath, [this.cli, "--json", ...args], {
      cwd: clone.path,
      env: { ...clone.env, AMBIT_DEBUG: "1" },
      stdio: ["ignore", "pipe", "pipe"],
      // Its own session, as in a separate terminal. Linux divides CPU time by session, and each git that Ambit runs has one.
      detached: true,
    });
    const running: Running = { child, pid: child.pid as number, disruptions: [] };
    const count = (this.started.get(job ?? "") ?? 0) + 1;
    this.started.set(job ?? "", count);
    this.running.add(running);
    this.onStart?.(running, `${job} ${count}`);
    const watchdog = setTimeout(() => running.disruptions.push("hung") && child.kill("SIGKILL"), hangMs);
    const output = Promise.all([text(child.stdout), text(child.stderr)]);
    const [code, signal] = await once(child, "exit");
    clearTimeout(watchdog);
    this.running.delete(running);

    const [stdout, stderr] = await output;
    const reply = parse(stdout);
    record(this.folder, "commands", {
      job,
      args,
      pid: running.pid,
      at,
      ms: Date.now() - at,
      code,
      signal,
      disruptions: running.disruptions,
      reply: reply?.outcome === "ok" ? { outcome: "ok" } : reply,
      stderr: !reply || code === 1 ? stderr.slice(-3000) : undefined,
    });
    return reply;
  }

  killAll(): void {
    for (const { pid } of this.running) signal([pid, ...descendantsOf(pid)], "SIGKILL");
  }
}
