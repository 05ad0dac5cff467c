import { expect, test } from "vitest";
import { filesOn, gatedRepo } from "../../support/queue.js";
import { scratchRepo } from "../../support/repo.js";

test("land --all lands what is ready together, and says why each other task is not", async () => {
  const repo = gatedRepo();
  const review = async (file, script = `echo 1 > ${file}`) =>
    (await repo.run(`Add ${file}`, ["-w", file, "--land", "review"], script).done).task;
  const ready = await review("ready");
  const byHand = await repo.claim("By hand", ["-w", "hand"], { hand: "1\n" });
  await repo.ambit("propose", byHand.id);
  const [failing, stray] = [await review("bad"), await review("stray", "touch stray other")];
  const [reread, edited] = [await review("reread"), await review("edited")];
  await repo.ambit("diff", reread.id);
  await repo.ambit("resume", reread.id, "--", "sh", "-c", "echo 2 > reread");
  repo.write({ edited: "2\n" }, edited.workspace);
  const running = repo.run("Run", ["-w", "run"], 'touch run; ambit propose; touch "$CUES/running"; await-cue end');
  await repo.awaitCue("running");

  const result = await repo.ambit("land", "--all");
  expect(result).toMatchObject({
    code: 0,
    results: [ready, byHand].map(({ id }) => ({ outcome: "landed", task: { id } })),
  });
  expect(result.notReady).toEqual([
    { task: failing.id, why: "it fails test" },
    { task: stray.id, why: "it changed paths that it did not declare" },
    { task: reread.id, why: "it has changed since you read it" },
    { task: edited.id, why: "its workspace has changed since it was proposed" },
    { task: expect.any(String), why: "its agent is running" },
  ]);
  expect(filesOn(repo)).toEqual(["ambit.toml", "check", "hand", "ready"]);
  expect(await repo.events("batch.started")).toHaveLength(1);
  expect(await repo.ambit("land", "--all")).toMatchObject({ code: 0, results: [] });
  repo.cue("end");
  await running.done;
});

test("land --all is for a person, and takes no task", async () => {
  const repo = scratchRepo();
  const { task } = await repo.run("Add", ["-w", "a", "--land", "review"], "touch a").done;
  await repo.run("Try", ["-w", "b"], 'ambit land --all --json > "$CUES/reply" || true').done;
  expect(JSON.parse(repo.read("reply", repo.cues)).error.code).toBe("person-only");
  expect((await repo.ambit("land", "--all", task.id)).code).toBe(2);
  expect(filesOn(repo)).toEqual(["README.md"]);
});

test("allow with paths lands those, and keeps the trimmed rest saved", async () => {
  const repo = scratchRepo();
  const { id } = await repo.claim("Add", ["-w", "a"], { a: "1\n", "test/a": "1\n", "NOTES.md": "notes\n" });
  await repo.ambit("land", id);
  expect(await repo.ambit("allow", id, "test/a", "a")).toMatchObject({ code: 2, error: { code: "bad-path" } });
  expect(await repo.ambit("allow", id, "test")).toMatchObject({ outcome: "landed" });
  expect([filesOn(repo), repo.saved(id, "NOTES.md")]).toEqual([["README.md", "a", "test/a"], "notes"]);
});

test("allow with a symbol trims the file's other symbols, and a review then shows only what would land", async () => {
  const source = (...values) => values.map((it, at) => `export function f${at}() {\n  return ${it};\n}\n`).join("\n");
  const repo = scratchRepo({ "a.ts": source(0, 0, 0) });
  const { id } = await repo.claim("Edit", ["-w", "a.ts#f0", "--land", "review"], { "a.ts": source(1, 2, 3) });
  await repo.ambit("propose", id);
  expect(await repo.ambit("allow", id, "a.ts#f1")).toMatchObject({ outcome: "proposed" });
  expect(await repo.ambit("diff", id)).toMatchObject({ diff: expect.not.stringContaining("return 3"), undeclared: [] });
  await repo.ambit("land", id);
  expect(repo.read("a.ts")).toBe(source(1, 2, 0));
});

test("allow trims nothing if another task holds the path", async () => {
  const repo = scratchRepo();
  const holder = await repo.claim("Hold", ["-w", "b"]);
  const { id } = await repo.claim("Add", ["-w", "a"], { a: "1\n", b: "1\n", c: "1\n" });
  await repo.ambit("land", id);
  const { outcome, options } = await repo.ambit("allow", id, "b");
  expect([outcome, filesOn(repo, `refs/ambit/${id}/proposal`)]).toEqual(["not-granted", ["README.md", "a", "b", "c"]]);
  await repo.ambit("release", holder.id);
  await repo.paste(options.find(({ name }) => name === "allow").command).done;
  expect(filesOn(repo)).toEqual(["README.md", "a", "b"]);
});

test("release takes several tasks, and none if a name is wrong", async () => {
  const repo = scratchRepo();
  const [one, two] = [await repo.claim("One", ["-w", "a"], { a: "1\n" }), await repo.claim("Two", ["-w", "b"])];
  expect(await repo.ambit("release", one.id, "t-zzzzzz")).toMatchObject({ code: 2 });
  const { code, results } = await repo.ambit("release", one.id, two.id, one.id);
  expect([code, results.map(({ outcome, task }) => `${outcome} ${task.phase}`)]).toEqual([
    0,
    ["ok released", "ok released"],
  ]);
  expect(repo.saved(one.id, "a")).toBe("1");
});
