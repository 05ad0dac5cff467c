import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { identify, type ProcessId, signalGroup, waitForGroupExit } from "../../base/processes.js";
import type { Exit } from "../../base/spawn.js";

const graceMs = 1000;

/** Kills its process group when the pipe on descriptor 3 closes, which it does however this process ends. */
const watchdog = `( (trap '' TERM; read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & )`;

/** An agent, in a process group of its own. The signal that stops a turn then leaves time to cancel its work first. */
export class AgentProcess {
  readonly input: Writable;
  readonly output: Readable;
  readonly exit: Promise<Exit>;
  private readonly id: ProcessId;
  private readonly gone: Promise<unknown>;

  constructor(argv: string[]) {
    const child = spawn("/bin/sh", ["-c", `${watchdog}; exec "$@" 3<&-`, "sh", ...argv], {
      stdio: ["pipe", "pipe", "inherit", "pipe"],
      detached: true,
    }) as ChildProcessByStdio<Writable, Readable, null>;
    for (const stream of child.stdio) stream?.on("error", () => {});
    this.id = identify(child.pid as number);
    this.input = child.stdin;
    this.output = child.stdout;
    this.exit = new Promise((resolve) => child.once("exit", (code, signal) => resolve({ code, signal })));
    this.gone = Promise.all([this.exit, new Promise((resolve) => child.stdout.once("close", resolve))]);
  }

  /** Ends the agent and all that it started. Unless `isUrgent`, it may first exit by itself, and save its conversation. */
  async end(isUrgent: boolean): Promise<void> {
    this.input.end();
    if (!isUrgent) await Promise.race([this.gone, sleep(2 * graceMs)]);
    signalGroup(this.id, "SIGTERM");
    await Promise.race([this.gone, sleep(graceMs)]);
    signalGroup(this.id, "SIGKILL");
    await waitForGroupExit(this.id, graceMs);
  }
}
