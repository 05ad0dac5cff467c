import { expect, test } from "vitest";
import { isRunning, until } from "../../support/repo.js";
import { backgroundRepo } from "./support.js";

test("started tasks take turns on a path, each with its own environment, and the supervisor then ends", async () => {
  const repo = backgroundRepo();
  const script = 'await-cue go; echo "$WORD" >> a.txt';
  const first = await repo.begin("one", ["-w", "a.txt"], script, { env: { WORD: "first-word" } });
  const second = await repo.begin("two", ["-w", "a.txt"], script, { env: { WORD: "second-word" } });
  expect(first).toMatchObject({ code: 0, outcome: "started", task: { name: "one" } });
  expect(second).toMatchObject({ code: 0, outcome: "started", task: { phase: "waiting", leaseExpiresAt: null } });
  expect(second.message).toContain("It waits for a.txt");
  expect(repo.sh("grep -rl second-word .git || true")).toBe("");

  const waiting = repo.start(["wait", "one", "two"]);
  repo.cue("go");
  expect(await waiting.done).toMatchObject({ code: 0, results: [{ outcome: "landed" }, { outcome: "landed" }] });
  expect(repo.read("a.txt")).toBe("a\nfirst-word\nsecond-word\n");
  const pid = await repo.supervisor();
  await until(() => !isRunning(repo, pid));
  expect(await repo.ambit("wait")).toMatchObject({ code: 0, results: [] });
});

test("bad input is refused at once, and records no task", async () => {
  const repo = backgroundRepo();
  const requests = [
    ["start", "x", "-w", "../out", "--", "true"],
    ["start", "x", "-w", "a.txt", "--", "no-such-agent"],
    ["start", "x", "--", "true"],
    ["start", "x", "-w", "a.txt", "--after", "nobody", "--", "true"],
    ["start", "x", "-w", "a.txt", "--target", "nowhere", "--", "true"],
    ["run", "x", "-w", "a.txt", "--after", "x", "--split", "--", "true"],
    ["run", "x", "-w", "a.txt", "--detach", "--interactive", "--", "true"],
    ["wait", "nobody"],
  ];
  for (const request of requests) expect(await repo.ambit(...request), request.join(" ")).toMatchObject({ code: 2 });
  expect((await repo.ambit("status")).tasks).toEqual([]);
  expect(await repo.supervisor()).toBeUndefined();
});
