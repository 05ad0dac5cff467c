import { UserError } from "../base/errors.js";
import { newId } from "../base/ids.js";
import { redact } from "../base/redact.js";
import { type Git, GitError, type GitOptions } from "../git/git.js";
import { lookUp, setRefs } from "../git/objects.js";
import type { Pull, Site } from "./forge.js";

export type Push =
  | { kind: "pushed" }
  /** The branch does not stand where it was expected. */
  | { kind: "stale" }
  | { kind: "refused"; reason: string };

/** Keeps what was fetched from `git gc`, and spares the next fetch from getting it again. */
const kept = "refs/ambit/pulls/";

export function branchRef(branch: string): string {
  return `refs/heads/${branch}`;
}

/** The forge's own ref for a pull request lags behind a push, so it serves only for forks. */
export function headRef({ from, branch, number }: Pull): string {
  return from === "here" ? branchRef(branch) : `refs/pull/${number}/head`;
}

export function keptRef(ref: string): string {
  // One level, so that a branch `a` that gave way to `a/b` is not in the way.
  return kept + ref.slice("refs/".length).replaceAll("%", "%25").replaceAll("/", "%2F");
}

/** Git's side of a forge. */
export class Remote {
  private readonly git: Git;
  private readonly name: string;
  private readonly settings: string[];
  private readonly options: GitOptions;

  constructor(git: Git, site: Site, token: string, timeoutMs: number) {
    this.git = git;
    this.name = site.remote;
    // Git asks this helper for that one host alone. The user's own are put aside there, or they would store the token.
    const key = `credential.${new URL(site.url).origin}.helper`;
    const helper = `!f() { printf 'username=x-access-token\\npassword=%s\\n' "$AMBIT_FORGE_TOKEN"; }; f`;
    this.settings = ["-c", `${key}=`, "-c", `${key}=${helper}`];
    this.options = { env: { AMBIT_FORGE_TOKEN: token }, timeoutMs };
  }

  private unreachable(verb: string, reason: string): UserError {
    return new UserError("remote-failed", `Ambit could not ${verb} ${this.name}: ${reason}`, [
      `Check the token, and that \`git fetch ${this.name}\` works with no prompt. No work is lost.`,
    ]);
  }

  /** The commit of each of these refs that exists, from one fetch if all do. */
  async fetch(refs: string[], tries = 2): Promise<Map<string, string>> {
    const wanted = [...new Set(refs)];
    if (wanted.length === 0) return new Map();
    // Each fetch has refs of its own, so that none fails on another's lock.
    const folder = newId("refs/ambit/fetch/");
    const own = wanted.map((_, index) => `${folder}/${index}`);
    const quietly = ["-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-prune", "--refmap="];
    try {
      await this.git.run([...this.settings, "fetch", ...quietly, "--stdin", "--", this.name], {
        ...this.options,
        input: wanted.map((ref, index) => `+${ref}:${own[index]}\n`).join(""),
      });
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      const rest = wanted.filter(
        (ref) => !`${error.reason}\n`.includes(`${redact(`couldn't find remote ref ${ref}`)}\n`),
      );
      if (rest.length < wanted.length) return this.fetch(rest, tries);
      // A fetch reads every worktree's HEAD, and trips over one that is being added.
      if (tries > 1 && /worktrees\//.test(error.reason)) return this.fetch(wanted, tries - 1);
      throw this.unreachable("fetch from", error.reason);
    }
    const commits = (await lookUp(this.git, own)).map((found) => found?.id as string);
    await setRefs(
      this.git,
      Object.fromEntries(
        wanted.flatMap((ref, index) => [
          [own[index], undefined],
          [keptRef(ref), commits[index]],
        ]),
      ),
    );
    return new Map(wanted.map((ref, index) => [ref, commits[index] as string]));
  }

  async tip(branch: string): Promise<string | undefined> {
    return (await this.fetch([branchRef(branch)])).get(branchRef(branch));
  }

  /** Lets go of what earlier fetches brought, but for these refs. */
  async keepOnly(refs: string[]): Promise<void> {
    const wanted = new Set(refs.map(keptRef));
    const all = (await this.git.line(["for-each-ref", "--format=%(refname)", kept])).split("\n");
    const stale = all.filter((ref) => ref && !wanted.has(ref));
    if (stale.length > 0) await setRefs(this.git, Object.fromEntries(stale.map((ref) => [ref, undefined])));
  }

  /**
   * A compare-and-swap. `to` descends from `from`, and with no `from` the branch must not exist. A plain push would
   * put back a branch that was deleted or rewound.
   */
  async push(branch: string, from: string | undefined, to: string): Promise<Push> {
    const ref = branchRef(branch);
    const args = [
      "push",
      "--porcelain",
      "--no-follow-tags",
      `--force-with-lease=${ref}:${from ?? ""}`,
      "--",
      this.name,
      `${to}:${ref}`,
    ];
    // With hooks, since `pre-push` is what uploads LFS files.
    const { code, stdout, stderr } = await this.git
      .run([...this.settings, ...args], { ...this.options, exits: [0, 1], hooks: true })
      .catch((error) =>
        error instanceof GitError ? { code: 128, stdout: "", stderr: error.reason } : Promise.reject(error),
      );
    if (code === 0) return { kind: "pushed" };

    // Only the remote knows whether a push that broke off has arrived.
    const now = await this.tip(branch);
    if (now !== from) return { kind: now === to ? "pushed" : "stale" };
    const verdict = stdout
      .split("\n")
      .find((line) => line.startsWith("!"))
      ?.split("\t")[2];
    const reason = redact(
      [verdict, stderr.replace(/^error: failed to push.*$/m, "").trim()].filter(Boolean).join("\n"),
    );
    const isRefusal = verdict || /\b40[13]\b|denied|permission|authentication|not allowed/i.test(stderr) || code === 1;
    if (isRefusal) return { kind: "refused", reason };
    throw this.unreachable("push to", reason);
  }
}
