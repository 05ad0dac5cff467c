import { rmSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../base/errors.js";
import { statOf } from "../base/files.js";
import { type Git, GitError, type GitOptions } from "./git.js";
import { mendHalfWorktrees } from "./half-worktree.js";
import { setRefs } from "./objects.js";

const quietly = ["-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-prune", "--refmap="];

/** What git needs to be let in, if the user's own credentials are not to be used. `settings` are for `git -c`. */
interface Access {
  settings: string[];
  env?: NodeJS.ProcessEnv;
}

/**
 * Deletes refs that a fetch has just made. Git would lock the user's `packed-refs` for that, and a kill would leave it
 * locked for good, so those that are plain files are removed as such.
 */
export async function dropFetched(git: Git, commonDir: string, refs: string[]): Promise<void> {
  const others = refs.filter((ref) => !statOf(join(commonDir, ref)));
  for (const ref of refs) if (!others.includes(ref)) rmSync(join(commonDir, ref), { force: true });
  if (others.length > 0) await setRefs(git, Object.fromEntries(others.map((ref) => [ref, undefined])));
}

/** Ambit's dealings with one remote. They change none of the user's refs or tags but the branch that is pushed. */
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

  /** Says what could not be done, if it is git that fails. */
  async asking<T>(what: string, work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      throw new UserError("remote-failed", `Ambit could not ${what} at ${this.name}: ${error.reason}`, [
        `Check that \`git fetch ${this.name}\` and \`git push\` work with no prompt, then try again. No work is lost.`,
      ]);
    }
  }

  async fetch(refspecs: string[], tries = 3): Promise<void> {
    try {
      await this.run(["fetch", ...quietly, "--", this.name, ...refspecs]);
    } catch (error) {
      // A fetch reads every ref and every worktree's HEAD, and trips over one that is being added or removed.
      if (tries === 1 || !(error instanceof GitError && /worktrees\/|bad object/.test(error.reason))) throw error;
      mendHalfWorktrees(await this.git.line(["rev-parse", "--path-format=absolute", "--git-common-dir"]));
      await this.fetch(refspecs, tries - 1);
    }
  }

  push(flags: string[], refspecs: string[], options: GitOptions = {}, settings: string[] = []) {
    const args = ["push", "--porcelain", "--no-follow-tags", ...flags, "--", this.name, ...refspecs];
    return this.run(args, options, settings);
  }

  /** Points Ambit's own refs there at commits, or deletes them. */
  async setRefs(refs: Record<string, string | undefined>, options: Pick<GitOptions, "hooks"> = {}): Promise<void> {
    const refspecs = Object.entries(refs).map(([ref, commit]) => (commit ? `+${commit}:${ref}` : `:${ref}`));
    if (refspecs.length > 0) await this.push(["--recurse-submodules=no"], refspecs, options);
  }

  /** The commits of the refs that match, by name. */
  async refs(pattern: string): Promise<Map<string, string>> {
    const { stdout: listing } = await this.run(["ls-remote", "--", this.name, pattern]);
    return new Map([...listing.matchAll(/^(\w+)\t(.+)$/gm)].map(([, commit = "", ref = ""]) => [ref, commit]));
  }
}
