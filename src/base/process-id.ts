// Whether a process that was recorded is this machine's, and whether it still lives.

import { once } from "./once.js";
import { system } from "./platform/current.js";
import { firstHostName, givenName, isOfOtherHardware, machineId, machineName } from "./platform/machine.js";

/** Identifies one process permanently. A pid alone can be reused, and has no meaning in another container. */
export interface ProcessId {
  /** The machine's name at the time, and its pid space. */
  host: string;
  pid: number;
  /** Empty if it could not be learnt. */
  started: string;
  /** The machine's stored id. The first release recorded none. */
  machine?: string;
}

function hostNamed(name: string): string {
  return system.pidSpace() ? `${name} ${system.pidSpace()}` : name;
}

/** Null if the process is gone, and undefined if it may not be inspected. */
type Start = string | null | undefined;

function readStart(pid: number): Start {
  const facts = system.inspect(pid);
  return facts === "gone" ? null : facts?.started;
}

// Cached, because a claim needs this process's id while it holds the store's lock, and on macOS that runs `ps`.
const ownStart = once(() => readStart(process.pid));

let startTimes: Map<number, Start> | undefined;

/** Within `look`, which must not wait, each process is inspected once. Many tasks can have the same supervisor. */
export function atOneMoment<T>(look: () => T): T {
  startTimes = new Map();
  try {
    return look();
  } finally {
    startTimes = undefined;
  }
}

export function startOf(pid: number): Start {
  if (pid === process.pid) return ownStart();
  const started = startTimes?.has(pid) ? startTimes.get(pid) : readStart(pid);
  startTimes?.set(pid, started);
  return started;
}

export function identify(pid: number): ProcessId {
  const machine = machineId();
  return { host: hostNamed(machineName), pid, started: startOf(pid) ?? "", ...(machine && { machine }) };
}

function hasThisMachinesId({ host, machine }: ProcessId): boolean {
  return machine !== undefined && machine === machineId() && host.endsWith(system.pidSpace());
}

/** Whether the pid means here what it meant when it was recorded. */
export function isOnThisHost(id: ProcessId): boolean {
  const { host, pid, started, machine } = id;
  if (!host || (machine && isOfOtherHardware(machine))) return false;
  if (host === hostNamed(machineName)) return true;
  // The name has changed. Copies of one disk image have the same id too, so there the boot must be the same.
  if (!started.startsWith(system.bootMark())) return false;
  if (machine) return hasThisMachinesId(id);
  if (givenName || !host.endsWith(system.pidSpace())) return false;
  return system.bootMark() !== "" || host === hostNamed(firstHostName()) || startOf(pid) === started;
}

/** Like `isOnThisHost`, for a process on any machine of a team. Two can share a name, but not a boot or an id. */
export function isOnThisMachine(id: ProcessId): boolean {
  if (!isOnThisHost(id)) return false;
  return system.bootMark() ? system.isSinceBoot(id.started) : id.machine === undefined || hasThisMachinesId(id);
}

/** True only if the process is certainly dead. For one on another host, or one that is hidden, only its lease can tell. */
export function isDead(id: ProcessId): boolean {
  if (!isOnThisHost(id)) return false;
  const now = startOf(id.pid);
  return now === null || (now !== undefined && id.started !== "" && now !== id.started);
}

export function isDeadOnThisMachine(id: ProcessId): boolean {
  return isOnThisMachine(id) && isDead(id);
}

/**
 * Whether the process has this machine's id, but another name and another boot. It died when this machine restarted,
 * unless it runs on a copy of this machine. Its lease tells which.
 */
export function mayBeFromEarlierBoot(id: ProcessId): boolean {
  return !isOnThisHost(id) && hasThisMachinesId(id);
}

export function isThisProcess(id: ProcessId | undefined): boolean {
  return id?.pid === process.pid && isOnThisHost(id) && !isDead(id);
}

export function isSameProcess(a: ProcessId | undefined, b: ProcessId | undefined): boolean {
  if (!a || a.pid !== b?.pid || a.started !== b.started) return false;
  return a.host === b.host || (isOnThisHost(a) && isOnThisHost(b));
}
