import { once } from "node:events";
import { createConnection, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { Store } from "../../../src/store/store.js";
import { until } from "../../support/repo.js";
import { scratchTeam, sharedServer } from "./team.js";

const server = sharedServer();
const actor = { kind: "person", name: "tester" };

async function connect(url, repo) {
  const store = await Store.connect(url, repo);
  onTestFinished(() => store.close());
  return store;
}

const note = (tx, task) => tx.append("plan:test", "plan.started", { task });
const notes = async (store) => (await store.events({})).map(({ data }) => data.task);

/** A way to the server that breaks at the next commit: before the server gets it, or before its answer comes back. */
async function faultyWay({ port, url }) {
  const way = { cut: undefined };
  const proxy = createServer((client) => {
    const upstream = createConnection(port, "127.0.0.1");
    for (const socket of [client, upstream]) socket.on("error", () => {});
    upstream.pipe(client);
    client.on("end", () => upstream.end());
    client.on("data", (bytes) => {
      const cut = bytes.includes("commit;") && way.cut;
      if (cut) {
        way.cut = undefined;
        client.destroy();
        upstream.unpipe(client).resume();
      }
      if (cut !== "request") upstream.write(bytes);
    });
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  return Object.assign(way, { url: url.replace(`:${port}/`, `:${proxy.address().port}/`) });
}

test.each(["request", "answer"])("a commit whose %s is lost is applied once", async (cut) => {
  const way = await faultyWay(server.postgres);
  const store = await connect(way.url, cut);
  way.cut = cut;
  let tries = 0;
  const result = await store.transact(actor, async (tx) => {
    await note(tx, `try ${++tries}`);
    return `try ${tries}`;
  });
  expect(way.cut).toBeUndefined();
  expect(result).toBe(cut === "answer" ? "try 1" : "try 2");
  expect(await notes(store)).toEqual([result]);
});

test("a client that stalls with the lock delays its own repository, never another, and then goes on", async () => {
  const { url } = server.postgres;
  const [stalled, rival, neighbour] = await Promise.all(["one", "one", "other"].map((repo) => connect(url, repo)));
  const order = [];
  const others = [];
  await stalled.transact(actor, async (tx) => {
    await note(tx, "stalled");
    const take = (store, name) => store.transact(actor, (other) => note(other, name)).then(() => order.push(name));
    if (others.length === 0) others.push(take(rival, "rival"), take(neighbour, "neighbour"));
    await Promise.all(others);
  });
  expect(order).toEqual(["neighbour", "rival"]);
  expect(await notes(stalled)).toEqual(["rival", "stalled"]);
});

test("with the database down nothing is granted or landed, and agents and waiters go on when it is back", async () => {
  const { postgres } = server;
  const { repo, machine, onRemote } = scratchTeam(postgres.url);
  const [one, two] = [machine("one"), machine("two")];
  const agent = one.run("First", ["-w", "a.txt"], 'touch "$CUES/began"; await-cue go; echo first >> a.txt');
  await repo.awaitCue("began");
  const waiter = two.run("Second", ["-w", "a.txt", "--wait"], "echo second >> a.txt");
  const quitter = two.run("Third", ["-w", "b.txt"], 'echo third > b.txt; touch "$CUES/third"; await-cue never');
  await Promise.all([one.taskIn("waiting"), repo.awaitCue("third")]);

  await postgres.stop({ crash: true });
  try {
    repo.cue("go");
    quitter.child.kill("SIGINT");
    const refused = await two.ambit("claim", "Fourth", "-w", "c.txt");
    expect(refused).toMatchObject({ code: 2, error: { code: "store-unreachable" } });
    expect(refused.stdout).not.toContain(postgres.password);
    await until(() => agent.stderr.includes("Waiting for it"));
    expect((await quitter.done).error.code).toBe("store-unreachable");
    expect(onRemote("show", "main:a.txt")).toBe("a");
  } finally {
    await postgres.start();
  }
  expect([(await agent.done).outcome, (await waiter.done).outcome]).toEqual(["landed", "landed"]);
  expect(onRemote("show", "main:a.txt")).toBe("a\nfirst\nsecond");
  const { tasks } = await two.ambit("status");
  expect(tasks.map(({ intent }) => intent).sort()).toEqual(["First", "Second", "Third"]);
  expect(two.git("show", `refs/ambit/${tasks.find(({ intent }) => intent === "Third").id}/work:b.txt`)).toBe("third");
});
