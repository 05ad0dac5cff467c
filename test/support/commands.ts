import { type ChildProcess, spawn } from "node:child_process";
import { fileURLToPath } from "node:url";

export const cli = fileURLToPath(new URL("../../dist/ambit.cjs", import.meta.url));

export interface Running {
  /** For sending signals, until the command has ended. */
  child: ChildProcess;
  /** What it has printed so far. */
  stdout: string;
  stderr: string;
  hasEnded: boolean;
  ended: Promise<{ code: number | null; signal: string | null }>;
}

type Place = { cwd: string; env: NodeJS.ProcessEnv };

/** Starts a program in a new process. */
export function startProgram([program, ...args]: string[], place: Place): Running {
  return follow(spawn(program, args, { ...place, stdio: ["ignore", "pipe", "pipe"] }));
}

const hostScript = fileURLToPath(new URL("command-host.cjs", import.meta.url));
const endMark = "\u0001The command ended with ";
const idleHosts: ChildProcess[] = [];
const maxIdleHosts = 6;

/** Starts the built `ambit`. With AMBIT_TEST_REUSE=1, as in `npm test`, a process that has run a command runs the next. */
export function startAmbit(args: string[], place: Place, reuse = true): Running {
  if (!reuse || process.env.AMBIT_TEST_REUSE !== "1") return startProgram([process.execPath, cli, ...args], place);
  const host = idleHosts.pop() ?? startHost();
  const running = follow(host);
  host.send({ args, ...place });
  void running.ended.then(() => {
    if (!host.connected) return;
    // A signal that was meant for this command must not reach the next.
    if (host.killed || idleHosts.length === maxIdleHosts) host.disconnect();
    else idleHosts.push(host);
  });
  return running;
}

/** A host ends by itself when this process does. */
function startHost(): ChildProcess {
  // A small process is cheaper to fork for git, which is most of what a command does.
  const flags = ["--max-semi-space-size=1", "--optimize-for-size", "--no-opt", "--single-threaded"];
  const host = spawn(process.execPath, [...flags, hostScript, cli, endMark], {
    env: { MALLOC_ARENA_MAX: "1" },
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
  return host.once("exit", () => idleHosts.includes(host) && idleHosts.splice(idleHosts.indexOf(host), 1));
}

/** Collects output until the process ends, or until a host marks the end of its command on both streams. */
function follow(child: ChildProcess): Running {
  const running = { child, stdout: "", stderr: "", hasEnded: false } as Running;
  running.ended = new Promise((resolve) => {
    const end = (code, signal) => {
      child.off("close", end);
      running.hasEnded = true;
      resolve({ code, signal });
    };
    child.on("close", end);
    let marks = 0;
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", function collect(chunk) {
        running[name] += chunk;
        const [, code] = running[name].slice(-endMark.length - 4).split(endMark);
        if (!code?.endsWith("\n")) return;
        running[name] = running[name].slice(0, -endMark.length - code.length);
        child[name].off("data", collect);
        if (++marks === 2) end(Number(code), null);
      });
    }
  });
  return running;
}
