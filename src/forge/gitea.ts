import { hasCode, messageOf } from "../base/errors.js";
import { pause } from "../base/timing.js";
import type { Forge, Site } from "./forge.js";
import { giteaCi } from "./gitea-ci.js";
import { fromLineComment, fromReview, type Remark, stands, type WireLineComment, type WireReview } from "./reviews.js";
import { forgeError, rateLimited, toComment, toPull, type WireComment, type WirePull } from "./wire.js";

interface Label {
  id: number;
  name: string;
}

type Review = WireReview & { comments_count: number };

/** `resolver` is whoever marked the conversation as resolved. */
type LineComment = WireLineComment & { position: number; original_position: number; resolver: object | null };

interface TimelineEntry {
  type: string;
  /** "1" where a label was added. */
  body: string;
  label: Label | null;
  user: { login: string } | null;
}

/** The client for Gitea, and for Forgejo, which has the same API. */
export function openGitea(site: Site, token: string): Forge {
  const repo = `/repos/${encodeURIComponent(site.owner)}/${encodeURIComponent(site.name)}`;
  let limitedUntil = 0;
  let pageSize: number | undefined;

  const unreachable = (what: string) => (error: unknown) =>
    Promise.reject(forgeError(site, undefined, messageOf((error as Error).cause ?? error), what));

  async function request(what: string, method: string, path: string, body?: object, retries = 2): Promise<Response> {
    if (limitedUntil > Date.now()) throw rateLimited(site, limitedUntil);
    const response = await fetch(`${site.url}/api/v1${path}`, {
      method,
      headers: { authorization: `token ${token}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(site.timeoutMs),
    }).catch(unreachable(what));
    if (response.ok) return response;

    const explanation = ((await response.json().catch(() => undefined)) as { message?: string } | undefined)?.message;
    if (response.status !== 429) throw forgeError(site, response.status, explanation ?? response.statusText, what);
    // Gitea has no rate limit, but a proxy in front of it may have one.
    const waitMs = Number(response.headers.get("retry-after")) * 1000 || 60_000;
    if (waitMs > site.timeoutMs || retries === 0) limitedUntil = Date.now() + waitMs;
    else await pause(waitMs);
    return request(what, method, path, body, retries - 1);
  }

  async function send<T>(what: string, method: string, path: string, body?: object): Promise<T> {
    const response = await request(what, method, path, body);
    return response.status === 204 ? (undefined as T) : (response.json().catch(unreachable(what)) as Promise<T>);
  }

  /**
   * Reads all pages of a list. A server may return smaller pages than requested, and some lists have no links and no
   * correct count. So the list ends at an empty page, or at a page that is shorter than the first.
   */
  async function list<T>(what: string, path: string): Promise<T[]> {
    const items: T[] = [];
    for (let page = 1, size = 1; ; page++) {
      const found = (await send<T[] | null>(what, "GET", `${path}limit=50&page=${page}`)) ?? [];
      items.push(...found);
      if (found.length < size) return items;
      size = found.length;
    }
  }

  const createPull: Forge["createPull"] = async ({ branch, ...rest }) =>
    toPull(await send("open a pull request", "POST", `${repo}/pulls`, { head: branch, ...rest }));

  const get = <T>(what: string, path: string) => send<T>(what, "GET", path);
  const text = async (what: string, path: string) => (await request(what, "GET", path)).text().catch(unreachable(what));

  return {
    ...giteaCi(site, { repo, get, text, list }),
    verify: () => send("read the repository", "GET", `${repo}/pulls?limit=1`),
    viewer: async () => (await send<{ login: string }>("look up the token's user", "GET", "/user")).login,
    openPulls: async () => (await list<WirePull>("list the pull requests", `${repo}/pulls?state=open&`)).map(toPull),
    endedPulls: async () =>
      (
        await send<WirePull[]>("list the pull requests", "GET", `${repo}/pulls?state=closed&sort=recentupdate&limit=50`)
      ).map(toPull),
    pull: async (number) => toPull(await send(`read pull request #${number}`, "GET", `${repo}/pulls/${number}`)),
    async createPull(pull) {
      // Gitea needs a moment to notice a pushed branch, and answers "not found" until then.
      for (let tries = 10; ; tries--) {
        try {
          return await createPull(pull);
        } catch (error) {
          if (tries === 0 || !hasCode(error, "not-on-forge")) throw error;
          await pause(500);
        }
      }
    },
    describePull: (number, body) => send(`edit #${number}`, "PATCH", `${repo}/pulls/${number}`, { body }),
    changeBase: (number, base) => send(`change the base of #${number}`, "PATCH", `${repo}/pulls/${number}`, { base }),
    closePull: (number) => send(`close #${number}`, "PATCH", `${repo}/pulls/${number}`, { state: "closed" }),
    comments: async (number) =>
      (await send<WireComment[]>(`read the comments of #${number}`, "GET", `${repo}/issues/${number}/comments`)).map(
        toComment,
      ),
    async reviewRemarks(number) {
      const [what, path] = [`read the reviews of #${number}`, `${repo}/pulls/${number}/reviews`];
      const remarks: Remark[] = [];
      pageSize ??= (await get<{ max_response_items: number }>(what, "/settings/api")).max_response_items;
      // Gitea takes the drafts of others out of a page after it has split the list, so only the count shows the end.
      for (let page = 1, total = 1; (page - 1) * pageSize < total; page++) {
        const response = await request(what, "GET", `${path}?limit=${pageSize}&page=${page}`);
        total = Number(response.headers.get("x-total-count"));
        const reviews = (await response.json().catch(unreachable(what))) as (Review | null)[] | null;
        for (const review of (reviews ?? []).filter((it) => it !== null).filter(stands)) {
          const onLines = review.comments_count ? await get<LineComment[]>(what, `${path}/${review.id}/comments`) : [];
          remarks.push(
            ...fromReview(review),
            ...onLines
              .filter((it) => !it.resolver)
              .map((it) => fromLineComment(it, it.position || it.original_position)),
          );
        }
      }
      return remarks;
    },
    addComment: (number, body) => send(`comment on #${number}`, "POST", `${repo}/issues/${number}/comments`, { body }),
    editComment: (id, body) => send("edit its comment", "PATCH", `${repo}/issues/comments/${id}`, { body }),
    async addLabel(number, name) {
      const what = `label #${number}`;
      // Look the label up first. Gitea silently ignores an unknown label, and creating an existing one duplicates it.
      const { id } =
        (await list<Label>(what, `${repo}/labels?`)).find((label) => label.name === name) ??
        (await send<Label>(what, "POST", `${repo}/labels`, { name, color: "#d97706" }));
      await send(what, "POST", `${repo}/issues/${number}/labels`, { labels: [id] });
    },
    async removeLabel(number, name) {
      const what = `remove a label from #${number}`;
      for (const label of await send<Label[]>(what, "GET", `${repo}/issues/${number}/labels`))
        if (label.name === name) await send(what, "DELETE", `${repo}/issues/${number}/labels/${label.id}`);
    },
    labelChanges: async (number) =>
      // Read without paging. Gitea filters each page after splitting the list, so a short page may not be the last.
      (
        (await send<TimelineEntry[] | null>(
          `read the history of #${number}`,
          "GET",
          `${repo}/issues/${number}/timeline`,
        )) ?? []
      ).flatMap(({ type, body, label, user }) =>
        type === "label" && label ? { label: label.name, removed: body !== "1", by: user?.login ?? "" } : [],
      ),
    // Only an administrator may read another user's permission. The list of possible assignees has the same users.
    canWrite: async (user) =>
      (await send<{ login: string }[]>(`read the permissions of ${user}`, "GET", `${repo}/assignees`)).some(
        ({ login }) => login === user,
      ),
  };
}
