import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { parseScope } from "../../src/scope/parse.js";
import { grant } from "../../src/store/claims.js";
import { Store } from "../../src/store/store.js";
import { scratchRepo } from "../support/repo.js";

const actor = { kind: "person", name: "tester" };

/** Gives the way to open one new store, as often as wanted. */
function scratchStore() {
  const { sandbox, env } = scratchRepo(null);
  return async () => {
    const store = await (env.AMBIT_STORE
      ? Store.connect(env.AMBIT_STORE, sandbox)
      : Store.open(join(sandbox, "store")));
    onTestFinished(() => store.close());
    return store;
  };
}

const scopeOf = (...write) => parseScope({ write }, { root: "/", cwd: "" }, new Map());

async function addTask(tx, scope, intent = "Work") {
  const id = await tx.freshId("tasks");
  await tx.append(id, "task.requested", {
    intent,
    holder: "tester",
    target: "main",
    scope,
    land: "auto",
    leaseMs: 60_000,
  });
  await grant(tx, id, 60_000);
  return id;
}

test("a transaction reads its own writes, and one that throws leaves nothing", async () => {
  const store = await scratchStore()();
  const failed = store.transact(actor, async (tx) => {
    const id = await addTask(tx, scopeOf("src/**"));
    expect((await tx.claimsNear("main", scopeOf("src/a.ts"))).map((task) => task.id)).toEqual([id]);
    expect(await tx.leaseEnd(id)).toBe(tx.now + 60_000);
    await tx.append(id, "claim.lapsed", { why: "test" });
    expect(await tx.claimsNear("main", scopeOf("src/a.ts"))).toEqual([]);
    throw new Error("Changed its mind");
  });
  await expect(failed).rejects.toThrow("Changed its mind");
  expect([await store.lastSeq(), await store.openTasks(), await store.liveLeases("t-")]).toEqual([0, [], []]);
});

test("ranges of names go by bytes", async () => {
  const store = await scratchStore()();
  const folders = ["a", "a/b", "a/é", "a/~", "a-b", "a.b", "a0", "ab"];
  await store.transact(actor, async (tx) => {
    for (const folder of folders) await addTask(tx, scopeOf(`${folder}/**`), folder);
    await tx.extendLease('worker:{"pid":1}', 60_000);
  });
  const near = await store.claimsNear("main", scopeOf("a/**"));
  expect(near.map(({ intent }) => intent).sort()).toEqual(["a", "a/b", "a/~", "a/é"]);
  expect(await store.startingWith("tasks", near[0].id.slice(0, 7))).toContainEqual(near[0]);
  expect(await store.liveLeases("worker:")).toEqual(['{"pid":1}']);
});

test("any text, the longest path and thousands of entries are stored whole", async () => {
  const store = await scratchStore()();
  const intent = "NUL \0, a lone \ud800, '; drop table events; -- $1 \\ 🙂";
  const deep = Array.from({ length: 1000 }, (_, i) =>
    i % 20 === 19 && i < 999 ? "/" : String.fromCodePoint(0x4e00 + ((i * 7919) % 20_000)),
  ).join("");
  const many = Array.from({ length: 9000 }, (_, i) => scopeOf(`many/${i}.ts`)).flat();
  const id = await store.transact(actor, (tx) => addTask(tx, [...scopeOf(deep), ...many], intent));
  for (const pattern of [deep, deep.split("/")[0], "many/8999.ts"])
    expect((await store.claimsNear("main", scopeOf(pattern))).map((task) => task.intent)).toEqual([intent]);
  expect(await store.get("tasks", `${id}\0`)).toBeUndefined();
  expect(await store.compareViews({ rebuild: false })).toEqual([]);
});

test("nextChange gives what has happened, waits for what has not, and ends when told", async () => {
  const open = scratchStore();
  const [writer, reader] = [await open(), await open()];
  expect(await reader.nextChange(0, undefined, 10)).toBe(0);
  const waiting = reader.nextChange(0);
  await sleep(50);
  await writer.transact(actor, (tx) => addTask(tx, scopeOf("a")));
  expect([await waiting, await reader.nextChange(1)]).toEqual([2, 2]);

  const controller = new AbortController();
  const aborted = reader.nextChange(2, controller.signal);
  controller.abort(new Error("Enough"));
  await expect(aborted).rejects.toThrow("Enough");
});

test("a commit is announced to listeners, and one whose notice is missed is still found", async () => {
  const open = scratchStore();
  const [writer, reader] = [await open(), await open()];
  const heard = new Promise((resolve) => reader.backend.listen(resolve));
  await reader.lastSeq();
  await writer.transact(actor, (tx) => addTask(tx, scopeOf("a")));
  await heard;

  reader.backend.listen = () => () => {};
  const waiting = reader.nextChange(2);
  await sleep(50);
  await writer.transact(actor, (tx) => addTask(tx, scopeOf("b")));
  expect(await waiting).toBe(4);
});

test("a wait for a change ends early when its caller has seen something else", async () => {
  const store = await scratchStore()();
  expect(await store.nextChange(0, undefined, Infinity, { isOver: () => true })).toBe(0);
});
