import { rmSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../base/errors.js";
import { statOf } from "../base/files.js";
import { type Git, GitError, type GitOptions } from "./git.js";
import { repairPartialWorktrees } from "./half-worktree.js";
import { setRefs } from "./objects.js";

const fetchFlags = ["-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-prune", "--refmap="];

/** Credentials to use instead of the user's own. `settings` are for `git -c`. */
interface Access {
  settings: string[];
  env?: NodeJS.ProcessEnv;
}

/**
 * Deletes refs that a fetch has just created. Loose refs are deleted as files, because git would lock the user's
 * `packed-refs` to delete them, and a kill would then leave that lock behind.
 */
export async function dropFetched(git: Git, commonDir: string, refs: string[]): Promise<void> {
  const others = refs.filter((ref) => !statOf(join(commonDir, ref)));
  for (const ref of refs) if (!others.includes(ref)) rmSync(join(commonDir, ref), { force: true });
  if (others.length > 0) await setRefs(git, Object.fromEntries(others.map((ref) => [ref, undefined])));
}

/** Fetches from and pushes to one remote. None of the user's refs or tags change, except the branch that is pushed. */
export class Remote {
  readonly name: string;
  private readonly git: Git;
  private readonly timeoutMs: number;
  private readonly access: Access;

  constructor(git: Git, name: string, timeoutMs: number, access: Access = { settings: [] }) {
    this.git = git;
    this.name = name;
    this.timeoutMs = timeoutMs;
    this.access = access;
  }

  private run(args: string[], options: GitOptions = {}, settings: string[] = []) {
    const config = [...this.access.settings, ...settings].flatMap((setting) => ["-c", setting]);
    return this.git.run([...config, ...args], {
      timeoutMs: this.timeoutMs,
      ...options,
      env: { ...this.access.env, ...options.env },
    });
  }

  /** Runs `work`, and turns a `GitError` into a `UserError` that says "Ambit could not `what`". */
  async withErrorContext<T>(what: string, work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      throw new UserError(
        "remote-failed",
        `Ambit could not ${what} at ${this.name}: ${error.reason}`,
        [
          `Check that \`git fetch ${this.name}\` and \`git push\` work with no prompt, then try again. No work is lost.`,
        ],
        { cause: error },
      );
    }
  }

  async fetch(refspecs: string[], tries = 3): Promise<void> {
    try {
      await this.run(["fetch", ...fetchFlags, "--", this.name, ...refspecs]);
    } catch (error) {
      // A fetch reads every ref and every worktree's HEAD, so it can fail while a worktree is being added or removed.
      if (tries === 1 || !(error instanceof GitError && /worktrees\/|bad object/.test(error.reason))) throw error;
      repairPartialWorktrees(await this.git.line(["rev-parse", "--path-format=absolute", "--git-common-dir"]));
      await this.fetch(refspecs, tries - 1);
    }
  }

  push(flags: string[], refspecs: string[], options: GitOptions = {}, settings: string[] = []) {
    const args = ["push", "--porcelain", "--no-follow-tags", ...flags, "--", this.name, ...refspecs];
    return this.run(args, options, settings);
  }

  /** Updates Ambit's own refs on the remote. A ref whose value is undefined is deleted. */
  async setRefs(refs: Record<string, string | undefined>, options: Pick<GitOptions, "hooks"> = {}): Promise<void> {
    const refspecs = Object.entries(refs).map(([ref, commit]) => (commit ? `+${commit}:${ref}` : `:${ref}`));
    if (refspecs.length > 0) await this.push(["--recurse-submodules=no"], refspecs, options);
  }

  /** Maps each remote ref that matches the pattern to its commit. */
  async refs(pattern: string): Promise<Map<string, string>> {
    const { stdout: listing } = await this.run(["ls-remote", "--", this.name, pattern]);
    return new Map([...listing.matchAll(/^(\w+)\t(.+)$/gm)].map(([, commit = "", ref = ""]) => [ref, commit]));
  }
}
