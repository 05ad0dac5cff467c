import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { partsOf, routes } from "../../src/api/routes.js";
import { scratchRepo, until } from "../support/repo.js";
import { served } from "./served.js";

/** Unlike `fetch`, it sends any header. */
async function raw(url: string, headers = {}, method = "GET", body = undefined) {
  const [response] = await once(request(url, { method, headers }).end(body), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

test("it prints its address first, and ends in good order", async () => {
  const repo = scratchRepo();
  const { running, address, headers } = await served(repo);
  expect(running.stdout.split("\n")[0]).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);

  const taken = await repo.ambit("serve", "--port", new URL(address).port);
  expect(taken).toMatchObject({ code: 2, error: { code: "no-port" } });
  for (const port of ["65536", "1.5", "http"])
    expect(await repo.ambit("serve", "--port", port)).toMatchObject({ code: 2, error: { code: "usage" } });

  await raw(`${address}/v1/board`, headers);
  await once(
    request(`${address}/v1/events`, { headers })
      .end()
      .on("error", () => {}),
    "response",
  );
  running.child.kill("SIGTERM");
  expect(await running.done).toMatchObject({ code: 0, stderr: "" });
});

test("with --json it prints one object", async () => {
  const running = scratchRepo().start(["serve", "--port", "0"], { env: { AMBIT_TOKEN: "a+b/c" } });
  await until(() => running.stdout.endsWith("\n"));
  running.child.kill("SIGINT");
  const { address, link, outcome } = await running.done;
  expect([outcome, link]).toEqual(["ok", `${address}/?token=a%2Bb%2Fc`]);
});

test("every API route needs the token", async () => {
  const { address, token } = await served(scratchRepo(), { AMBIT_TOKEN: "chosen-token" });
  expect(token).toBe("chosen-token");
  for (const key of [...Object.keys(routes), "GET /v1/events", "GET /v1/actions/{key}", "GET /v1/openapi.json"]) {
    const { method, path } = partsOf(key);
    const url = address + path.replace(/\{\w+\}/g, "1");
    for (const headers of [{}, { Authorization: "Bearer chosen-toke" }, { Cookie: "ambit=chosen-token" }])
      expect((await raw(url, headers, method)).status, key).toBe(401);
    expect((await raw(`${url}?token=${token}`, {}, method)).status, key).toBe(401);
  }
});

test("the printed link sets a strict cookie, and leaves the address bar", async () => {
  const { address, link } = await served(scratchRepo());
  const { status, headers } = await raw(link);
  expect([status, headers.location]).toEqual([303, `${address}/`]);
  const [cookie] = headers["set-cookie"];
  expect(cookie).toMatch(/; HttpOnly; SameSite=Strict$/);
  expect((await raw(`${address}/v1/tasks`, { Cookie: cookie.split(";")[0] })).status).toBe(200);
  expect((await raw(`${address}/?token=wrong`)).headers["set-cookie"]).toBeUndefined();
});

test("another host name, or another site's page, is turned away even with the token", async () => {
  const { address, headers } = await served(scratchRepo());
  const { port } = new URL(address);
  const statusWith = async (more, path = "/v1/tasks") => (await raw(address + path, { ...headers, ...more })).status;
  expect(await statusWith({ Origin: address, "Sec-Fetch-Site": "same-origin" })).toBe(200);
  expect(await statusWith({ Host: `localhost:${port}`, Origin: `http://localhost:${port}` })).toBe(200);
  for (const Host of [`other.example:${port}`, `localhost.example:${port}`])
    for (const path of ["/v1/tasks", "/"]) expect(await statusWith({ Host }, path)).toBe(403);
  for (const Origin of ["https://other.example", "null", "http://127.0.0.1:1"])
    expect(await statusWith({ Origin })).toBe(403);
  expect(await statusWith({ "Sec-Fetch-Site": "same-site" })).toBe(403);
  // A webhook gets as far as its own check.
  const hook = await raw(`${address}/v1/webhooks/gitea`, { Host: "tunnel.example", Origin: "null" }, "POST", "{}");
  expect(JSON.parse(hook.body).error.code).toBe("no-secret");
});

test("pages come with a strict policy, and only dist/web is served", async () => {
  const { address } = await served(scratchRepo());
  const { headers, body } = await raw(`${address}/checkpoints`);
  const policy = headers["content-security-policy"];
  expect(policy).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(policy).toContain("frame-ancestors 'none'");
  expect(policy).not.toContain("unsafe");
  expect(policy).toContain(`'nonce-${/nonce="(.+?)"/.exec(body)[1]}'`);
  expect((await raw(`${address}/web/app.js`)).headers["content-type"]).toContain("javascript");
  for (const path of ["/cli.cjs", "/web/..%2Fcli.cjs", "/web/%2e%2e/cli.cjs", "/web/..%5Ccli.cjs"])
    expect((await raw(address + path)).status, path).toBe(404);
});

test("a bad request gets a clear refusal", async () => {
  const { address, headers, get, post } = await served(scratchRepo());
  const path = "/v1/factory/checkpoints/conflicts";
  const codeOf = async (body, more = {}) => {
    const reply = await raw(address + path, { ...headers, ...more }, "POST", body);
    return [reply.status, JSON.parse(reply.body).error.code];
  };
  for (const body of ["{", "[]", "null", ""]) expect(await codeOf(body)).toEqual([400, "usage"]);
  expect(await codeOf("{}", { "Content-Type": "text/plain" })).toEqual([415, "not-json"]);
  const large = JSON.stringify({ repo: "x".repeat(2 ** 20) });
  expect(await codeOf(large)).toEqual([413, "limit"]);
  expect(await codeOf(large, { "Transfer-Encoding": "chunked" })).toEqual([413, "limit"]);

  expect((await post(path, { repo: "a/b", number: "1" })).message).toBe("The number must be a whole number from 1.");
  expect((await post(path, { repo: "a/b", number: 1, force: true })).message).toBe('The request has no field "force".');
  expect((await post("/v1/cards/K-1/answer", { action: "explode" })).message).toMatch(
    /^The action must be one of allow, /,
  );
  expect(await get("/v1/pulls/a/b/0/conflicts")).toMatchObject({ status: 400 });
  expect(await get("/v1/tasks/t-nope")).toMatchObject({ status: 404, error: { code: "no-such-task" } });
  expect(await get("/v1/branches/--help/conflicts")).toMatchObject({ outcome: "error", error: { code: "no-target" } });
  expect((await get("/v1/events?after=-1")).status).toBe(400);
});

test("no agent, check, hook or merge driver inherits the token", async () => {
  const record = (name) => `env > "$CUES/${name}.env"`;
  const repo = scratchRepo({
    "a.txt": "1\n2\n3\n4\n5\n",
    ".gitattributes": "a.txt merge=noting\n",
    "ambit.toml": `push = true\n[checks]\ntest = '${record("check")}'\n`,
  });
  repo.git("config", "merge.noting.driver", `${record("driver")}; git merge-file %A %O %B`);
  repo.sh("git init -q --bare ../../remote.git && git remote add origin ../../remote.git && git push -qu origin main");
  const script = `if [ -e "$CUES/asked" ]; then ${record("agent")}; sed -i.bak s/1/one/ a.txt; rm a.txt.bak; else touch "$CUES/asked"; ambit ask "May I?" || true; fi`;
  const { card } = await repo.run("Spell one", ["-w", "a.txt"], script).done;
  repo.commit({ "a.txt": "1\n2\n3\n4\nfive\n" });
  repo.git("push", "-q");
  repo.write({ "remote.git/hooks/pre-receive": `#!/bin/sh\n${record("hook")}\n` }, repo.sandbox);

  const { post } = await served(repo, { AMBIT_TOKEN: "the-very-token" });
  await post(`/v1/cards/${card.id}/answer`, { action: "resume", text: "Yes" });
  await until(async () => (await repo.task(card.task)).phase === "landed");
  for (const name of ["agent", "check", "driver", "hook"]) {
    expect(repo.read(`${name}.env`, repo.cues), name).toContain("CUES=");
    expect(repo.read(`${name}.env`, repo.cues), name).not.toContain("the-very-token");
  }
});

test("a server that an agent starts decides nothing for a person", async () => {
  const repo = scratchRepo();
  const { card } = await repo.run("Stray", ["-w", "a.txt"], "touch a.txt b.txt").done;
  const { post } = await served(repo, { AMBIT_TASK: card.task });
  expect(await post(`/v1/cards/${card.id}/answer`, { action: "allow" })).toMatchObject({ status: 403 });
});

test("a browser stays signed in after a restart, but not after a change of AMBIT_TOKEN, and the old token is void", async () => {
  const repo = scratchRepo();
  const first = await served(repo);
  const secret = /=([^;]+)/.exec((await raw(first.link)).headers["set-cookie"][0])[1];
  expect(repo.read(".git/ambit/browsers.json")).not.toContain(secret);
  const statusAt = async ({ address }, value) =>
    (await raw(`${address}/v1/tasks`, { Cookie: `ambit-${new URL(address).port}=${value}` })).status;
  const [next, chosen] = await Promise.all([served(repo), served(repo, { AMBIT_TOKEN: "chosen" })]);
  expect([await statusAt(next, secret), await statusAt(next, first.token), await statusAt(chosen, secret)]).toEqual([
    200, 401, 401,
  ]);
});
