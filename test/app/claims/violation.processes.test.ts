import { expect, test } from "vitest";
import { scratchRepo } from "../../support/repo.js";

const files = { "src/a.ts": "a\n", "lib/b.ts": "b\n", "lib/c.ts": "c\n", "lib/d.ts": "d\n" };

test.each([
  ["allow", 16],
  ["trim", 1],
])("15 undeclared files are one report, %s answers it, and nothing is thrown away", async (answer, landed) => {
  const repo = scratchRepo(files);
  const before = repo.tip();
  const script = "echo 1 > src/a.ts; for n in $(seq 15); do echo $n > stray-$n; done";
  const held = await repo.run("Sprawl", ["-w", "src"], script).done;
  expect(held).toMatchObject({ code: 11, outcome: "scope-violation", outside: [], task: { phase: "held" } });
  expect(held.undeclared).toHaveLength(15);
  expect((await repo.ambit("land", held.task.id)).card.id).toBe(held.card.id);
  expect(repo.tip()).toBe(before);

  expect(await repo.ambit(answer, held.task.id)).toMatchObject({ code: 0, outcome: "landed" });
  expect((await repo.ambit("land", held.task.id)).commit).toBe(repo.tip());
  expect(repo.git("diff", "--name-only", before, "main").split("\n")).toHaveLength(landed);
  expect(repo.saved(held.task.id, "stray-15")).toBe("15");
  expect((await repo.events("scope.checked")).map(({ data }) => data.result)).toEqual(["violation"]);
  expect((await repo.ambit("cards")).cards).toEqual([]);
});

test("a rename out of the scope, a deletion, a mode change and a symlink outside it are violations", async () => {
  const repo = scratchRepo(files);
  const script = "git mv src/a.ts moved.ts; rm lib/b.ts; chmod +x lib/c.ts; ln -sf c.ts lib/d.ts";
  const held = await repo.run("Shuffle", ["-w", "src"], script).done;
  expect(held).toMatchObject({ code: 11, undeclared: ["lib/b.ts", "lib/c.ts", "lib/d.ts", "moved.ts"] });
});

test("widening after the write excuses nothing, and an agent cannot allow itself", async () => {
  const repo = scratchRepo(files);
  const script = `echo 1 > lib/b.ts; ambit widen -w lib --why "Too late"; echo 1 > lib/c.ts
    ambit propose || ambit allow || ambit trim || ambit land || touch "$CUES/refused"`;
  const held = await repo.run("Sly", ["-w", "src"], script).done;
  expect(held).toMatchObject({ code: 11, undeclared: ["lib/b.ts"] });
  expect([repo.hasCue("refused"), repo.read("lib/b.ts")]).toEqual([true, "b\n"]);
});

test("an agent that widens before it writes lands, and may not touch another task", async () => {
  const repo = scratchRepo(files);
  const other = await repo.claim("Other", ["-w", "docs"]);
  const script = `ambit widen -w lib/b.ts --why Needed; echo 1 > lib/b.ts; ambit release ${other.id} || true`;
  expect((await repo.run("Polite", ["-w", "src"], script).done).outcome).toBe("landed");
  expect((await repo.task(other.id)).claim).toBe("live");
});

test("allow must be granted its paths, and covers only the versions that were seen", async () => {
  const repo = scratchRepo(files);
  const other = await repo.claim("Other", ["-w", "lib"]);
  const { id, workspace } = await repo.claim("Stray", ["-w", "src", "--land", "review"], { "lib/b.ts": "seen\n" });
  expect((await repo.ambit("propose", id)).code).toBe(11);
  expect(await repo.ambit("allow", id)).toMatchObject({ code: 10, task: { phase: "held" } });
  await repo.ambit("release", other.id);
  expect((await repo.ambit("allow", id)).outcome).toBe("proposed");
  repo.write({ "lib/b.ts": "unseen\n" }, workspace);
  expect(await repo.ambit("land", id)).toMatchObject({ code: 11, undeclared: ["lib/b.ts"] });
});

