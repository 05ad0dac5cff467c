import { type ChildProcess, spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { explainDisk } from "../base/disk.js";
import { inheritedEnvironment } from "../base/environment.js";
import { failedWith, ProgramError, UserError } from "../base/errors.js";
import { statOf } from "../base/files.js";
import { identifyChild, type ProcessId, terminateGroup } from "../base/processes.js";
import { redact } from "../base/redact.js";
import { type Gated, spawnGated } from "../base/spawn.js";
import { pause } from "../base/timing.js";

export interface GitOptions {
  /** The exit codes that the caller expects. Any other throws. */
  exits?: number[];
  input?: string | Buffer;
  env?: NodeJS.ProcessEnv;
  timeoutMs?: number;
  /** Run the repository's hooks, which are otherwise off. */
  hooks?: boolean;
  /** Runs before git does. If it throws, git never starts. */
  beforeStart?: (id: ProcessId) => Promise<void>;
}

export interface GitResult {
  code: number;
  bytes: Buffer;
  stdout: string;
  stderr: string;
}

export class GitError extends ProgramError {
  /** Git's error output, with secrets redacted. */
  readonly reason: string;

  constructor(args: string[], reason: string, signal?: NodeJS.Signals | null) {
    super(
      `git ${args.slice(0, 4).join(" ")} failed: ${redact(reason.trim())}`,
      Boolean(signal) || helperWasKilled(reason),
    );
    this.reason = redact(reason.trim());
  }
}

export function helperWasKilled(gitStderr: string): boolean {
  return gitStderr.includes("died of signal");
}

/** Whether a killed git is the cause of an error, also of one that was reworded for the user. */
export function isCausedByKill(error: unknown): boolean {
  return error instanceof GitError ? error.killed : error instanceof Error && isCausedByKill(error.cause);
}

// These settings stop git from starting background processes in a worktree that may be reset. They also keep the index
// in one file that matches the disk, so that Ambit can copy it.
const settings = [
  "core.fsmonitor=false",
  "core.splitIndex=false",
  "core.ignoreStat=false",
  "core.safecrlf=false",
  "core.quotePath=false",
  "gc.auto=0",
  "maintenance.auto=false",
  "submodule.recurse=false",
].flatMap((setting) => ["-c", setting]);

const noHooks = ["-c", "core.hooksPath=/dev/null"];

/**
 * Git's environment: English messages that code can read, no prompts, and no rewriting of the user's index by `status`.
 */
function environment(extra?: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { ...inheritedEnvironment(), LANGUAGE: "en", GIT_TERMINAL_PROMPT: "0", GIT_OPTIONAL_LOCKS: "0", ...extra };
}

const ownRefLock = /^(?:fatal|error): .*Unable to create '(\/.*\/refs\/ambit\/.*\.lock)': File exists/m;
const refLockMs = 10_000;

/**
 * Waits for the lock of one of Ambit's refs. Git holds it only briefly, so an old lock was left by a killed git, and is
 * removed.
 */
async function waitForLock(lock: string): Promise<void> {
  const createdAt = statOf(lock)?.mtimeMs;
  const deadline = Math.min(createdAt ?? 0, Date.now()) + refLockMs;
  while (createdAt !== undefined && statOf(lock)?.mtimeMs === createdAt) {
    if (Date.now() > deadline) rmSync(lock, { force: true });
    else await pause(25);
  }
}

/** Removes an old lock file. Use it only for a ref that no work depends on. */
export function removeIfStale(lock: string): void {
  if (Date.now() > (statOf(lock)?.mtimeMs ?? Infinity) + refLockMs) rmSync(lock, { force: true });
}

export function splitNul(text: string): string[] {
  return text.split("\0").slice(0, -1);
}

export function joinNul(items: string[]): string {
  return items.map((item) => `${item}\0`).join("");
}

/** Runs git commands. All of Ambit's calls to git go through this class. */
export class Git {
  readonly cwd: string;
  private readonly location: NodeJS.ProcessEnv;

  /** If `gitDir` is given, git works even if the work tree's `.git` file was changed or deleted. */
  constructor(cwd: string, gitDir?: string) {
    this.cwd = cwd;
    this.location = gitDir ? { GIT_DIR: gitDir, GIT_WORK_TREE: cwd } : {};
  }

  async run(args: string[], options: GitOptions = {}): Promise<GitResult> {
    for (let tries = 5; ; tries--) {
      const result = await this.runOnce(args, options);
      const lock = result.code === 0 || tries === 0 ? undefined : ownRefLock.exec(result.stderr)?.[1];
      if (lock) await waitForLock(lock);
      else if ((options.exits ?? [0]).includes(result.code)) return result;
      else throw explainDisk(new GitError(args, result.stderr || `it ended with ${result.code}`));
    }
  }

  /** Runs git in its own process group, so that interrupting or killing Ambit never leaves a git lock behind. */
  private async runOnce(args: string[], options: GitOptions): Promise<GitResult> {
    const { input, hooks, beforeStart } = options;
    const words = [...settings, ...(hooks ? [] : noHooks), ...args];
    const env = environment({ ...this.location, ...options.env });
    if (!beforeStart) {
      const stdin = input === undefined ? "ignore" : "pipe";
      return this.collect(
        spawn("git", words, { cwd: this.cwd, env, detached: true, stdio: [stdin, "pipe", "pipe"] }),
        args,
        options,
      );
    }
    const { id, child, open, cancel } = await spawnGated(["git", ...words], this.cwd, env);
    try {
      await beforeStart(id);
    } catch (error) {
      cancel();
      throw error;
    }
    // Another Ambit process that took over may have killed git before it was allowed to start.
    if (child.signalCode) throw new GitError(args, `it was ended by ${child.signalCode}.`, child.signalCode);
    open();
    return this.collect(child, args, options);
  }

  private collect(child: ChildProcess, args: string[], { input, timeoutMs }: GitOptions): Promise<GitResult> {
    return new Promise((resolve, reject) => {
      const out: Buffer[] = [];
      const err: Buffer[] = [];
      child.stdout?.on("data", (chunk: Buffer) => out.push(chunk));
      child.stderr?.on("data", (chunk: Buffer) => err.push(chunk));
      child.stdin?.on("error", () => {}).end(input);

      let timedOut = false;
      const onTimeout = async () => {
        timedOut = true;
        await terminateGroup(identifyChild(child), 1000);
        for (const stream of child.stdio) stream?.destroy();
      };
      const timer = timeoutMs === undefined ? undefined : setTimeout(onTimeout, timeoutMs);
      child.on("error", (error) => {
        clearTimeout(timer);
        reject(failedWith(error, "ENOENT", "ENOTDIR") ? this.cannotStart() : error);
      });
      child.on("close", (code, signal) => {
        clearTimeout(timer);
        const bytes = Buffer.concat(out);
        const stderr = Buffer.concat(err).toString();
        if (timedOut) reject(new GitError(args, `it timed out after ${(timeoutMs ?? 0) / 1000}s. ${stderr}`));
        else if (code !== null) resolve({ code, bytes, stdout: bytes.toString(), stderr });
        else reject(new GitError(args, `it was ended by ${signal}. ${stderr}`, signal));
      });
    });
  }

  async line(args: string[], options?: GitOptions): Promise<string> {
    return (await this.run(args, options)).stdout.trimEnd();
  }

  /** Returns the NUL-separated output of a command that is run with `-z`. */
  async records(args: string[], options?: GitOptions): Promise<string[]> {
    return splitNul((await this.run(args, options)).stdout);
  }

  /**
   * Spawns a shell script that waits until `open` is called. In it, `git` has Ambit's settings, and $1, $2… are
   * `values`.
   */
  gated(script: string, values: string[]): Promise<Gated> {
    const gitFunction = `git() { command git ${[...settings, ...noHooks].join(" ")} "$@"; }`;
    return spawnGated(
      ["/bin/sh", "-c", `${gitFunction}; ${script}`, "sh", ...values],
      this.cwd,
      environment(this.location),
    );
  }

  private cannotStart(): UserError {
    return statOf(this.cwd)?.isDirectory()
      ? new UserError("no-git", "Git is not installed, or not on the PATH.", ["Install git 2.39 or later."])
      : new UserError("no-folder", `The folder ${this.cwd} does not exist.`, ["Change to the project's folder."]);
  }
}
