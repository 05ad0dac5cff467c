import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { isRunning, scratchRepo, until } from "../../support/repo.js";

const files = { "src/a.ts": "a\n", "src/b.ts": "b\n" };

test("20 tasks at once, with status polled, leave no trace in the user's config, index or branches", async () => {
  const repo = scratchRepo(files);
  const mine = () => [".git/config", ".git/index", "../../home/.gitconfig"].map((path) => repo.read(path));
  const before = mine();
  const runs = Array.from({ length: 20 }, (_, n) =>
    repo.run(
      `Task ${n}`,
      ["-w", `${n}.txt`, "--land", "review"],
      `echo ${n} > ${n}.txt; git add .; git commit -qm ${n}`,
    ),
  );
  await until(async () => {
    expect((await repo.ambit("status")).code).toBe(0);
    return runs.every(({ hasEnded }) => hasEnded);
  });
  for (const run of runs) expect(await run.done).toMatchObject({ code: 0, outcome: "proposed", outside: [] });
  expect([mine(), repo.git("branch", "--format=%(refname)")]).toEqual([before, "refs/heads/main"]);
}, 240_000);

test("five agents get different ports, and a server that one leaves running is stopped and named", async () => {
  const server = `require("net").createServer().listen(process.env.PORT, "127.0.0.1", () =>
    require("fs").writeFileSync(process.env.CUES + "/port-" + process.env.PORT, String(process.pid)));
    setInterval(() => require("fs").existsSync(process.env.CUES) || process.exit(), 500);`;
  const repo = scratchRepo({ "server.cjs": server });
  const runs = [1, 2, 3, 4, 5].map((n) => repo.run(`Serve ${n}`, ["-w", `${n}`], "node server.cjs & await-cue go"));
  const ports = () => readdirSync(repo.cues).filter((name) => name.startsWith("port-") && repo.read(name, repo.cues));
  await until(() => ports().length === 5);
  repo.cue("go");
  for (const run of runs) expect((await run.done).notes.join()).toMatch(/stopped: .*node server\.cjs/);
  for (const name of ports()) expect(isRunning(repo, repo.read(name, repo.cues))).toBe(false);
});
