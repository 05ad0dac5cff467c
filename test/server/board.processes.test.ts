import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { routes } from "../../src/api/routes.js";
import { Service } from "../../src/api/service.js";
import { acceptCard } from "../../src/app/resolve/resolve.js";
import { conflictRepo, keepBoth } from "../support/conflict.js";
import { scratchRepo, until } from "../support/repo.js";
import { expectDocumented, served } from "./served.js";

test("the API gives what the commands do, and the document names every route", async () => {
  const repo = scratchRepo();
  const { get, address, headers } = await served(repo);
  const { task } = await repo.run("Stray", ["-w", "a.txt"], "touch a.txt b.txt").done;
  for (const [path, command] of [
    ["/v1/tasks", ["status"]],
    ["/v1/cards", ["cards"]],
    [`/v1/tasks/${task.id}`, ["show", task.id]],
  ])
    expect(await get(path)).toEqual({ ...JSON.parse((await repo.ambit(...command)).stdout), status: 200 });
  expect(await get("/v1/board")).toMatchObject({ repository: "app", decisions: 1, tasks: [{ phase: "held" }] });
  expect(await get("/v1/pulls")).toMatchObject({ status: 200, pulls: [], hints: expect.any(Array) });

  const { paths } = await (await fetch(`${address}/v1/openapi.json`, { headers })).json();
  for (const [method, path] of Object.keys(routes).map((key) => key.split(" ")))
    expect(paths[path]).toHaveProperty(method.toLowerCase());
  expect(
    paths["/v1/factory/checkpoints/conflicts"].post.requestBody.content["application/json"].schema.required,
  ).toEqual(["repo", "number"]);
});

test("claims say who waits for whom, in the tree around them", async () => {
  const repo = scratchRepo({ "src/cart/a.ts": "export function add() {}\n", "src/b.ts": "", "docs/deep/c.md": "" });
  const holder = await repo.claim("Hold", ["-w", "src/cart/a.ts#add"]);
  repo.run("Wait", ["-w", "src/cart/**", "--wait"], "true");
  const { get } = await served(repo);
  const { claims, tree } = await until(async () => {
    const reply = await get("/v1/claims");
    return reply.claims.length === 2 && reply;
  });
  expect(claims).toMatchObject([
    { task: holder.id, state: "live", scope: [{ pattern: "src/cart/a.ts", symbols: ["add"] }], waitsFor: [] },
    { state: "waiting", waitsFor: [{ task: holder.id, path: expect.stringContaining("src/cart/a.ts") }] },
  ]);
  expect(tree).toEqual(["docs/", "src/", "src/b.ts", "src/cart/", "src/cart/a.ts"]);

  await repo.ambit("release", holder.id);
  await until(async () => (await get("/v1/board")).tasks.every(({ claim }) => claim === "none"));
  await repo.run("Land", ["-w", "x"], "touch x").done;
  const kinds = (await get("/v1/timeline")).lanes.map(({ spans }) =>
    spans.map(({ kind }) => kind).filter((kind) => kind !== "idle"),
  );
  expect(kinds).toEqual([["working"], ["waiting", "working"], ["working", "checking"]]);
});

test("a task's changes are split by file, with the undeclared first", async () => {
  const repo = scratchRepo({ "a.txt": "one\n", link: "file\n", "z z.txt": "diff --git a/x b/x\n", "run.sh": "" });
  const script = `echo two >> a.txt; rm link; ln -s a.txt link; chmod +x run.sh; echo '++ more' >> 'z z.txt'; seq 60000 > big`;
  const { task } = await repo.run("Many", ["-w", "a.txt", "-w", "link", "-w", "run.sh", "-w", "big"], script).done;
  repo.write({ "later.txt": "" }, task.workspace);
  const { get } = await served(repo);
  const { files } = await get(`/v1/tasks/${task.id}/changes?of=proposal`);
  expect(files.map(({ path, undeclared, added, removed }) => [path, undeclared, added, removed])).toEqual([
    ["z z.txt", ["z z.txt"], 1, 0],
    ["a.txt", [], 1, 0],
    ["big", [], 60000, 0],
    ["link", [], 1, 1],
    ["run.sh", [], 0, 0],
  ]);
  expect(files.map(({ patch }) => patch).slice(1, 3)).toEqual(["@@ -1 +1,2 @@\n one\n+two\n", undefined]);
  expect(files[4].patch).toBe("old mode 100644\nnew mode 100755\n");
  expect((await get(`/v1/tasks/${task.id}/changes`)).files[0].path).toBe("later.txt");
});

test("a log is read while it grows, and no other file is", async () => {
  const repo = scratchRepo();
  repo.run("Talk", ["-w", "a"], "seq 30000; printf '\\033[31mlast\\033[0m\\n'; await-cue end");
  const { get } = await served(repo);
  const id = await until(async () => (await get("/v1/tasks")).tasks[0]?.id);
  const tail = await until(async () => {
    const reply = await get(`/v1/tasks/${id}/logs/turn-1.log`);
    return reply.text?.endsWith("30000\nlast\n") && reply;
  });
  expect(tail.cut).toBe(true);
  expect(tail.text).toMatch(/^\d{5}\n/);
  for (const name of ["prompt.md", "..%2F..%2Fstore.sqlite", "turn-2.log"])
    expect((await get(`/v1/tasks/${id}/logs/${name}`)).status).toBe(404);
});

