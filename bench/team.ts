import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openAmbit } from "../src/index.js";
import { Store } from "../src/store/store.js";
import { scratchPostgres } from "../test/support/postgres.js";
import { cli, cpuMs, median, report, Scratch } from "./measure.js";

const waiterCount = 50;
const idleMs = 30_000;

function withChildren(pid: number): number[] {
  return [pid, ...readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean).map(Number)];
}

function idleWaiters(name: string, store: NodeJS.ProcessEnv, server?: number): Promise<void> {
  return new Scratch([["a.txt", "\n"]]).use(async (repo) => {
    Object.assign(repo.env, store);
    await repo.ambit(["claim", "Hold", "-w", "a.txt"]);
    const args = [cli, "claim", "Wait", "-w", "a.txt", "--wait"];
    const waiters = Array.from({ length: waiterCount }, () =>
      spawn(process.execPath, args, { cwd: repo.root, env: repo.env, stdio: "ignore" }),
    );
    const exits = waiters.map((waiter) => once(waiter, "exit"));
    const waiting = async () =>
      (await repo.ambit(["status"])).tasks.filter(({ claim }: { claim: string }) => claim === "waiting").length;
    try {
      while ((await waiting()) < waiterCount && waiters.every(({ exitCode }) => exitCode === null)) await sleep(500);
      const pids = [...waiters.map(({ pid }) => pid as number), ...(server ? withChildren(server) : [])];
      const share = async () => {
        const before = cpuMs(pids);
        await sleep(idleMs);
        return (100 * (cpuMs(pids) - before)) / idleMs;
      };
      // V8 collects start-up garbage once during the first minute, so the second figure includes some of that work.
      const [warmUp, idle] = [await share(), await share()];
      if ((await waiting()) < waiterCount || !(idle > 0)) throw new Error("The waiters did not all wait.");
      report(`${name}: ${waiterCount} waiters, in their first half minute`, warmUp, "% of a core");
      report("and idle after that", idle, "% of a core", 5);
    } finally {
      for (const waiter of waiters) waiter.kill("SIGKILL");
      await Promise.all(exits);
    }
  });
}

export async function waiters(): Promise<void> {
  await idleWaiters("SQLite", {});
  const postgres = await scratchPostgres();
  await idleWaiters("PostgreSQL, with the server", { AMBIT_STORE: postgres.url }, postgres.pid).finally(
    postgres.remove,
  );
}

/** What one task of a team costs in transactions and queue time, with no check and a remote on the same disk. */
export async function teamCosts(): Promise<void> {
  const postgres = await scratchPostgres();
  const [environment, { transact }] = [{ ...process.env }, Store.prototype];
  let transactions = 0;
  Store.prototype.transact = function (this: Store, ...args) {
    transactions++;
    return transact.apply(this, args);
  } as typeof transact;
  const work = async (repo: Scratch) => {
    repo.git("clone", "-q", "--bare", ".", join(repo.folder, "remote.git"));
    repo.git("remote", "add", "origin", join(repo.folder, "remote.git"));
    Object.assign(process.env, repo.env, { AMBIT_STORE: postgres.url });
    const ambit = await openAmbit({ cwd: repo.root });
    let count = 0;
    const landing = async (size: number) => {
      const tasks: string[] = [];
      for (let i = 0; i < size; i++) {
        const file = `file${count++}`;
        const { outcome, task } = await ambit.run({
          intent: file,
          write: [file],
          land: "review",
          command: ["touch", file],
        });
        if (outcome !== "proposed" || !task) throw new Error(`A task ended as ${outcome}.`);
        tasks.push(task.id);
      }
      await ambit.land({ tasks });
      const { events } = await ambit.log({});
      const at = (type: string) => Date.parse(events.findLast((event) => event.type === type)?.at ?? "");
      if (events.findLast(({ type }) => type === "task.landed")?.subject !== tasks.at(-1))
        throw new Error("Not all landed.");
      return at("queue.left") - at("queue.taken");
    };
    const alone: number[] = [];
    for (let i = 0; i < 9; i++) alone.push(await landing(1));
    report("transactions for one task, from its claim to its landing", Math.round(transactions / alone.length), "");
    report("the queue's own time for a batch of one", Math.round(median(alone)), " ms");
    report("and for each further task in it", Math.round(((await landing(17)) - median(alone)) / 16), " ms");
    await ambit.close();
  };
  await new Scratch([["a.txt", "\n"]]).use(work).finally(() => {
    Store.prototype.transact = transact;
    for (const name of Object.keys(process.env)) if (!(name in environment)) delete process.env[name];
    Object.assign(process.env, environment);
    return postgres.remove();
  });
}
