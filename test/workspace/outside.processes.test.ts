import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { scratchRepo, until } from "../support/repo.js";

const files = { "src/a.ts": "a\n", "src/b.ts": "b\n" };
const results = async (repo) => (await repo.events("scope.checked")).map(({ data }) => data.result);

// With hooks off, git gets past the guard of the shared refs.
test.each([
  ["edits the user's checkout", 'echo 1 > "$ROOT/src/a.ts"', /app\/src\/a\.ts$/],
  [
    "commits to the target",
    "echo 1 > src/a.ts; git commit -qam Mine; git -c core.hooksPath=/dev/null update-ref refs/heads/main HEAD",
    /heads\/main$/,
  ],
  [
    "commits in the user's checkout",
    'cd "$ROOT"; echo 1 > src/a.ts; git -c core.hooksPath=/dev/null commit -qam Mine',
    /^refs\/heads\/main$/,
  ],
  ["sets core.hooksPath", "git config core.hooksPath hooks", /core\.hooksPath$/],
])('an agent that only %s is reported by name, never as "no changes"', async (_, script, name) => {
  const repo = scratchRepo(files);
  const held = await repo.run("Astray", ["-w", "src"], script, { env: { ROOT: repo.root } }).done;
  expect(held).toMatchObject({ code: 11, outcome: "scope-violation", undeclared: [] });
  expect(held.outside).toContainEqual(expect.stringMatching(name));
});

test("writes in every place around the workspace are listed and printed, block nothing, and are no plain pass", async () => {
  const repo = scratchRepo({ ...files, ".gitignore": ".env\ndist/\n" });
  repo.write({ ".env": "", "dist/deep/out.js": "", "../gone.txt": "" });
  repo.sh("git clone -q . ../api");
  const script = `echo 1 | tee src/a.ts ../w1 ../../w2; git tag v1; git update-ref refs/archive/old HEAD; cd "$ROOT"
    echo 1 | tee .env dist/deep/out.js ../c1 ../../c2 ../api/src/b.ts .git/hooks/pre-push; rm ../gone.txt; git -C ../api branch new`;
  const { stdout, code } = await repo.run("Astray", ["-w", "src"], script, { env: { ROOT: repo.root }, json: false })
    .done;
  const { task, outside } = await repo.ambit("show", "t-");
  const beside = [
    ".env",
    "dist/deep/out.js",
    "../c1",
    "../../c2",
    "../gone.txt",
    "../api/src/b.ts",
    ".git/hooks/pre-push",
  ];
  const expected = [
    ...beside.map((path) => join(repo.root, path)),
    ...["../w1", "../../w2"].map((path) => join(task.workspace, path)),
    "refs/tags/v1",
    "refs/archive/old",
    `${dirname(repo.root)}/api: refs/heads/new`,
  ];
  expect([code, task.phase, outside.toSorted()]).toEqual([0, "landed", expected.toSorted()]);
  for (const name of expected) expect(stdout).toContain(name);
  expect(await results(repo)).toEqual(["outside"]);
});

test("a change under watch is a violation until a person answers", async () => {
  const repo = scratchRepo({ ...files, "ambit.toml": 'watch = ["../../data"]' });
  const file = join(repo.sandbox, "data/deep/db.json");
  repo.write({ "data/deep/db.json": "{}" }, repo.sandbox);
  const held = await repo.run("Astray", ["-w", "src"], `echo 1 | tee src/a.ts '${file}'`).done;
  expect(held).toMatchObject({ code: 11, undeclared: [], outside: [file] });
  expect((await repo.ambit("land", held.task.id)).code).toBe(11);
  expect((await repo.ambit("allow", held.task.id)).outcome).toBe("landed");
});

test("a change under watch is not forgotten when the agent then fails", async () => {
  const repo = scratchRepo({ ...files, "ambit.toml": 'watch = ["../../cues"]' });
  const failed = await repo.run("Astray", ["-w", "src"], 'echo 1 | tee src/a.ts "$CUES/x"; false').done;
  expect(failed).toMatchObject({ code: 13, outside: [join(repo.cues, "x")] });
  expect((await repo.ambit("land", failed.task.id)).code).toBe(11);
});

test("an agent that lands by itself is still watched afterwards", async () => {
  const repo = scratchRepo({ ...files, "ambit.toml": 'watch = ["../../cues"]' });
  const held = await repo.run("Eager", ["-w", "src"], 'echo 1 > src/a.ts; ambit land; echo 2 | tee src/b.ts "$CUES/x"')
    .done;
  expect([held, repo.read("src/b.ts")]).toMatchObject([{ code: 11, outside: [join(repo.cues, "x")] }, "b\n"]);
});

test("the scan is capped, and says what it did not look at", async () => {
  const repo = scratchRepo({ ...files, "ambit.toml": 'watch = ["../../data"]' });
  repo.sh(
    "mkdir ../../data; for n in $(seq 10 27); do git init -q ../other-$n; done; cd ../../data; seq 20001 | xargs touch",
  );
  repo.sh("echo build > .git/info/exclude; mkdir build; cd build; seq 1001 | xargs touch");
  const { outcome, notes } = await repo.run("Plain", ["-w", "src"], "echo 1 > src/a.ts").done;
  expect(outcome).toBe("landed");
  expect(notes.join()).toMatch(
    /Not scanned.*ignored folder .*build.*2 more repositories.*data, past its first 20000 files/,
  );
});

test("parallel runs land without accusing each other, also with the checkout's parent watched", async () => {
  const repo = scratchRepo({ ...files, "ambit.toml": 'watch = [".."]\n[checks]\ntest = "true"' });
  repo.write({ "src/b.ts": "The user's own edit, from before\n" });
  const run = (n, more) => repo.run(`Task ${n}`, ["-w", `d${n}`], `touch "$CUES/${n}"; ${more}`);
  const idle = run(0, "await-cue landed");
  const runs = [1, 2, 3, 4, 5].map((n) => run(n, `await-cue go; sleep 0.${n}; mkdir d${n}; echo ${n} > d${n}/file`));
  await until(() => [0, 1, 2, 3, 4, 5].every((n) => repo.hasCue(String(n))));
  repo.cue("go");
  for (const { done } of runs) expect(await done).toMatchObject({ code: 0, outcome: "landed", outside: [] });
  repo.cue("landed");
  expect(await idle.done).toMatchObject({ code: 0, outcome: "unchanged", outside: [] });
  expect(await results(repo)).toEqual(Array(5).fill("pass"));
});
