import { join } from "node:path";
import { decide } from "../src/app/claims/decide.js";
import { openAmbit } from "../src/index.js";
import type { TaskRequest } from "../src/model/task.js";
import { rootChangelog } from "../src/scope/defaults.js";
import { parseScope } from "../src/scope/parse.js";
import { grant, release } from "../src/store/claims.js";
import { Store } from "../src/store/store.js";
import type { Transaction } from "../src/store/transaction.js";
import { ms, report, Scratch, sideBySide } from "./measure.js";

export const actor = { kind: "person", name: "bench" } as const;
export const rules = { ignoreCase: false, open: rootChangelog, protected: [] };
const leaseMs = 3_600_000;

export function request(pattern: string): TaskRequest {
  const scope = parseScope({ write: [pattern] }, { root: "/", cwd: "" }, new Map());
  return { intent: `Work on ${pattern}`, holder: "bench", target: "main", scope, land: "auto", leaseMs };
}

async function addLive(tx: Transaction, pattern: string): Promise<string> {
  const id = await tx.freshId("tasks");
  await tx.append(id, "task.requested", request(pattern));
  await grant(tx, id, leaseMs);
  return id;
}

/** Runs `work` with two empty repositories and their stores. */
function withPair(work: (repos: Scratch[], stores: Store[]) => Promise<void>): Promise<void> {
  const files: [string, string][] = [["README.md", "\n"]];
  return new Scratch(files).use((small) =>
    new Scratch(files).use(async (large) => {
      const repos = [small, large];
      for (const repo of repos) await repo.ambit(["status"]);
      const stores = await Promise.all(
        repos.map(({ root }) => Store.open(join(root, ".git", "ambit", "store.sqlite"))),
      );
      await work(repos, stores).finally(() => Promise.all(stores.map((store) => store.close())));
    }),
  );
}

export function decisions(): Promise<void> {
  return withPair(async (_, stores) => {
    for (const [index, live] of [100, 10_000].entries()) {
      await stores[index]?.transact(actor, async (tx) => {
        for (let i = 0; i < live; i++) await addLive(tx, `pkg/${i}/**/*.ts`);
      });
    }
    // A granted claim is released in the same transaction, so that the number of live claims does not change.
    const decision = (pattern: string, expected: string) =>
      stores.map(
        (store) => () =>
          store.transact(actor, async (tx) => {
            const result = await decide(tx, request(pattern), rules);
            if (result.kind !== expected) throw new Error(`${pattern} was ${result.kind}.`);
            if (result.kind === "accepted") await release(tx, await tx.task(result.id), "done");
          }),
      );
    const cases = [
      ["a grant", "pkg/new/**", "accepted", 301, 3],
      ["a refusal", "pkg/42/index.ts", "refused", 301, 3],
      ["a grant of **/*.md", "**/*.md", "accepted", 7, undefined],
    ] as const;
    for (const [name, pattern, expected, rounds, limit] of cases) {
      const [few = 0, many = 0] = await sideBySide(rounds, ...decision(pattern, expected));
      report(`${name} among 10,000 live claims, over one among 100`, many / few, "x", limit, ms(many, few));
    }
  });
}

export function history(): Promise<void> {
  return withPair(async (repos, stores) => {
    for (const [index, events] of [1000, 100_000].entries()) {
      await stores[index]?.transact(actor, async (tx) => {
        while ((await tx.lastSeq()) < events) await release(tx, await tx.task(await addLive(tx, "old/**")), "done");
        for (let i = 0; i < 10; i++) await addLive(tx, `pkg/${i}/**`);
      });
    }
    const opened = await Promise.all(repos.map(({ root }) => openAmbit({ cwd: root })));
    const [few = 0, many = 0] = await sideBySide(301, ...opened.map((ambit) => () => ambit.status()));
    await Promise.all(opened.map((ambit) => ambit.close()));
    report("status with 100,000 past events, over that with 1,000", many / few, "x", 1.5, ms(many, few));
  });
}
