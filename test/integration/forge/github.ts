import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { replyFaults, requestFaults } from "./github-description.js";
import { hostedRepository } from "./github-repository.js";
import { routes } from "./github-routes.js";

const token = "stand-in-token-7c1e09b2";

function match(method: string, pathname: string) {
  for (const route of Object.keys(routes)) {
    const pattern = new RegExp(`^${route.replace(" ", " /api/v3").replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`);
    const found = pattern.exec(`${method} ${pathname}`);
    if (found)
      return {
        route,
        path: Object.fromEntries(
          Object.entries(found.groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]),
        ),
      };
  }
  return undefined;
}

/** A stand-in for GitHub Enterprise. `faults` collects each request and reply that GitHub's description does not allow. */
export async function startGithub({ largestPage = 2 } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "ambit-github-"));
  const repos = new Map();
  const standIn = {
    kind: "github",
    faults: [],
    requests: [],
    /** The path of each request that was answered with "not modified". */
    unchanged: [],
    /** Set it to break a request: it gets the route and a function that carries it out, and may give another reply. */
    interfere: undefined,
    interfereWith: (interfere) => void Object.assign(standIn, { interfere }),
    async stop() {
      for (const repo of repos.values()) repo.stop();
      server.closeAllConnections();
      await Promise.all([server, storage].map((each) => once(each.close(), "close")));
      rmSync(folder, { recursive: true, force: true });
    },
    createRepo() {
      const name = `owner/app${repos.size + 1}`;
      const { repo, people } = hostedRepository(join(folder, name), name, `${url}/${name}`);
      repos.set(name, repo);
      return {
        ...people,
        token,
        env: { GITHUB_TOKEN: token },
        config: `[forge]\nkind = "github"\nurl = "${url}"\nrepo = "${name}"\n`,
      };
    },
  };

  function answer(route, given, address) {
    const repo = repos.get(`${given.path.owner}/${given.path.repo}`);
    if (!repo && given.path.repo) return { status: 404, body: { message: "Not Found" } };
    repo?.catchUp();
    const [status, reply, { list, download } = {}] = routes[route]({ ...given, repo, user: "bot" });
    const whole = list ? reply[list] : reply;
    const [page, size] = [Number(given.query.page ?? 1), Math.min(Number(given.query.per_page ?? 30), largestPage)];
    const isPaged = route.startsWith("GET") && Array.isArray(whole);
    const part = isPaged ? whole.slice((page - 1) * size, page * size) : whole;
    const body = list ? { ...reply, [list]: part } : part;
    standIn.faults.push(...replyFaults(route, status, body));
    if (download !== undefined)
      return { status, headers: { location: `${storageUrl}/${downloads.push(download) - 1}` } };
    // GitHub is known to leave its own description here, so this comes after the validation.
    for (const one of route.includes("/pulls") ? [body].flat() : [])
      if (repo.pulls[one.number - 1]?.isForkGone) one.head.repo = null;
    address.searchParams.set("page", page + 1);
    return { status, body, headers: isPaged && page * size < whole.length ? { link: `<${address}>; rel="next"` } : {} };
  }

  const server = createServer(async (request, response) => {
    const address = new URL(request.url, url);
    const sent = await text(request);
    const send = ({ status, body, headers = {} }) =>
      response
        .writeHead(status, { "content-type": "application/json", "x-github-enterprise-version": "3.17.0", ...headers })
        .end(JSON.stringify(body));
    if (request.headers.authorization !== `token ${token}`)
      return send({ status: 401, body: { message: "Bad credentials" } });
    const { route, path } = match(request.method, address.pathname) ?? {};
    standIn.requests.push(route);
    if (!route) {
      standIn.faults.push(`${request.method} ${address.pathname} is not known`);
      return send({ status: 404, body: { message: "Not Found" } });
    }
    const given = { path, query: Object.fromEntries(address.searchParams), body: sent ? JSON.parse(sent) : undefined };
    standIn.faults.push(...requestFaults(route, given));
    if (request.headers["x-github-api-version"] !== "2022-11-28") standIn.faults.push(`${route} pins no API version`);
    const carryOut = () => answer(route, given, address);
    const reply = (await standIn.interfere?.(route, carryOut)) ?? carryOut();
    if (request.method !== "GET" || reply.status !== 200) return send(reply);
    const etag = `"${createHash("sha1").update(JSON.stringify(reply)).digest("hex")}"`;
    if (request.headers["if-none-match"] !== etag) return send({ ...reply, headers: { ...reply.headers, etag } });
    standIn.unchanged.push(address.pathname);
    return send({ status: 304 });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;

  // GitHub keeps logs on another host, which must not see the token.
  const downloads = [];
  const storage = createServer((request, response) => {
    if (request.headers.authorization) standIn.faults.push("the token was sent to the storage of logs");
    response.writeHead(200, { "content-type": "text/plain", connection: "close" }).end(downloads[request.url.slice(1)]);
  });
  await once(storage.listen(0, "127.0.0.1"), "listening");
  const storageUrl = `http://127.0.0.1:${storage.address().port}`;
  return Object.assign(standIn, { url });
}
