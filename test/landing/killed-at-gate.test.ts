import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { withContext } from "../../src/api/call.js";
import { isDead } from "../../src/base/processes.js";
import { openRepository } from "../../src/context/repo.js";
import { LocalTarget } from "../../src/landing/targets/local-target.js";
import { scratchRepo, until } from "../support/repo.js";

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["moves the branch", 0],
  ["writes the files", 1],
])("a move whose process that %s is killed before it begins ends, with nothing changed", async (_, index) => {
  const repo = scratchRepo({ "a.txt": "old\n" });
  const [from, to] = [repo.tip(), repo.commit({ "a.txt": "new\n" })];
  repo.git("reset", "-q", "--hard", from);
  for (const [name, value] of Object.entries(repo.env)) if (name !== "PATH") vi.stubEnv(name, value);
  const journal = async ({ processes }) => {
    process.kill(processes[index].pid, "SIGKILL");
    await until(() => isDead(processes[index]));
    // Long enough for Node to close the dead child's streams.
    await sleep(200);
    return true;
  };
  const repository = await openRepository(repo.root);
  await withContext(repository, {}, {}, {}, (ctx) =>
    expect(new LocalTarget(ctx, "main").advance(from, to, journal)).rejects.toThrow("was cut short"),
  ).finally(() => repository.store.close());
  expect([repo.tip(), repo.git("status", "--porcelain")]).toEqual([from, ""]);
});
