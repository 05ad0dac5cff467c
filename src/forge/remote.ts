import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { statOf } from "../base/files.js";
import { newId } from "../base/ids.js";
import { redact } from "../base/redact.js";
import { type Git, GitError } from "../git/git.js";
import { lookUp, setRefs, withScratchFolder } from "../git/objects.js";
import { dropFetched, Remote } from "../git/remote.js";
import { rereadHooks } from "../git/repository.js";
import type { Pull, Site } from "./forge.js";

export type Push =
  | { kind: "pushed" }
  /** The remote branch is not at the expected commit. */
  | { kind: "stale" }
  | { kind: "refused"; reason: string };

/** Refs under this prefix protect fetched commits from `git gc`, so that they are not fetched again. */
const keptPrefix = "refs/ambit/pulls/";

export function branchRef(branch: string): string {
  return `refs/heads/${branch}`;
}

/** The forge keeps this ref after the pull request's branch is deleted. */
export function pullRef(number: number): string {
  return `refs/pull/${number}/head`;
}

/** The ref to fetch for a pull request. `refs/pull/` is updated late after a push, so it is used only for forks. */
export function headRef({ from, branch, number }: Pull): string {
  return from === "here" ? branchRef(branch) : pullRef(number);
}

/** The local ref for a remote ref. It uses a hash, because names may be too long for a file, or differ only in case. */
export function keptRef(ref: string): string {
  return keptPrefix + createHash("sha1").update(ref).digest("hex");
}

/**
 * Runs the user's `pre-push` hook, which may upload LFS files. That hook often runs tests too, so it gets no token. If
 * it fails, this script creates the file `pre-push.failed` beside itself.
 */
const prePush = `#!/bin/sh
unset AMBIT_FORGE_TOKEN GITHUB_TOKEN GH_TOKEN GITEA_TOKEN GIT_CONFIG_PARAMETERS
# A git that can list hooks may have some in its config.
if git hook list pre-push > /dev/null 2>&1; then
  cat > "$0.input" && git hook run --to-stdin="$0.input" pre-push -- "$@"
else
  hook=$(git rev-parse --git-path hooks/pre-push)
  [ ! -x "$hook" ] || "$hook" "$@"
fi || { echo "Your pre-push hook failed." >&2; : > "$0.failed"; exit 1; }
`;

/** Fetches from and pushes to a forge, with the forge's token. */
export class ForgeRemote {
  private readonly git: Git;
  private readonly commonDir: string;
  private readonly remote: Remote;

  constructor(git: Git, commonDir: string, site: Site, token: string, timeoutMs: number) {
    this.git = git;
    this.commonDir = commonDir;
    // This credential helper applies only to the forge's host. It replaces the user's helpers, which would store the
    // token.
    const key = `credential.${new URL(site.url).origin}.helper`;
    const helper = `!f() { printf 'username=x-access-token\\npassword=%s\\n' "$AMBIT_FORGE_TOKEN"; }; f`;
    const settings = [`${key}=`, `${key}=${helper}`];
    this.remote = new Remote(git, site.remote, timeoutMs, { settings, env: { AMBIT_FORGE_TOKEN: token } });
  }

  /** Fetches refs, and returns the commit of each that exists. It takes one fetch if they all exist. */
  fetch(refs: string[]): Promise<Map<string, string>> {
    return this.remote.withErrorContext("fetch", () => this.fetchExisting([...new Set(refs)]));
  }

  private async fetchExisting(refs: string[]): Promise<Map<string, string>> {
    if (refs.length === 0) return new Map();
    // Each fetch writes to its own refs, so that concurrent fetches do not fail on each other's locks.
    const prefix = newId("refs/ambit/fetch/");
    const temporaryRefs = refs.map((_, index) => `${prefix}-${index}`);
    try {
      await this.remote.fetch(refs.map((ref, index) => `+${ref}:${temporaryRefs[index]}`));
    } catch (error) {
      const reason = error instanceof GitError ? `${error.reason}\n` : "";
      const rest = refs.filter((ref) => !reason.includes(`${redact(`couldn't find remote ref ${ref}`)}\n`));
      if (rest.length === refs.length) throw error;
      return this.fetchExisting(rest);
    }
    const commits = (await lookUp(this.git, temporaryRefs)).map((found) => found?.id as string);
    await setRefs(this.git, Object.fromEntries(refs.map((ref, index) => [keptRef(ref), commits[index]])));
    await dropFetched(this.git, this.commonDir, temporaryRefs);
    return new Map(refs.map((ref, index) => [ref, commits[index] as string]));
  }

  async tip(branch: string): Promise<string | undefined> {
    return (await this.fetch([branchRef(branch)])).get(branchRef(branch));
  }

  /** Deletes the local refs of earlier fetches, except those for `refs`. */
  async keepOnly(refs: string[]): Promise<void> {
    const wanted = new Set(refs.map(keptRef));
    const all = (await this.git.line(["for-each-ref", "--format=%(refname)", keptPrefix])).split("\n");
    const stale = all.filter((ref) => ref && !wanted.has(ref));
    if (stale.length > 0) await setRefs(this.git, Object.fromEntries(stale.map((ref) => [ref, undefined])));
  }

  /**
   * Pushes `to` only if the branch is at `from`, or does not exist if `from` is undefined. `to` must descend from
   * `from`. A plain push would restore a branch that someone had deleted or reset.
   */
  async push(branch: string, from: string | undefined, to: string): Promise<Push> {
    const ref = branchRef(branch);
    let hookFailed = false;
    rereadHooks(this.git);
    const { code, stdout, stderr } = await withScratchFolder((hooks) => {
      writeFileSync(join(hooks, "pre-push"), prePush, { mode: 0o755 });
      return this.remote
        .push([`--force-with-lease=${ref}:${from ?? ""}`], [`${to}:${ref}`], { exits: [0, 1], hooks: "pre-push" }, [
          `core.hooksPath=${hooks}`,
        ])
        .finally(() => {
          hookFailed = statOf(join(hooks, "pre-push.failed")) !== undefined;
        });
    }).catch((error) =>
      error instanceof GitError ? { code: 128, stdout: "", stderr: error.reason } : Promise.reject(error),
    );
    if (code === 0) {
      await setRefs(this.git, { [keptRef(ref)]: to });
      return { kind: "pushed" };
    }

    // An interrupted push may still have arrived, so ask the remote.
    const now = await this.tip(branch);
    if (now !== from) return { kind: now === to ? "pushed" : "stale" };
    const rejection = stdout
      .split("\n")
      .find((line) => line.startsWith("!"))
      ?.split("\t")[2];
    const reason = redact(
      [rejection, stderr.replace(/^error: failed to push.*$/m, "").trim()].filter(Boolean).join("\n"),
    );
    if (rejection || hookFailed || /\b40[13]\b|denied|permission|authentication|not allowed/i.test(stderr))
      return { kind: "refused", reason };
    return this.remote.withErrorContext(`push ${branch}`, () => Promise.reject(new GitError(["push"], reason)));
  }
}