test("the event stream resumes from a sequence number, and then follows", async () => {
  const repo = scratchRepo();
  const { id } = await repo.claim("First\n\ndata: forged", ["-w", "a"]);
  const { address, headers } = await served(repo);
  const open = async (query, more = {}) => {
    const { body } = await fetch(`${address}/v1/events${query}`, { headers: { ...headers, ...more } });
    const events = [];
    createInterface(Readable.fromWeb(body))
      .on("line", (line) => line.startsWith("data: ") && events.push(JSON.parse(line.slice(6))))
      .on("error", () => {});
    return events;
  };
  const before = (await repo.ambit("log")).events.length;
  const streams = [await open("?after=0"), await open("?after=0", { "Last-Event-ID": "2" }), await open("")];
  await repo.ambit("release", id);
  const { events } = await repo.ambit("log");
  await until(() => streams.every((stream) => stream.at(-1)?.seq === events.length));
  expect(streams).toEqual([events, events.slice(2), events.slice(before)]);
  for (const event of events) expectDocumented({ $ref: "#/components/schemas/JournalEntry" }, event);
});

test("a card takes only the answers that it offers now", async () => {
  const repo = scratchRepo();
  const { card } = await repo.run("Stray", ["-w", "a.txt"], "touch a.txt b.txt").done;
  const other = await repo.claim("Other", ["-w", "c.txt"]);
  const { get, post } = await served(repo);
  const [{ choices }] = (await get("/v1/factory/checkpoints")).checkpoints;
  expect(choices.map(({ action }) => action)).toEqual(["allow", "trim", "release"]);
  const answer = (body) => post(`/v1/cards/${card.id}/answer`, body);
  for (const body of [{ action: "retry" }, { action: "release", task: other.id }])
    expect(await answer(body)).toMatchObject({ status: 409, error: { code: "not-offered" } });
  expect((await answer({ action: "release" })).task.phase).toBe("released");
  expect(await answer({ action: "allow" })).toMatchObject({ status: 409, error: { code: "not-offered" } });
});

test("only the unchecked merge that was shown is accepted", async () => {
  const { repo, head, resolve } = conflictRepo([keepBoth, `${keepBoth}; echo unseen >> list.txt`], { checks: "" });
  const { card } = await resolve();
  const { get, post } = await served(repo);
  const shown = async () => {
    const [{ commit, choices }] = (await get("/v1/factory/checkpoints")).checkpoints;
    expect(choices[0]).toMatchObject({ action: "accept", head: commit });
    return commit;
  };
  const accept = (head) => post(`/v1/cards/${card.id}/answer`, { action: "accept", head });
  const first = await shown();
  await repo.ambit("cards", "retry", card.id);
  await resolve();
  expect(await accept(first)).toMatchObject({ status: 409, error: { code: "head_moved" } });
  // The merge may also change between the route's look at the card and the transaction.
  for (const [name, value] of Object.entries(repo.env)) vi.stubEnv(name, value);
  const service = await Service.open(repo.root, new AbortController().signal);
  onTestFinished(() => service.close().finally(() => vi.unstubAllEnvs()));
  const late = service.command((project) => acceptCard(project, { card: card.id, head: first }));
  await expect(late).rejects.toMatchObject({ code: "head_moved" });
  expect(await accept(undefined)).toMatchObject({ status: 400, error: { code: "usage" } });
  expect(repo.tip("feature")).toBe(head);

  const second = await shown();
  expect((await accept(second)).outcome).toBe("resolved");
  expect(repo.tip("feature")).toBe(second);
});

test("only the proposal that was reviewed lands, and a long landing does not hold the request", async () => {
  const repo = scratchRepo({ "ambit.toml": '[checks]\ntest = "await-cue pass"\n' });
  const task = await repo.claim("Review me", ["-w", "a.txt", "--land", "review"], { "a.txt": "seen\n" });
  repo.cue("pass");
  await repo.ambit("propose", task.id);
  const { get, post } = await served(repo);
  const shown = async () => (await get("/v1/factory/checkpoints")).reviews[0].proposal;
  const proposal = await shown();
  repo.write({ "a.txt": "unseen\n" }, task.workspace);
  expect((await post(`/v1/tasks/${task.id}/land`, { proposal })).outcome).toBe("proposed");
  expect(await post(`/v1/tasks/${task.id}/land`, { proposal })).toMatchObject({
    status: 409,
    error: { code: "head_moved" },
  });

  // On a new tip, the review's pass is not reused.
  repo.sh('rm "$CUES/pass"');
  repo.commit({ "b.txt": "b\n" });
  expect((await get("/v1/factory/checkpoints")).reviews[0].result).toMatchObject({ checked: true, targetMoved: true });
  expect(await post(`/v1/tasks/${task.id}/land`, { proposal: await shown() })).toMatchObject({
    status: 202,
    task: { phase: "landing" },
  });
  repo.cue("pass");
  await until(async () => (await repo.task(task.id)).phase === "landed");
});

test("stopping the server ends an agent that it started, and keeps its work", async () => {
  const repo = scratchRepo();
  const script = `if [ -e a ]; then echo more > a; touch "$CUES/again"; await-cue never; else touch a; ambit ask "So?" || true; fi`;
  const { card } = await repo.run("Ask", ["-w", "a"], script).done;
  const { post, running } = await served(repo);
  expect((await post(`/v1/cards/${card.id}/answer`, { action: "resume", text: " " })).status).toBe(400);
  expect((await post(`/v1/cards/${card.id}/answer`, { action: "resume", text: "Go on" })).status).toBe(202);
  await repo.awaitCue("again");
  running.child.kill("SIGINT");
  expect((await running.done).code).toBe(0);
  expect(repo.saved(card.task, "a")).toBe("more");
});
