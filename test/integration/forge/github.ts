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
    /** Set it to break a request: it gets the route and a function that carries it out, and may give another reply. */
    interfere: undefined,
    async stop() {
      for (const repo of repos.values()) repo.stop();
      server.closeAllConnections();
      await once(server.close(), "close");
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
    const [status, whole] = routes[route]({ ...given, repo, user: "bot" });
    const [page, size] = [Number(given.query.page ?? 1), Math.min(Number(given.query.per_page ?? 30), largestPage)];
    const isPaged = route.startsWith("GET") && Array.isArray(whole);
    const body = isPaged ? whole.slice((page - 1) * size, page * size) : whole;
    standIn.faults.push(...replyFaults(route, status, body));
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
    return send(standIn.interfere?.(route, carryOut) ?? carryOut());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(standIn, { url });
}
