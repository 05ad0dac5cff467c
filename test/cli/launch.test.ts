import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchRepo } from "../support/repo.js";

test("a command whose first run ends early still gets its code cached, and the cache then stays as it is", async () => {
  const repo = scratchRepo(undefined, { newProcesses: true });
  const folder = join(repo.cues, "ambit");
  async function cacheAfter(...args) {
    await repo.start(["claim", ...args], { env: { XDG_CACHE_HOME: repo.cues } }).done;
    return statSync(join(folder, readdirSync(folder, { recursive: true })[1]));
  }
  const early = await cacheAfter();
  expect((await cacheAfter("One", "-w", "a")).size).toBeGreaterThan(early.size);
  const last = await cacheAfter("Two", "-w", "b");
  expect((await cacheAfter("Three", "-w", "c")).mtimeMs).toBe(last.mtimeMs);
});
