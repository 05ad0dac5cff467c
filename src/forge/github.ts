import { Octokit } from "@octokit/core";
import { paginateRest } from "@octokit/plugin-paginate-rest";
import { throttling } from "@octokit/plugin-throttling";
import { RequestError } from "@octokit/request-error";
import { hasCode, messageOf } from "../base/errors.js";
import type { Forge, Site } from "./forge.js";
import { forgeError, rateLimited, toComment, toPull } from "./wire.js";

export function apiOf({ url }: Pick<Site, "url">): string {
  const { host } = new URL(url);
  return host === "github.com" || host.endsWith(".ghe.com") ? `https://api.${host}` : `${url}/api/v3`;
}

export function openGithub(site: Site, token: string): Forge {
  const baseUrl = apiOf(site);
  let limitedUntil = 0;
  // A request that met a limit was not carried out, so it is safe to send again.
  const sitsOut = (seconds: number, _: unknown, __: unknown, retries: number) => {
    if (seconds * 1000 <= site.patienceMs && retries < 2) return true;
    limitedUntil = Date.now() + seconds * 1000;
    return false;
  };
  const octokit = new (Octokit.plugin(paginateRest, throttling))({
    auth: token,
    baseUrl,
    userAgent: "ambit",
    log: { debug() {}, info() {}, warn() {}, error() {} },
    throttle: { onRateLimit: sitsOut, onSecondaryRateLimit: sitsOut },
    request: {
      // A link to the next page could name any host. On a redirect, `fetch` drops the token by itself.
      fetch(url: string, init: RequestInit) {
        if (new URL(url).origin !== new URL(baseUrl).origin) throw new Error(`it points to ${new URL(url).origin}`);
        return fetch(url, { ...init, signal: AbortSignal.timeout(site.patienceMs) });
      },
    },
  });

  async function ask<T>(what: string, request: () => Promise<T>): Promise<T> {
    try {
      if (limitedUntil <= Date.now()) return await request();
    } catch (error) {
      const status = error instanceof RequestError ? error.response?.status : undefined;
      if (limitedUntil <= Date.now()) throw forgeError(site, status, messageOf(error), what);
    }
    throw rateLimited(site, limitedUntil);
  }

  // Later versions drop `merge_commit_sha`.
  const headers = { "x-github-api-version": "2022-11-28" };
  const repo = { owner: site.owner, repo: site.name, headers };
  const issue = (issue_number: number) => ({ ...repo, issue_number });
  const per_page = 100;

  return {
    verify: () =>
      ask("read the repository", async () => {
        await octokit.request("GET /repos/{owner}/{repo}/pulls", { ...repo, per_page: 1 });
      }),
    viewer: () =>
      ask("ask whose the token is", () => octokit.request("GET /user", { headers })).then(
        ({ data }) => data.login,
        (error) => {
          // A workflow's own token belongs to no user.
          if (hasCode(error, "forge-denied") && process.env.GITHUB_ACTIONS) return "github-actions[bot]";
          throw error;
        },
      ),
    openPulls: () =>
      ask("list the pull requests", async () =>
        (await octokit.paginate("GET /repos/{owner}/{repo}/pulls", { ...repo, state: "open", per_page })).map(toPull),
      ),
    endedPulls: () =>
      ask("list the pull requests", async () => {
        const latest = { ...repo, state: "closed", sort: "updated", direction: "desc", per_page } as const;
        return (await octokit.request("GET /repos/{owner}/{repo}/pulls", latest)).data.map(toPull);
      }),
    pull: (pull_number) =>
      ask(`read pull request #${pull_number}`, async () =>
        toPull((await octokit.request("GET /repos/{owner}/{repo}/pulls/{pull_number}", { ...repo, pull_number })).data),
      ),
    createPull: ({ branch, ...rest }) =>
      ask("open a pull request", async () =>
        toPull((await octokit.request("POST /repos/{owner}/{repo}/pulls", { ...repo, head: branch, ...rest })).data),
      ),
    describePull: (pull_number, body) =>
      ask(`edit #${pull_number}`, async () => {
        await octokit.request("PATCH /repos/{owner}/{repo}/pulls/{pull_number}", { ...repo, pull_number, body });
      }),
    comments: (number) =>
      ask(`read the comments of #${number}`, async () => {
        const route = "GET /repos/{owner}/{repo}/issues/{issue_number}/comments";
        return (await octokit.paginate(route, { ...issue(number), per_page })).map(toComment);
      }),
    addComment: (number, body) =>
      ask(`comment on #${number}`, async () => {
        await octokit.request("POST /repos/{owner}/{repo}/issues/{issue_number}/comments", { ...issue(number), body });
      }),
    editComment: (comment_id, body) =>
      ask("edit its comment", async () => {
        await octokit.request("PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}", {
          ...repo,
          comment_id,
          body,
        });
      }),
    addLabel: (number, label) =>
      ask(`label #${number}`, async () => {
        const route = "POST /repos/{owner}/{repo}/issues/{issue_number}/labels";
        await octokit.request(route, { ...issue(number), labels: [label] });
      }),
    removeLabel: (number, name) =>
      ask(`take a label off #${number}`, async () => {
        await octokit.request("DELETE /repos/{owner}/{repo}/issues/{issue_number}/labels/{name}", {
          ...issue(number),
          name,
        });
      }),
    labelChanges: (number) =>
      ask(`read the history of #${number}`, async () => {
        const route = "GET /repos/{owner}/{repo}/issues/{issue_number}/events";
        return (await octokit.paginate(route, { ...issue(number), per_page })).flatMap((entry) =>
          "label" in entry
            ? { label: entry.label.name, removed: entry.event === "unlabeled", by: entry.actor?.login ?? "" }
            : [],
        );
      }),
    canWrite: (username) =>
      ask(`ask what ${username} may do`, async () => {
        const route = "GET /repos/{owner}/{repo}/collaborators/{username}/permission";
        return ["admin", "write"].includes((await octokit.request(route, { ...repo, username })).data.permission);
      }),
  };
}
