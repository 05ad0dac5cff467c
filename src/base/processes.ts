import { spawnSync } from "node:child_process";
import { readlinkSync, realpathSync } from "node:fs";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { attempt } from "./attempt.js";
import { failedWith } from "./errors.js";
import { isWithin, listFolder, readText } from "./files.js";
import { shorten } from "./words.js";

/** Identifies one process permanently. A pid alone can be reused, and has no meaning in another container. */
export interface ProcessId {
  host: string;
  pid: number;
  started: string;
}

const hasProc = process.platform === "linux";
export const machineName = process.env.AMBIT_MACHINE || hostname();
const host = hasProc ? `${machineName} ${readlinkSync("/proc/self/ns/pid")}` : machineName;
const boot = hasProc ? `${readText("/proc/sys/kernel/random/boot_id")?.slice(0, 8)}/` : "";

/** Linux sets this flag as a process begins to exit. It closes its files before it becomes a zombie. */
const exitingFlag = 0x4;

function inspect(pid: number): { parent: number; group: number; started: string; exiting?: boolean } | undefined {
  if (!hasProc) {
    const env = { PATH: "/bin:/usr/bin", TZ: "UTC" };
    const { stdout } = spawnSync("ps", ["-o", "state=,ppid=,pgid=,lstart=", "-p", String(pid)], {
      encoding: "utf8",
      env,
    });
    const [state, parent, group, ...started] = stdout.trim().split(/\s+/);
    return state && !state.startsWith("Z")
      ? { parent: Number(parent), group: Number(group), started: started.join(" ") }
      : undefined;
  }
  const stat = readText(`/proc/${pid}/stat`);
  // The command's name, in parentheses, may itself contain spaces and parentheses.
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (!fields || fields[0] === "Z") return undefined;
  const exiting = (Number(fields[6]) & exitingFlag) !== 0;
  return { parent: Number(fields[1]), group: Number(fields[2]), started: boot + fields[19], exiting };
}

let ownStart: string | undefined;

export function identify(pid: number): ProcessId {
  // Cached, because a claim needs this process's id while it holds the store's lock, and on macOS that runs `ps`.
  if (pid === process.pid) ownStart ??= inspect(pid)?.started;
  return { host, pid, started: (pid === process.pid ? ownStart : inspect(pid)?.started) ?? "" };
}

export function isOnThisHost(id: ProcessId): boolean {
  return id.host === host;
}

export function isThisProcess(id: ProcessId | undefined): boolean {
  return id?.host === host && id.pid === process.pid && !isDead(id);
}

let startTimes: Map<number, string | undefined> | undefined;

/** Within `look`, which must not wait, each process is inspected once. Many tasks can have the same supervisor. */
export function atOneMoment<T>(look: () => T): T {
  startTimes = new Map();
  try {
    return look();
  } finally {
    startTimes = undefined;
  }
}

function startTimeOf(pid: number): string | undefined {
  const started = startTimes?.has(pid) ? startTimes.get(pid) : inspect(pid)?.started;
  startTimes?.set(pid, started);
  return started;
}

/** True only if the process is certainly dead. For a process on another host, only its lease can tell. */
export function isDead(id: ProcessId): boolean {
  return id.host === host && startTimeOf(id.pid) !== id.started;
}

/** Like `isDead`, for a process on any machine of a team. Two machines can share a name, but not a boot id. */
export function isDeadOnThisMachine(id: ProcessId): boolean {
  return id.started.startsWith(boot) && isDead(id);
}

function allPids(): number[] {
  return listFolder("/proc").map(Number).filter(Number.isInteger);
}

/** The ancestors of this process, starting with its parent. */
export function* ancestors(): Generator<number> {
  for (let pid = process.ppid; pid > 1; pid = inspect(pid)?.parent ?? 0) yield pid;
}

export function commandOf(pid: number): string[] {
  if (hasProc) return (readText(`/proc/${pid}/cmdline`) ?? "").split("\0");
  return spawnSync("/bin/ps", ["-o", "args=", "-p", String(pid)], { encoding: "utf8" })
    .stdout.trim()
    .split(" ");
}

function describe(pid: number): string {
  return `${shorten(commandOf(pid).join(" "), 80)} (pid ${pid})`;
}

export function signalGroup(leader: ProcessId, signal: NodeJS.Signals | 0): boolean {
  if (leader.host !== host || !leader.started.startsWith(boot)) return false;
  const now = inspect(leader.pid);
  if (now && now.started !== leader.started) return false;
  try {
    return process.kill(-leader.pid, signal);
  } catch (error) {
    if (failedWith(error, "ESRCH", "EPERM")) return false;
    throw error;
  }
}

function pidsInGroup(leader: ProcessId): number[] {
  if (!signalGroup(leader, 0)) return [];
  return hasProc ? allPids().filter((pid) => inspect(pid)?.group === leader.pid) : [leader.pid];
}

/** Describes the processes that still run in the process group of `leader`, but not those that are exiting. */
export function groupMembers(leader: ProcessId): string[] {
  const pids = pidsInGroup(leader);
  if (!hasProc) return pids.map((pid) => `process group ${pid}`);
  const described = pids.map((pid) => ({ pid, text: describe(pid) }));
  // This looks last, because a process that has begun to exit has no command line to describe.
  return described.filter(({ pid }) => inspect(pid)?.exiting === false).map(({ text }) => text);
}

export async function waitForGroupExit(leader: ProcessId, withinMs: number): Promise<boolean> {
  const deadline = Date.now() + withinMs;
  while (pidsInGroup(leader).length > 0) {
    if (Date.now() >= deadline) return false;
    await sleep(25);
  }
  return true;
}

/** Sends SIGTERM to a process group that Ambit started, and SIGKILL if it still runs after `graceMs`. */
export async function terminateGroup(leader: ProcessId, graceMs = 3000): Promise<void> {
  if (!signalGroup(leader, "SIGTERM")) return;
  signalGroup(leader, "SIGCONT");
  if (await waitForGroupExit(leader, graceMs)) return;
  signalGroup(leader, "SIGKILL");
  await waitForGroupExit(leader, 2000);
}

/** Describes the processes whose working directory is in a folder, such as a shell or a server. Linux only. */
export function processesIn(folder: string): string[] {
  return allPids()
    .filter((pid) => {
      try {
        return isWithin(folder, readlinkSync(`/proc/${pid}/cwd`));
      } catch {
        return false; // The process has ended, or belongs to another user.
      }
    })
    .map(describe);
}

/** Whether a process that this one may look at has the file open. Always false except on Linux. */
export function isOpenAnywhere(file: string): boolean {
  const path = attempt(() => realpathSync(file));
  const opened = (pid: number) =>
    (attempt(() => listFolder(`/proc/${pid}/fd`)) ?? []).map((fd) =>
      attempt(() => readlinkSync(`/proc/${pid}/fd/${fd}`)),
    );
  return path !== undefined && allPids().some((pid) => opened(pid).includes(path));
}