test("a held task that is resumed is told what strayed, and lands once that is undone", async () => {
  const repo = scratchRepo(files);
  const script = 'if grep -q "outside the scope: stray"; then rm stray; else echo 1 | tee src/a.ts stray; fi';
  const { task } = await repo.run("Stray", ["-w", "src"], script).done;
  expect(await repo.ambit("resume", task.id)).toMatchObject({ code: 0, outcome: "landed" });
  expect((await repo.ambit("cards")).cards).toEqual([]);
});

test("open paths lie outside every claim, and a manifest brings its lockfile", async () => {
  const repo = scratchRepo({ ...files, "ambit.toml": 'open_paths = ["NOTES.md"]\nsetup = ""\n[checks]' });
  await repo.claim("Docs", ["-w", "*.md"]);
  const script = "echo 1 > NOTES.md; echo {} | tee package.json package-lock.json";
  expect((await repo.run("Notes", ["-w", "package.json"], script).done).outcome).toBe("landed");
  expect((await repo.ambit("who", "NOTES.md")).paths).toEqual([{ path: "NOTES.md", open: true, holders: [] }]);
  expect((await repo.run("Log", ["-w", "src"], "echo 1 > CHANGELOG.md").done).undeclared).toEqual(["CHANGELOG.md"]);
});

test("only a person's claim covers protected paths and ambit.toml", async () => {
  const repo = scratchRepo({ ...files, "ambit.toml": 'protected_paths = ["ci/**"]\n' });
  const script = `ambit widen -w ci/run --why Mine || touch "$CUES/refused"; ambit widen -w '**' --why All
    mkdir ci; echo '#' | tee ci/run ambit.toml lib/b.ts`;
  const held = await repo.run("Greedy", ["-w", "src"], script).done;
  expect([held.undeclared, repo.hasCue("refused")]).toEqual([["ambit.toml", "ci/run"], true]);
  await repo.ambit("release", held.task.id);
  expect((await repo.run("By a person", ["-w", "ci"], "mkdir ci; echo 1 > ci/run").done).outcome).toBe("landed");
});

test("--land review stops at proposed, only a person takes it on, and a later edit needs review again", async () => {
  const repo = scratchRepo(files);
  const before = repo.tip();
  const { task, ...result } = await repo.run(
    "Review",
    ["-w", "src", "--land", "review"],
    "echo 1 > src/a.ts; ambit land",
  ).done;
  expect([result, task.phase]).toMatchObject([{ code: 0, outcome: "proposed" }, "proposed"]);
  repo.write({ "src/a.ts": "2\n" }, task.workspace);
  expect(await repo.ambit("land", task.id)).toMatchObject({
    outcome: "proposed",
    notes: [expect.stringContaining("needs review again")],
  });
  expect(repo.tip()).toBe(before);
  expect((await repo.ambit("land", task.id)).outcome).toBe("landed");
  expect(repo.read("src/a.ts")).toBe("2\n");
});

const lines = (first, last) => `${first}\n2\n3\n4\n5\n6\n7\n${last}\n`;

test.each([
  "git merge -q --no-edit main",
  "git rebase -q main",
  "git commit -q --amend -m Amended",
  "git reset -q --soft main; git commit -qm Squashed",
  "git reset -q --soft HEAD~; git commit -q --amend -m 'Amended the base'",
  "git merge -q --no-edit main; git reset -q --soft main; git commit -qm Squashed",
  "git merge -q --squash main; git commit -qm Squashed",
])("after `%s`, only the agent's own changes land and nothing is reverted", async (command) => {
  const repo = scratchRepo({ ...files, "shared.txt": lines(1, 8) });
  const script = `printf '${lines(1, "mine")}' > shared.txt; git commit -qam Mine; touch "$CUES/up"; await-cue go; ${command}`;
  const run = repo.run("Mine", ["-s", "shared.txt"], script);
  await repo.awaitCue("up");
  repo.git("rm", "-q", "lib/c.ts");
  const theirs = repo.commit({ "shared.txt": lines("theirs", 8), "lib/b.ts": "theirs\n", "lib/new.ts": "new\n" });
  repo.cue("go");
  expect(await run.done).toMatchObject({ code: 0, outcome: "landed" });
  expect([repo.tip("main^"), repo.git("diff", "--name-only", theirs, "main")]).toEqual([theirs, "shared.txt"]);
  expect(repo.read("shared.txt")).toBe(lines("theirs", "mine"));
});
