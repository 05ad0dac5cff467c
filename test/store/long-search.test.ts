import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { decide } from "../../src/app/claims/decide.js";
import { Store } from "../../src/store/store.js";

const rules = { ignoreCase: false, open: [], protected: [] };
const actor = { kind: "person", name: "tester" };
const globs = (make: (index: number) => string) =>
  Array.from({ length: 150 }, (_, index) => ({ pattern: make(index), kind: "files", mode: "write" }));

test("a long search runs without the lock, and a claim that is made meanwhile still counts", async () => {
  const folder = mkdtempSync(join(tmpdir(), "ambit-test-"));
  const store = await Store.open(join(folder, "store.sqlite"));
  onTestFinished(() => store.close().then(() => rmSync(folder, { recursive: true })));
  let tries = 0;
  const claim = (scope, fallback?) =>
    store.transact(actor, (tx) => {
      tries++;
      const request = { intent: "x", holder: "tester", target: "main", land: "auto", leaseMs: 60_000, scope };
      return decide(tx, request, rules, fallback);
    });
  await claim(globs((index) => `p/**/a${index}*x.ts`));
  expect(tries).toBe(1);

  const wanted = globs((index) => `p/**/b${index}*y.js`);
  const [large, small] = await Promise.all([
    claim(wanted),
    claim([{ pattern: "p/b7y.js", kind: "literal", mode: "write" }]),
  ]);
  expect([small.kind, large.kind]).toEqual(["accepted", "refused"]);
  expect(large.found.map(({ task, path }) => [task.id, path])).toEqual([[small.id, "p/b7y.js"]]);
  expect(await store.events({ type: "claim.refused" })).toHaveLength(1);

  const split = await claim(wanted, "split");
  expect(split.scope.filter(({ except }) => except).map(({ pattern }) => pattern)).toEqual(["p/**/b7*y.js"]);
});
