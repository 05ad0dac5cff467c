import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { explainDisk } from "../base/disk.js";
import { inheritedEnvironment } from "../base/environment.js";
import { failedWith, ProgramError, UserError } from "../base/errors.js";
import { statOf } from "../base/files.js";
import { identifyChild, type ProcessId, terminateGroup } from "../base/processes.js";
import { redact } from "../base/redact.js";
import { type Gated, spawnGated } from "../base/spawn.js";
import { configuredHooksOff, withSettings } from "./hooks.js";
import { ownRefLock, tableIsLocked, tableLock, waitForOwnLock, waitForTableLock } from "./ref-locks.js";

export interface GitOptions {
  /** The exit codes that the caller expects. Any other throws. */
  exits?: number[];
  input?: string | Buffer;
  env?: NodeJS.ProcessEnv;
  timeoutMs?: number;
  /** Run the repository's hooks, which are otherwise off. With an event's name, those of the config stay off. */
  hooks?: boolean | "pre-push";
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
function environment(extra: NodeJS.ProcessEnv, hooks: GitOptions["hooks"] = false): NodeJS.ProcessEnv {
  const env = {
    ...inheritedEnvironment(),
    LANGUAGE: "en",
    GIT_TERMINAL_PROMPT: "0",
    GIT_OPTIONAL_LOCKS: "0",
    ...extra,
  };
  return hooks === true ? env : withSettings(env, configuredHooksOff(hooks || undefined));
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
      if (result.code !== 0 && tries > 0 && (await this.waitForLock(result.stderr))) continue;
      if ((options.exits ?? [0]).includes(result.code)) return result;
      const locks = tableIsLocked.test(result.stderr) ? (await this.gitDirs()).map(tableLock).filter(statOf) : [];
      const advice = locks.map((lock) => `If no git is running, delete ${lock}\n`).join("");
      throw explainDisk(new GitError(args, result.stderr + advice || `it ended with ${result.code}`));
    }
  }

  private async gitDirs(): Promise<string[]> {
    const { stdout } = await this.runOnce(["rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"], {});
    return [...new Set(stdout.split("\n").filter(Boolean))];
  }

  /** Returns whether git failed on the lock of a ref, so that another try may succeed. */
  private async waitForLock(stderr: string): Promise<boolean> {
    const own = ownRefLock.exec(stderr)?.[1];
    if (own) await waitForOwnLock(own);
    else if (tableIsLocked.test(stderr)) await Promise.all((await this.gitDirs()).map(waitForTableLock));
    else return false;
    return true;
  }

  /** Blocks, so it is only for a short question that the files could not answer. A failure gives no output. */
  outputNow(args: string[]): string {
    const options = { cwd: this.cwd, env: environment(this.location), encoding: "utf8" } as const;
    const { status, signal, stdout, stderr } = spawnSync("git", [...settings, ...noHooks, ...args], options);
    if (signal) throw new GitError(args, `it was ended by ${signal}. ${stderr}`, signal);
    return status === 0 ? stdout : "";
  }

  /** Runs git in its own process group, so that interrupting or killing Ambit never leaves a git lock behind. */
  private async runOnce(args: string[], options: GitOptions): Promise<GitResult> {
    const { input, hooks, beforeStart } = options;
    const words = [...settings, ...(hooks ? [] : noHooks), ...args];
    const env = environment({ ...this.location, ...options.env }, hooks);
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
