// The reply formats and errors that GitHub and Gitea share.

import { UserError } from "../base/errors.js";
import { shorten } from "../base/words.js";
import type { Comment, Pull, Site } from "./forge.js";

type Account = { login: string } | null | undefined;

export interface WirePull {
  number: number;
  title: string;
  body: string | null;
  html_url: string;
  user: Account;
  state: string;
  merged_at?: string | null;
  closed_at?: string | null;
  merge_commit_sha?: string | null;
  labels: { name: string }[] | null;
  /** GitHub's schema says otherwise, but `repo` is null for a deleted fork. */
  head: { ref: string; label?: string; repo: { id: number | bigint } | null };
  base: { ref: string; repo: { id: number | bigint; default_branch: string } };
}

export function toPull({ number, title, body, html_url, user, state, labels, head, base, ...merge }: WirePull): Pull {
  // Once the branch is deleted, Gitea names it only in the label. GitHub's label has a colon, which no branch has.
  const branch = head.ref.startsWith("refs/pull/") && head.label && !head.label.includes(":") ? head.label : head.ref;
  // On Gitea, any reader can open a pull request by pushing to `refs/for/`. It has no branch, and is treated as a fork.
  const hasBranch = !branch.startsWith("refs/pull/") || state !== "open";
  const from = !head.repo ? "gone" : head.repo.id === base.repo.id && hasBranch ? "here" : "fork";
  return {
    number,
    title,
    body: body ?? "",
    url: html_url,
    author: user?.login ?? "",
    state: merge.merged_at ? "merged" : state === "open" ? "open" : "closed",
    branch,
    base: base.ref,
    from,
    isFromDefault: from === "here" && branch === base.repo.default_branch,
    labels: (labels ?? []).map(({ name }) => name),
    // Until the pull request is merged, GitHub puts a test merge in this field.
    mergeCommit: (merge.merged_at && merge.merge_commit_sha) || undefined,
    endedAt: Date.parse(merge.merged_at ?? merge.closed_at ?? "") || undefined,
  };
}

export interface WireComment {
  id: number | bigint;
  user: Account;
  body?: string;
}

export function toComment({ id, user, body = "" }: WireComment): Comment {
  return { id: Number(id), author: user?.login ?? "", body };
}

export function tokenName({ kind }: Site): string {
  return kind === "github" ? "GITHUB_TOKEN" : "GITEA_TOKEN";
}

export function rateLimited({ url }: Site, until: number): UserError {
  return new UserError("rate-limited", `${url} is rate-limited until ${new Date(until).toISOString()}.`, [
    "Try again then. A running worker does so by itself.",
  ]);
}

/**
 * The error for a failed request. `status` is undefined if there was no reply. `explanation` is the forge's own
 * message.
 */
export function forgeError(site: Site, status: number | undefined, explanation: string, what: string): UserError {
  const { url, owner, name } = site;
  const reason = shorten(explanation, 300);
  if (status === undefined || status >= 500) {
    return new UserError("forge-down", `${url} did not answer when Ambit tried to ${what}: ${reason}`, [
      "Try again when it is back. No work is lost.",
    ]);
  }
  if (status === 401) {
    return new UserError("bad-token", `${url} does not accept the token.`, [`Put a valid one in ${tokenName(site)}.`]);
  }
  const hint = `Check that the token may read and write the code, issues and pull requests of ${owner}/${name}, and read its statuses and checks.`;
  if (status === 404) {
    return new UserError("not-on-forge", `Ambit could not ${what}: ${url} does not have it for ${owner}/${name}.`, [
      hint,
    ]);
  }
  const code = status === 403 ? "forge-denied" : "forge-refused";
  return new UserError(code, `${url} did not let Ambit ${what}: ${reason}`, [hint]);
}
