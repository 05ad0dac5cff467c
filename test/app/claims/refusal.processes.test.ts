import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { scratchRepo, until } from "../../support/repo.js";

const files = { "src/a.ts": "a\n" };

test("of 30 processes that ask for one path, one starts an agent and 29 are told who has it", async () => {
  const repo = scratchRepo(files);
  const ended = [];
  const runs = Array.from({ length: 30 }, (_, n) =>
    repo
      .run(`Rival ${n}`, ["-w", "src/a.ts"], `touch "$CUES/started-${n}"; await-cue go; echo ${n} > src/a.ts`)
      .done.then((result) => ended.push(result)),
  );
  await until(() => ended.length === 29);
  repo.cue("go");
  await Promise.all(runs);

  const winner = ended.pop();
  const n = winner.task.intent.split(" ")[1];
  expect(winner).toMatchObject({ code: 0, outcome: "landed" });
  expect(readdirSync(repo.cues).filter((name) => name.startsWith("started"))).toEqual([`started-${n}`]);
  expect(repo.read("src/a.ts")).toBe(`${n}\n`);
  const blockers = [{ path: "src/a.ts", task: { id: winner.task.id, intent: `Rival ${n}` } }];
  for (const loser of ended) expect(loser).toMatchObject({ code: 10, outcome: "not-granted", blockers });
}, 240_000);

test("while one task holds tests/**, six more are each offered a split that works or a place in line", async () => {
  const repo = scratchRepo({ "tests/old.test.js": "" });
  const holder = await repo.claim("Tidy the tests", ["-w", "tests/**"], { "tests/old.test.js": "tidy\n" });
  const runs = [];
  for (const n of [0, 1, 2, 3, 4, 5]) {
    const [path, canSplit] = [`tests/${n}.test.js`, n < 2];
    const flags = ["-w", path, ...(canSplit ? ["-w", `${n}.js`] : [])];
    const { options } = await repo.run(`Add ${n}`, flags, `echo ${n} > ${canSplit ? `${n}.js` : path}`).done;
    expect(options[0].name).toBe(canSplit ? "split" : "wait");
    runs.push(repo.paste(options[0].command));
  }
  for (const run of runs.slice(0, 2)) expect(await run.done).toMatchObject({ outcome: "landed" });
  await until(() => runs.slice(2).every(({ stderr }) => stderr.includes("Waiting for")));
  await repo.ambit("land", holder.id);
  for (const run of runs) expect(await run.done).toMatchObject({ code: 0, outcome: "landed", outside: [] });
  expect(repo.git("ls-files").split("\n")).toHaveLength(7);
});
