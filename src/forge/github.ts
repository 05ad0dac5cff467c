import { Octokit } from "@octokit/core";
import { paginateRest } from "@octokit/plugin-paginate-rest";
import { throttling } from "@octokit/plugin-throttling";
import { RequestError } from "@octokit/request-error";
import { hasCode, messageOf } from "../base/errors.js";
import type { Forge, Site } from "./forge.js";
import { githubCi } from "./github-ci.js";
import { fromLineComment, fromReview, stands } from "./reviews.js";
import { withConditionalRequests } from "./unchanged.js";
import { forgeError, rateLimited, toComment, toPull } from "./wire.js";

export function apiOf({ url }: Pick<Site, "url">): string {
  const { host } = new URL(url);
  return host === "github.com" || host.endsWith(".ghe.com") ? `https://api.${host}` : `${url}/api/v3`;
}

export function openGithub(site: Site, token: string): Forge {
  const baseUrl = apiOf(site);
  let limitedUntil = 0;
  // GitHub does not carry out a rate-limited request, so it is safe to send it again.
  const shouldRetry = (seconds: number, _: unknown, __: unknown, retries: number) => {
    if (seconds * 1000 <= site.timeoutMs && retries < 2) return true;
    limitedUntil = Date.now() + seconds * 1000;
    return false;
  };
  const fetchIfChanged = withConditionalRequests((url) => /\/(status|check-runs|reviews|comments)\?/.test(url));
  const octokit = new (Octokit.plugin(paginateRest, throttling))({
    auth: token,
    baseUrl,
    userAgent: "ambit",
    log: { debug() {}, info() {}, warn() {}, error() {} },
    throttle: { onRateLimit: shouldRetry, onSecondaryRateLimit: shouldRetry },
    request: {
      // Never send the token to another host, which a "next page" link could name. `fetch` already drops it on
      // redirects.
      fetch(url: string, init: RequestInit) {
        if (new URL(url).origin !== new URL(baseUrl).origin) throw new Error(`it points to ${new URL(url).origin}`);
        return fetchIfChanged(url, { ...init, signal: AbortSignal.timeout(site.timeoutMs) });
      },
    },
  });

  async function send<T>(what: string, request: () => Promise<T>): Promise<T> {
    try {
      if (limitedUntil <= Date.now()) return await request();
    } catch (error) {
      const status = error instanceof RequestError ? error.response?.status : undefined;
      if (limitedUntil <= Date.now()) throw forgeError(site, status, messageOf(error), what);
    }
    throw rateLimited(site, limitedUntil);
  }

  // Later API versions do not have `merge_commit_sha`.
  const headers = { "x-github-api-version": "2022-11-28" };
  const repo = { owner: site.owner, repo: site.name, headers };
  const issue = (issue_number: number) => ({ ...repo, issue_number });
  const per_page = 100;
  const editPull = (what: string, pull_number: number, edit: { body?: string; base?: string; state?: "closed" }) =>
    send(what, async () => {
      await octokit.request("PATCH /repos/{owner}/{repo}/pulls/{pull_number}", { ...repo, pull_number, ...edit });
    });

  return {
    ...githubCi({ octokit, repo, send }),
    verify: () =>
      send("read the repository", async () => {
        await octokit.request("GET /repos/{owner}/{repo}/pulls", { ...repo, per_page: 1 });
      }),
    viewer: () =>
      send("look up the token's user", () => octokit.request("GET /user", { headers })).then(
        ({ data }) => data.login,
        (error) => {
          // A workflow's own token belongs to no user.
          if (hasCode(error, "forge-denied") && process.env.GITHUB_ACTIONS) return "github-actions[bot]";
          throw error;
        },
      ),
    openPulls: () =>
      send("list the pull requests", async () =>
        (await octokit.paginate("GET /repos/{owner}/{repo}/pulls", { ...repo, state: "open", per_page })).map(toPull),
      ),
    endedPulls: () =>
      send("list the pull requests", async () => {
        const latest = { ...repo, state: "closed", sort: "updated", direction: "desc", per_page } as const;
        return (await octokit.request("GET /repos/{owner}/{repo}/pulls", latest)).data.map(toPull);
      }),
    pull: (pull_number) =>
      send(`read pull request #${pull_number}`, async () =>
        toPull((await octokit.request("GET /repos/{owner}/{repo}/pulls/{pull_number}", { ...repo, pull_number })).data),
      ),
    createPull: ({ branch, ...rest }) =>
      send("open a pull request", async () =>
        toPull((await octokit.request("POST /repos/{owner}/{repo}/pulls", { ...repo, head: branch, ...rest })).data),
      ),
    describePull: (number, body) => editPull(`edit #${number}`, number, { body }),
    changeBase: (number, base) => editPull(`change the base of #${number}`, number, { base }),
    closePull: (number) => editPull(`close #${number}`, number, { state: "closed" }),
    comments: (number) =>
      send(`read the comments of #${number}`, async () => {
        const route = "GET /repos/{owner}/{repo}/issues/{issue_number}/comments";
        return (await octokit.paginate(route, { ...issue(number), per_page })).map(toComment);
      }),
    reviewRemarks: (pull_number) =>
      send(`read the reviews of #${pull_number}`, async () => {
        const pull = { ...repo, pull_number, per_page };
        const reviews = await octokit.paginate("GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews", pull);
        if (reviews.length === 0) return [];
        const onLines = await octokit.paginate("GET /repos/{owner}/{repo}/pulls/{pull_number}/comments", pull);
        return reviews
          .filter(stands)
          .flatMap((review) => [
            ...fromReview(review),
            ...onLines
              .filter(({ pull_request_review_id }) => pull_request_review_id === review.id)
              .map((comment) => fromLineComment(comment, comment.line ?? comment.original_line)),
          ]);
      }),
    addComment: (number, body) =>
      send(`comment on #${number}`, async () => {
        await octokit.request("POST /repos/{owner}/{repo}/issues/{issue_number}/comments", { ...issue(number), body });
      }),
    editComment: (comment_id, body) =>
      send("edit its comment", async () => {
        await octokit.request("PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}", {
          ...repo,
          comment_id,
          body,
        });
      }),
    addLabel: (number, label) =>
      send(`label #${number}`, async () => {
        const route = "POST /repos/{owner}/{repo}/issues/{issue_number}/labels";
        await octokit.request(route, { ...issue(number), labels: [label] });
      }),
    removeLabel: (number, name) =>
      send(`remove a label from #${number}`, async () => {
        await octokit.request("DELETE /repos/{owner}/{repo}/issues/{issue_number}/labels/{name}", {
          ...issue(number),
          name,
        });
      }),
    labelChanges: (number) =>
      send(`read the history of #${number}`, async () => {
        const route = "GET /repos/{owner}/{repo}/issues/{issue_number}/events";
        return (await octokit.paginate(route, { ...issue(number), per_page })).flatMap((entry) =>
          "label" in entry
            ? { label: entry.label.name, removed: entry.event === "unlabeled", by: entry.actor?.login ?? "" }
            : [],
        );
      }),
    canWrite: (username) =>
      send(`read the permissions of ${username}`, async () => {
        const route = "GET /repos/{owner}/{repo}/collaborators/{username}/permission";
        return ["admin", "write"].includes((await octokit.request(route, { ...repo, username })).data.permission);
      }).catch((error) => (hasCode(error, "not-on-forge") ? false : Promise.reject(error))),
  };
}
