import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { statOf } from "../base/files.js";
import { newId } from "../base/ids.js";
import { redact } from "../base/redact.js";
import { type Git, GitError } from "../git/git.js";
import { lookUp, setRefs, withScratchFolder } from "../git/objects.js";
import { dropFetched, Remote } from "../git/remote.js";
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

/** A hash, since a name may be too long for a file, or differ from another only in case. */
export function keptRef(ref: string): string {
  return kept + createHash("sha1").update(ref).digest("hex");
}

/**
 * Runs the user's `pre-push` hook, which may upload LFS files. That hook often runs tests too, so it gets no token. If
 * it fails, this script creates the file `pre-push.failed` beside itself.
 */
const prePush = `#!/bin/sh
unset AMBIT_FORGE_TOKEN GITHUB_TOKEN GH_TOKEN GITEA_TOKEN GIT_CONFIG_PARAMETERS
hook=$(git rev-parse --git-path hooks/pre-push)
[ ! -x "$hook" ] || "$hook" "$@" || { echo "Your pre-push hook failed." >&2; : > "$0.failed"; exit 1; }
`;

/** Git's side of a forge. */
export class ForgeRemote {
  private readonly git: Git;
  private readonly commonDir: string;
  private readonly remote: Remote;

  constructor(git: Git, commonDir: string, site: Site, token: string, timeoutMs: number) {
    this.git = git;
    this.commonDir = commonDir;
    // Git asks this helper for that one host alone. The user's own are put aside there, or they would store the token.
    const key = `credential.${new URL(site.url).origin}.helper`;
    const helper = `!f() { printf 'username=x-access-token\\npassword=%s\\n' "$AMBIT_FORGE_TOKEN"; }; f`;
    const settings = [`${key}=`, `${key}=${helper}`];
    this.remote = new Remote(git, site.remote, timeoutMs, { settings, env: { AMBIT_FORGE_TOKEN: token } });
  }

  /** The commit of each of these refs that exists, from one fetch if all do. */
  fetch(refs: string[]): Promise<Map<string, string>> {
    return this.remote.asking("fetch", () => this.fetchExisting([...new Set(refs)]));
  }

  private async fetchExisting(refs: string[]): Promise<Map<string, string>> {
    if (refs.length === 0) return new Map();
    // Each fetch has refs of its own, so that none fails on another's lock.
    const prefix = newId("refs/ambit/fetch/");
    const own = refs.map((_, index) => `${prefix}-${index}`);
    try {
      await this.remote.fetch(refs.map((ref, index) => `+${ref}:${own[index]}`));
    } catch (error) {
      const said = error instanceof GitError ? `${error.reason}\n` : "";
      const rest = refs.filter((ref) => !said.includes(`${redact(`couldn't find remote ref ${ref}`)}\n`));
      if (rest.length === refs.length) throw error;
      return this.fetchExisting(rest);
    }
    const commits = (await lookUp(this.git, own)).map((found) => found?.id as string);
    await setRefs(this.git, Object.fromEntries(refs.map((ref, index) => [keptRef(ref), commits[index]])));
    await dropFetched(this.git, this.commonDir, own);
    return new Map(refs.map((ref, index) => [ref, commits[index] as string]));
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
    let hookFailed = false;
    const { code, stdout, stderr } = await withScratchFolder((hooks) => {
      writeFileSync(join(hooks, "pre-push"), prePush, { mode: 0o755 });
      return this.remote
        .push([`--force-with-lease=${ref}:${from ?? ""}`], [`${to}:${ref}`], { exits: [0, 1], hooks: true }, [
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
    if (verdict || hookFailed || /\b40[13]\b|denied|permission|authentication|not allowed/i.test(stderr))
      return { kind: "refused", reason };
    return this.remote.asking(`push ${branch}`, () => Promise.reject(new GitError(["push"], reason)));
  }
}
