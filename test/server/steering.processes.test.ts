import { expect, test } from "vitest";
import { scratchRepo, until } from "../support/repo.js";
import { served } from "./served.js";

test("the map has the same holders as `ambit who` for every path that it lists", async () => {
  const paths = ["src/a.ts", "src/b.md", "src/deep/c.md", "docs/d.md", "lib/e.ts", "top.md"];
  const repo = scratchRepo(Object.fromEntries(paths.map((path) => [path, "export const one = 1;\n"])));
  await repo.claim("Texts", ["-s", "**/*.md", "-s", "!docs/**"]);
  await repo.claim("Source", ["-s", "src/**"]);
  await repo.claim("Symbol", ["-s", "src/a.ts#one"]);
  const { get } = await served(repo);
  const { tree, covers } = await get("/v1/claims");
  const leaves = tree.filter((path) => path !== "src/");
  const holders = (await repo.ambit("who", ...leaves)).paths.map(({ holders }) => holders.map(({ task }) => task.id));
  expect(leaves.map((leaf) => covers.filter(({ path }) => path === leaf).map(({ task }) => task))).toEqual(holders);
  expect((await get("/v1/search?text=src/a.ts")).open.toSorted()).toEqual(
    holders[leaves.indexOf("src/a.ts")].toSorted(),
  );
});

test("a new task's scope is completed and forecast, and nothing is recorded", async () => {
  const repo = scratchRepo({
    "src/cart.ts": "export function add() {}\n",
    "ambit.toml": '[agents.mine]\ncommand = "true"\n',
  });
  const holder = await repo.claim("Hold", ["-w", "src/**"]);
  const { get } = await served(repo);
  const { seq } = await get("/v1/board");
  expect((await get("/v1/new-task")).agents[0]).toEqual({ name: "mine", canDraft: false, isInstalled: true });
  const complete = async (text) =>
    (await get(`/v1/new-task/completions?${new URLSearchParams({ text })}`)).completions.map(({ pattern }) => pattern);
  expect(await Promise.all(["CART", "src/cart.ts#a", "--help", "nowhere.ts#"].map(complete))).toEqual([
    ["src/cart.ts"],
    ["src/cart.ts#add"],
    [],
    [],
  ]);
  expect(await get("/v1/new-task/forecast?write=src/cart.ts")).toMatchObject({
    waitsFor: [{ task: { id: holder.id } }],
  });
  expect((await get("/v1/new-task/forecast?write=../outside")).outcome).toBe("error");
  expect((await get("/v1/board")).seq).toBe(seq);
});

test("a task's steps follow its state, its conversation is given once, and no step takes a command", async () => {
  const repo = scratchRepo();
  const { task } = await repo.run("Crash", ["-w", "a"], "echo hello; [ -e a ] || { touch a; exit 3; }; await-cue end")
    .done;
  const { get, post } = await served(repo);
  const at = `/v1/tasks/${task.id}`;
  const steps = async () => (await get(`${at}/standing`)).steps.map(({ action }) => action);
  expect(await steps()).toEqual(["resume", "propose", "sync", "release"]);
  expect((await get("/v1/factory/checkpoints")).stalled).toMatchObject([
    { stall: { kind: "crashed", output: "hello" } },
  ]);
  const { reading, entries } = await get(`${at}/conversation`);
  expect(entries).toEqual((await repo.ambit("logs", task.id)).entries);
  expect((await get(`${at}/conversation?reading=${reading}&after=${entries.length}`)).entries).toEqual([]);
  expect((await get(`${at}/conversation?reading=of-another-server&after=${entries.length}`)).entries).toEqual(entries);

  for (const step of ["resume", "resolver"])
    expect((await post(`${at}/${step}`, { command: ["true"] })).status).toBe(400);
  expect((await post(`${at}/resume`, {})).outcome).toBe("started");
  expect(await steps()).toEqual(["stop", "release"]);
  repo.cue("end");
  await until(async () => (await steps()).includes("undo"));
});

test("a claim that was told to wait in line is granted with no server", async () => {
  const repo = scratchRepo();
  const holder = await repo.claim("Hold", ["-w", "a"]);
  const { card } = await repo.ambit("claim", "By hand", "-w", "a", "--escalate");
  const { post, running } = await served(repo);
  await post(`/v1/cards/${card.id}/answer`, { action: "wait" });
  running.child.kill("SIGINT");
  await running.done;
  await repo.ambit("release", holder.id);
  const task = await until(async () => {
    const now = await repo.task(card.task);
    return now.workspace && now;
  });
  expect(task).toMatchObject({ phase: "working", claim: "live" });
  await repo.ambit("release", task.id);
});
