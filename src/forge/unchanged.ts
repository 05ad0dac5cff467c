const maxKept = 200;

/** A `fetch` that asks whether a reply has changed since the last time. GitHub's rate limit does not count a "no". */
export function withConditionalRequests(isPolled: (url: string) => boolean) {
  const kept = new Map<string, { etag: string; headers: Headers; body: string }>();
  return async (url: string, init: RequestInit): Promise<Response> => {
    if (init.method !== "GET" || !isPolled(url)) return fetch(url, init);
    const before = kept.get(url);
    const headers = new Headers(init.headers);
    if (before) headers.set("if-none-match", before.etag);
    const response = await fetch(url, { ...init, headers });
    if (before && response.status === 304) {
      // Octokit reads the address of a page from its reply.
      return Object.defineProperty(new Response(before.body, { headers: before.headers }), "url", { value: url });
    }
    const etag = response.headers.get("etag");
    kept.delete(url);
    if (response.ok && etag) kept.set(url, { etag, headers: response.headers, body: await response.clone().text() });
    if (kept.size > maxKept) kept.delete(kept.keys().next().value as string);
    return response;
  };
}
