import { type ChildProcessByStdio, spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { diskFull, explainDisk, freeBytes } from "./disk.js";
import { hasCode, messageOf, UserError } from "./errors.js";
import { LogFile } from "./log-file.js";
import { groupMembers, identifyChild, type ProcessId, signalGroup, terminateGroup } from "./processes.js";
import { Redactor } from "./redact.js";

export interface Exit {
  code: number | null;
  signal: string | null;
}

export interface Gated {
  id: ProcessId;
  child: ChildProcessByStdio<Writable, Readable, Readable>;
  exit: Promise<Exit>;
  /** Lets the program start. */
  open(): void;
  /** Ends the process without starting the program. Does nothing after `open`. */
  cancel(): void;
}

/**
 * On Ctrl-Z, a terminal UI suspends its process group and waits for SIGCONT. No shell will send that, because the group
 * has its own session. This script runs in the group and sends SIGCONT at once. It ends when the pipe on stdin closes.
 */
const resumeAfterSuspend = `({ trap 'kill -CONT 0; again=1' TSTP; again=1
  while [ "$again" ]; do again=; read -r _ <&7; done; } &) 7<&0 3<&- 4<&- 5>&- 6>&-`;

/**
 * Starts a process group whose program waits on a pipe, so that its id can be recorded before it does anything.
 * If this process dies first, the pipe closes and the program never runs.
 */
export async function spawnGated(
  argv: string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
  terminal = false,
): Promise<Gated> {
  // With `terminal`, the program gets this process's stdin, stdout and stderr instead of pipes.
  const start = terminal ? `${resumeAfterSuspend}; exec "$@" 0<&4 1>&5 2>&6 4<&- 5>&- 6>&-` : 'exec "$@"';
  const script = `read -r _ <&3 || exit 1; ${start} 3<&-`;
  const stdio = [...Array<"pipe">(4).fill("pipe"), ...(terminal ? [0, 1, 2] : [])];
  const child = spawn("/bin/sh", ["-c", script, "sh", ...argv], { cwd, env, stdio, detached: true }) as Gated["child"];
  await once(child, "spawn");
  const gate = child.stdio[3] as Writable;
  // A program may end without reading its input.
  for (const input of [gate, child.stdin]) input.on("error", () => {});
  return {
    id: identifyChild(child),
    child,
    exit: new Promise((resolve) => child.once("exit", (code, signal) => resolve({ code, signal }))),
    open: () => void gate.end("\n"),
    cancel: () => void gate.end(),
  };
}

export interface RunOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  log: string;
  input?: string;
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Runs before the program does. If it throws, the program never starts. */
  beforeStart?: (id: ProcessId) => Promise<void>;
  onOutput?: (text: string) => void;
  /** Receives the output before secrets are redacted. */
  onRaw?: (stream: "stdout" | "stderr", chunk: string) => void;
  /** Gives the program this process's terminal. Its output is then neither read nor logged. */
  terminal?: boolean;
}

export interface RunResult extends Exit {
  timedOut: boolean;
  /** The end of stdout and stderr together, redacted. */
  output: string;
  /** The processes that the program left running in its group. They have been stopped. */
  leftovers: string[];
}

const maxOutputLength = 2_000_000;

/** With less room than this, a command that failed has probably failed for that reason. */
const minFreeBytes = 2 ** 20;

function cannotLog(log: string, error: unknown): UserError {
  const detail = `${log} could not be written, so the command was stopped.`;
  if (hasCode(explainDisk(error), "disk-full")) return diskFull(detail);
  return new UserError("no-access", `${detail} ${messageOf(error)}`, ["Give yourself access to it, and try again."]);
}

/**
 * Runs a user's command in a process group of its own, logs it without secrets, and leaves nothing running. Throws if
 * the disk ended it, because its exit status then says nothing about the work.
 */
export async function runLogged(argv: string[], options: RunOptions): Promise<RunResult> {
  options.signal?.throwIfAborted();
  const log = new LogFile(options.log);
  const { id, child, exit, open, cancel } = await spawnGated(argv, options.cwd, options.env, options.terminal);
  const closed = once(child, "close");
  try {
    await options.beforeStart?.(id);
    options.signal?.throwIfAborted();
  } catch (error) {
    cancel();
    throw error;
  }

  let output = "";
  let logFailure: UserError | undefined;
  const end = () => void terminateGroup(id);
  const writeLog = (text: string) => {
    try {
      if (!logFailure) log.append(text);
    } catch (error) {
      logFailure = cannotLog(options.log, error);
      end();
    }
  };
  const record = (text: string) => {
    if (!text) return;
    writeLog(text);
    output += text;
    if (output.length > 2 * maxOutputLength) output = output.slice(-maxOutputLength);
    options.onOutput?.(text);
  };
  const redactors = (["stdout", "stderr"] as const).map((name) => {
    const redactor = new Redactor();
    child[name].setEncoding("utf8").on("data", (chunk: string) => {
      options.onRaw?.(name, chunk);
      record(redactor.push(chunk));
    });
    return redactor;
  });

  let timedOut = false;
  const timeOut = () => {
    timedOut = true;
    end();
  };
  const timer = options.timeoutMs === undefined ? undefined : setTimeout(timeOut, options.timeoutMs);
  options.signal?.addEventListener("abort", end);
  // The program has its own session, so the terminal does not send it SIGWINCH.
  const resize = () => void signalGroup(id, "SIGWINCH");
  if (options.terminal) {
    process.on("SIGWINCH", resize);
    writeLog("It ran in the terminal, so its output was not logged.\n");
  } else child.stdin.end(options.input ?? "");
  open();
  const status = await exit;
  child.stdin.destroy();
  clearTimeout(timer);
  process.off("SIGWINCH", resize);
  options.signal?.removeEventListener("abort", end);

  // Wait for the `resumeAfterSuspend` script to exit and close the pipes, so that it is not reported as a leftover.
  if (options.terminal) await Promise.race([closed, sleep(1000, undefined, { ref: false })]);
  const leftovers = groupMembers(id);
  await terminateGroup(id);
  // A daemon that left the group may hold the pipes open for ever.
  await Promise.race([closed, sleep(1000, undefined, { ref: false })]);
  for (const stream of child.stdio) stream?.destroy();
  for (const redactor of redactors) record(redactor.end());
  if (logFailure) throw logFailure;
  if (status.code !== 0 && freeBytes(options.cwd) < minFreeBytes) throw diskFull(`no room is left in ${options.cwd}.`);
  return { ...status, timedOut, output: output.slice(-maxOutputLength), leftovers };
}

export function describeExit({ code, signal }: Exit): string {
  return signal ? `was ended by ${signal}` : `exited with status ${code}`;
}
