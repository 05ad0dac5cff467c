import type { ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { attempt } from "./attempt.js";
import { failedWith } from "./errors.js";
import { realPath } from "./files.js";
import { system } from "./platform/current.js";
import { identify, isDead, isOnThisHost, isOnThisMachine, type ProcessId, startOf } from "./process-id.js";
import { isSharedServer } from "./shared-servers.js";
import { shorten } from "./words.js";

export {
  atOneMoment,
  identify,
  isDead,
  isDeadOnThisMachine,
  isOnThisHost,
  isSameProcess,
  isThisProcess,
  mayBeFromEarlierBoot,
  type ProcessId,
} from "./process-id.js";

/** The ancestors of this process, starting with its parent. */
export function* ancestors(): Generator<number> {
  for (let pid = process.ppid; pid > 1; ) {
    yield pid;
    const facts = system.inspect(pid);
    pid = typeof facts === "object" ? facts.parent : 0;
  }
}

export function commandOf(pid: number): string[] {
  return system.commandOf(pid) ?? [];
}

function describe({ pid, name = "a process" }: { pid: number; name?: string }): string {
  return `${shorten(commandOf(pid).join(" ") || name, 80)} (pid ${pid})`;
}

/** The children of this process. Their pids cannot be reused before it has seen them exit. */
const children = new Map<number, { started: string; hasExited: boolean }>();

/** How long after a child's exit its group is still taken for its own. Its leftovers are ended within that time. */
const afterExitMs = 10_000;

/** Identifies a child that leads a process group. This process can then end that group, even if it cannot inspect it. */
export function identifyChild(child: ChildProcess): ProcessId {
  const id = identify(child.pid as number);
  const entry = { started: id.started, hasExited: false };
  const exited = () => {
    entry.hasExited = true;
    setTimeout(() => children.get(id.pid) === entry && children.delete(id.pid), afterExitMs).unref();
  };
  children.set(id.pid, entry);
  if (child.exitCode === null && child.signalCode === null) child.once("exit", exited);
  else exited();
  return id;
}

/** Whether the group with this number, if there is one, is proven to be that of `leader`. */
function isGroupOf(leader: ProcessId): boolean {
  if (!isOnThisHost(leader)) return false;
  const child = children.get(leader.pid);
  const isChild = child?.started === leader.started;
  if (isChild && !child.hasExited) return true;
  const now = startOf(leader.pid);
  // A pid is not reused while a group has its number, so a group can outlive its leader.
  if (now === null) return isChild || (isOnThisMachine(leader) && system.isSinceBoot(leader.started));
  return now === leader.started;
}

/** Whether a process may still run on this host, and this process could not end it, because it cannot inspect it. */
export function isOutOfReach(leader: ProcessId): boolean {
  return isOnThisHost(leader) && !isGroupOf(leader) && !isDead(leader);
}

function send(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch (error) {
    if (failedWith(error, "ESRCH", "EPERM")) return false;
    throw error;
  }
}

export function signalGroup(leader: ProcessId, signal: NodeJS.Signals | 0): boolean {
  return isGroupOf(leader) && send(leader.pid, signal);
}

/** Describes the processes that still run in the process group of `leader`, but not those that are exiting. */
export function groupMembers(leader: ProcessId): string[] {
  if (!signalGroup(leader, 0)) return [];
  const described = system.membersOf(leader.pid)?.map(({ pid }) => ({ pid, text: describe({ pid }) }));
  if (!described) return [`process group ${leader.pid}`];
  // This looks last, because a process that has begun to exit has no command line to describe.
  const isRunning = (facts: ReturnType<typeof system.inspect>) => facts !== "gone" && !facts?.exiting;
  return described.filter(({ pid }) => isRunning(system.inspect(pid))).map(({ text }) => text);
}

export async function waitForGroupExit(leader: ProcessId, withinMs: number): Promise<boolean> {
  const deadline = Date.now() + withinMs;
  const isAlive = () => (signalGroup(leader, 0) ? system.membersOf(leader.pid)?.length !== 0 : isOutOfReach(leader));
  while (isAlive()) {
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

/**
 * Describes the processes whose working directory is in a folder, such as a shell or a server. Undefined if the system
 * does not say.
 */
export function findProcessesIn(folder: string): string[] | undefined {
  return system.standingIn(realPath(folder))?.map(describe);
}

/**
 * Ends the processes in a folder that were started with `variable`, whatever their group, and describes them. The variable
 * must be one that only descendants of a single program of Ambit's have. A shared server is left, with all that runs in it.
 */
export async function terminateMarked(folder: string, variable: string, graceMs = 3000): Promise<string[]> {
  const isMarked = ({ pid }: { pid: number }) => pid !== process.pid && system.wasStartedWith(pid, variable);
  const isShared = (pid: number): boolean => {
    if (isSharedServer(commandOf(pid))) return true;
    const facts = system.inspect(pid);
    return typeof facts === "object" && Boolean(isMarked({ pid: facts.parent })) && isShared(facts.parent);
  };
  const found = system.standingIn(realPath(folder))?.filter((it) => isMarked(it) && !isShared(it.pid)) ?? [];
  const described = found.map(describe);
  for (const signal of ["SIGTERM", "SIGKILL"]) {
    for (const { pid } of found.filter(isMarked)) attempt(() => process.kill(pid, signal));
    const deadline = Date.now() + graceMs;
    while (found.some(({ pid }) => system.inspect(pid) !== "gone") && Date.now() < deadline) await sleep(25);
  }
  return described;
}

/** For a caller to which "none" and "not known" are the same. */
export function processesIn(folder: string): string[] {
  return findProcessesIn(folder) ?? [];
}

/** Whether a process that this one may look at has the file open. Undefined if the system does not say. */
export function isOpenAnywhere(file: string): boolean | undefined {
  return system.isOpen(realPath(file));
}
