import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { decide } from "../src/app/claims/decide.js";
import { Store } from "../src/store/store.js";
import type { Transaction } from "../src/store/transaction.js";
import { scratchPostgres } from "../test/support/postgres.js";
import { median, report, reportAtLeast, Scratch } from "./measure.js";
import { actor, request, rules } from "./store.js";

const clientCount = 64;
const roundMs = 2000;

interface Command {
  /** A file, or a URL. */
  store: string;
  repo: string;
  kind: "bare" | "decision";
  /** The client stops at the time `until`, or after `times` transactions. */
  until?: number;
  times?: number;
}

interface Case {
  kind: Command["kind"];
  /** How many of the clients take part. By default, all. */
  count?: number;
}

/** The entry point of a client. The benchmark forks its own script once for each client. */
export function serveAsClient(): void {
  const stores = new Map<string, Store>();
  let count = 0;
  const transactions = {
    bare: (tx: Transaction) => tx.extendLease(`bare:${process.pid}`, 3_600_000),
    async decision(tx: Transaction) {
      const { kind } = await decide(tx, request(`client/${process.pid}/${count++}/**`), rules);
      if (kind !== "accepted") throw new Error("A claim on a path of its own was refused.");
    },
  };
  process.on("disconnect", () => process.exit());
  process.on("message", async ({ store: address, repo, kind, until = Infinity, times = Infinity }: Command) => {
    const key = `${address} ${repo}`;
    const store =
      stores.get(key) ?? (await (address.includes("://") ? Store.connect(address, repo) : Store.open(address)));
    stores.set(key, store);
    let done = 0;
    for (let begun = 0; begun < times && Date.now() < until; begun++) {
      await store.transact(actor, transactions[kind]);
      if (Date.now() <= until) done++;
    }
    process.send?.(done);
  });
}

async function runOnAll(clients: ChildProcess[], commandFor: (index: number) => Command): Promise<number> {
  const counts = clients.map(async (client, index) => {
    client.send(commandFor(index));
    return (await once(client, "message"))[0] as number;
  });
  return (await Promise.all(counts)).reduce((sum, count) => sum + count);
}

/** Measures transactions per second for each case. The cases alternate. */
async function rates(clients: ChildProcess[], store: string, repoOf: (index: number) => string, cases: Case[]) {
  const rounds = cases.map((): number[] => []);
  // Warm up the clients one at a time: each opens its store, and V8 compiles its code.
  for (const [index, client] of clients.entries())
    for (const kind of new Set(cases.map(({ kind }) => kind)))
      await runOnAll([client], () => ({ store, repo: repoOf(index), kind, times: 60 }));
  for (let round = 0; round < 5; round++) {
    for (const [place, { kind, count = clientCount }] of cases.entries()) {
      const until = Date.now() + roundMs;
      const done = await runOnAll(clients.slice(0, count), (index) => ({ store, repo: repoOf(index), kind, until }));
      rounds[place]?.push(done / (roundMs / 1000));
    }
  }
  return rounds.map(median);
}

async function withClients(work: (clients: ChildProcess[]) => Promise<void>): Promise<void> {
  const clients = Array.from({ length: clientCount }, () => fork(process.argv[1] as string));
  const failed = Promise.race(clients.map((client) => once(client, "exit"))).then(() => {
    throw new Error("A client has ended.");
  });
  await Promise.race([work(clients), failed]).finally(() => {
    for (const client of clients) client.kill();
  });
}

async function compare(clients: ChildProcess[], name: string, store: string, other: Case): Promise<void> {
  const [others = 0, grants = 0] = await rates(clients, store, () => "one", [other, { kind: "decision" }]);
  reportAtLeast(name, grants / others, "x", 0.25, `${Math.round(grants)} against ${Math.round(others)} a second`);
}

/** A commit on SQLite waits for no disk or network, so a one-row transaction says little about a grant. */
export function sqliteClients(): Promise<void> {
  const name = `SQLite: grants a second to ${clientCount} clients, over those to one`;
  return new Scratch([]).use(({ folder }) =>
    withClients((clients) => compare(clients, name, join(folder, "store"), { kind: "decision", count: 1 })),
  );
}

export async function postgresClients(): Promise<void> {
  const postgres = await scratchPostgres({ max_connections: 3 * clientCount });
  await withClients(async (clients) => {
    const name = `PostgreSQL: decisions of ${clientCount} clients, over one-row transactions`;
    await compare(clients, name, postgres.url, { kind: "bare" });
    const [spread = 0] = await rates(clients, postgres.url, String, [{ kind: "decision" }]);
    report("decisions with a repository for each client", Math.round(spread), " a second");
  }).finally(postgres.remove);
}
