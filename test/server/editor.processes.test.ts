import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { conflictRepo, sides } from "../support/conflict.js";
import { cli, scratchRepo, until } from "../support/repo.js";
import { resolutionOf, served, signWithSsh } from "./served.js";

const both = "start\napples are red\nplums grow in summer\nend";

async function editing(repo, env = {}, route = "/v1/branches/feature") {
  const { get, post } = await served(repo, env);
  const load = () => get(`${route}/conflicts`);
  return {
    load,
    get,
    shown: await load(),
    resolve: (body) => post(`${route}/resolve`, body),
    check: (body) => post(`${route}/check`, body),
  };
}

/** Each file as [base, current, incoming]. */
function diverged(files: Record<string, (string | Buffer)[]>, branch = "feature") {
  const side = (index) => Object.fromEntries(Object.entries(files).map(([path, versions]) => [path, versions[index]]));
  const repo = scratchRepo(side(0));
  repo.git("switch", "-qc", branch);
  repo.commit(side(1));
  repo.git("switch", "-q", "main");
  repo.commit(side(2));
  return repo;
}

test("a branch's conflict is shown, checked and committed as a merge by the user", async () => {
  const { repo, head, main } = conflictRepo(["false"], {
    checks: 'test = "echo looking; grep -q plums list.txt || ! grep -q apples list.txt"',
    incoming: { "other.txt": "changed on main\n" },
  });
  const { shown, check, resolve, load } = await editing(repo);
  expect(shown.merging).toMatchObject({
    head: { name: "feature", commit: head },
    base: { name: "main", commit: main },
    committer: { name: "Test", email: "test@example.com" },
    files: [
      {
        content: "start\n<<<<<<< feature\napples are red\n=======\nplums grow in summer\n>>>>>>> main\nend\n",
        blocks: [{ current: "apples are red\n", ancestor: "", incoming: "plums grow in summer\n" }],
        intents: { current: [expect.stringContaining("Add apples")], incoming: [expect.stringContaining("Add plums")] },
      },
    ],
  });
  expect([repo.git("for-each-ref", "refs/ambit"), (await repo.ambit("log")).events]).toEqual(["", []]);

  expect(await check(resolutionOf(shown, "$1"))).toMatchObject({
    passed: false,
    checks: [{ status: "failed", output: expect.stringContaining("looking") }],
  });
  expect(await check(resolutionOf(shown))).toMatchObject({
    passed: true,
    checks: [{ output: expect.stringContaining("looking") }],
  });
  expect(repo.tip("feature")).toBe(head);

  const done = await resolve(resolutionOf(shown));
  expect(done).toMatchObject({
    status: 200,
    outcome: "resolved",
    commit: repo.tip("feature"),
    card: { state: "closed" },
  });
  expect(repo.git("log", "-1", "--format=%P %an", "feature")).toBe(`${head} ${main} Test`);
  expect([repo.git("show", "feature:list.txt"), repo.git("show", "feature:other.txt")]).toEqual([
    both,
    "changed on main",
  ]);
  expect((await load()).state).toBe("none");
  expect(await resolve(resolutionOf(shown))).toMatchObject({ status: 409, error: { code: "head_moved" } });
});

test("nothing is written for markers, other paths, a side that moved or a signature that fails", async () => {
  const { repo, head } = conflictRepo(["false"]);
  const { shown, resolve, load } = await editing(repo);
  const good = resolutionOf(shown);
  const refused = async (body, status, code) => {
    expect(await resolve(body)).toMatchObject({ status, error: { code } });
    expect([repo.tip("feature"), (await repo.ambit("cards")).cards]).toEqual([head, []]);
  };
  for (const left of ["$&", "$1=======\n$2", "$1$2>>>>>>> main\n"])
    await refused(resolutionOf(shown, left), 422, "unresolved");
  await refused({ ...good, files: [] }, 422, "unresolved");
  for (const path of ["other.txt", "../list.txt", ".git/config", "./list.txt", "list.txt"])
    await refused({ ...good, files: [...good.files, { path, content: "" }] }, 422, "not-conflicted");
  await refused({ ...good, regenerate: ["package-lock.json"] }, 422, "not-conflicted");
  await refused({ ...good, files: [{ path: "list.txt", content: "\ud800" }] }, 400, "usage");

  repo.sh("git config commit.gpgSign true && git config gpg.program false && git config user.signingKey ABCD");
  expect((await load()).merging.committer.signing).toEqual({ format: "openpgp", key: "ABCD" });
  await refused(good, 409, "signing-failed");
  repo.git("config", "commit.gpgSign", "false");

  repo.commit({ "other.txt": "later\n" });
  await refused(good, 409, "base_moved");
  expect((await load()).merging.files[0].content).toBe(shown.merging.files[0].content);
  await refused({ ...resolutionOf(await load()), head: repo.tip("feature^") }, 409, "head_moved");
});

test("a head that moves while the merge is being signed is left alone", async () => {
  const { repo } = conflictRepo(["false"]);
  const signer = `#!/bin/sh\ncat > /dev/null\ngit branch -f feature feature^\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\necho signed\n`;
  repo.write({ signer }, repo.cues);
  repo.sh(`git config commit.gpgSign true && git config gpg.program "$CUES/signer"`);
  const rewound = repo.tip("feature^");
  const { shown, resolve } = await editing(repo);
  expect(await resolve(resolutionOf(shown))).toMatchObject({ status: 409, error: { code: "head_moved" } });
  expect(repo.tip("feature")).toBe(rewound);
});

test("line endings, a BOM, the last newline and modes survive", async () => {
  const each = (make: (word: string) => string) => ["base", "ours", "theirs"].map(make);
  const repo = diverged(
    {
      "crlf.txt": each((word) => `a\r\n${word}\r\nz\r\n`),
      "mixed.txt": each((word) => `a\r\n\n\r\n${word}\nlone\rcr\r\r\nz\r\n`),
      "bom-in-block.txt": each((word) => `\uFEFF${word}\nz\n`),
      "bom.txt": each((word) => `\uFEFFa\n${word}\n`),
      "bare-block.txt": each((word) => `a\r\n${word}`),
      "bare.txt": each((word) => `${word}\nz`),
      "run.sh": each((word) => `#!/bin/sh\n${word}\n`),
      "sized.txt": each((word) => `${word}\n`),
      ".gitattributes": each(() => "sized.txt conflict-marker-size=12\n"),
    },
    "topic/é#1",
  );
  const { shown, resolve } = await editing(repo, {}, `/v1/branches/${encodeURIComponent("topic/é#1")}`);
  for (const { path, content } of shown.merging.files.filter(({ path }) => path !== "mixed.txt"))
    expect(content, path).toMatch(/^[^\r\uFEFF]*$/);
  expect((await resolve(resolutionOf(shown))).outcome).toBe("resolved");
  repo.git("switch", "-q", "topic/é#1");
  expect(Object.fromEntries(shown.merging.files.map(({ path }) => [path, repo.read(path)]))).toEqual({
    "crlf.txt": "a\r\nours\r\ntheirs\r\nz\r\n",
    "mixed.txt": "a\r\n\n\r\nours\ntheirs\nlone\rcr\r\r\nz\r\n",
    "bom-in-block.txt": "\uFEFFours\ntheirs\nz\n",
    "bom.txt": "\uFEFFa\nours\ntheirs\n",
    "bare-block.txt": "a\r\nours\r\ntheirs",
    "bare.txt": "ours\ntheirs\nz",
    "run.sh": "#!/bin/sh\nours\ntheirs\n",
    "sized.txt": "ours\ntheirs\n",
  });
  expect(repo.git("ls-files", "-s", "run.sh")).toMatch(/^100755/);
});

test("a lockfile is the base's copy, and its tool runs only when that is asked for", async () => {
  const files = { "Cargo.lock": ["base\n", "ours\n", "theirs\n"], "Cargo.toml": ["a\n", "a\nb\n", "a\n"] };
  for (const regenerate of [[], ["Cargo.lock"]]) {
    const repo = diverged(files);
    const cargo = '#!/bin/sh\ntouch "$CUES/ran"\n[ -e "$CUES/works" ] && echo regenerated >> Cargo.lock\n';
    repo.write({ "bin/cargo": cargo }, repo.sandbox);
    const { shown, resolve } = await editing(repo);
    expect(shown.merging).toMatchObject({
      files: [],
      lockfiles: [{ path: "Cargo.lock", command: "cargo update --workspace" }],
    });
    const plain = resolutionOf(shown);
    expect((await resolve({ ...plain, files: [{ path: "Cargo.lock", content: "" }] })).error.code).toBe(
      "not-conflicted",
    );
    if (regenerate.length > 0) expect((await resolve({ ...plain, regenerate })).error.code).toBe("not-regenerated");
    repo.cue("works");
    await resolve({ ...plain, regenerate });
    expect([repo.hasCue("ran"), repo.git("show", "feature:Cargo.lock")]).toEqual(
      regenerate.length > 0 ? [true, "theirs\nregenerated"] : [false, "theirs"],
    );
  }
});

test("a conflict that is not text is settled by taking a side, and by nothing else", async () => {
  const each = (make) => ["0", "1", "2"].map(make);
  const repo = diverged({
    "image.png": each((n) => `\0${n}`),
    "latin.txt": each((n) => Buffer.from(`é${n}\n`, "latin1")),
    "large.txt": each((n) => `${n}\n${"x".repeat(2 ** 21)}\n`),
    "gone.txt": each((n) => `${n}\n`),
    "fine.txt": each((n) => `${n}\n`),
  });
  rmSync(join(repo.root, "gone.txt"));
  repo.commit({});
  const { shown, resolve } = await editing(repo);
  const picks = { "gone.txt": "incoming", "image.png": "current", "large.txt": "incoming", "latin.txt": "current" };
  expect(shown.merging.wholeFiles.map(({ path }) => path)).toEqual(Object.keys(picks));
  const sides = Object.entries(picks).map(([path, side]) => ({ path, side }));
  const send = (sides) => resolve({ ...resolutionOf(shown), sides });
  expect((await send(sides.slice(1))).error.code).toBe("unresolved");
  expect((await send([...sides, { path: "fine.txt", side: "current" }])).error.code).toBe("not-conflicted");
  expect((await send(sides)).outcome).toBe("resolved");
  const differences = (parent) => repo.git("diff", "--name-only", parent, "feature").split("\n");
  expect(differences("feature^1")).toEqual(["fine.txt", "gone.txt", "large.txt"]);
  expect(differences("feature^2")).toEqual(["fine.txt", "image.png", "latin.txt"]);
});

test.each([
  ["has just met its conflict", "land"],
  ["the resolver gave up on", "resolve"],
])("the commands that are printed for a task that %s land it", async (_, command) => {
  const { repo } = conflictRepo(["echo 'AMBIT-QUESTION: Which fruit?'"]);
  const { id } = await repo.claim("Add pears", ["-w", "list.txt"], { "list.txt": "start\npears\nend\n" });
  repo.commit({ "list.txt": sides.current });
  await repo.ambit(command, id);
  const { shown } = await editing(repo, {}, `/v1/tasks/${id}`);
  const script = shown.commands.join("\n").replace(/^# .*/m, "echo both > list.txt; git add list.txt");
  repo.sh(`set -e; ambit() { "${process.execPath}" "${cli}" "$@"; }\n${script}`);
  expect(repo.read("list.txt")).toBe("both\n");
});

test("what cannot be edited is named, with the commands to use instead", async () => {
  const repo = diverged({ "fine.txt": ["0\n", "1\n", "2\n"] });
  repo.sh("git switch -q feature; echo file > docs; git add docs; git commit -qm File; git switch -q main");
  repo.commit({ "docs/a.txt": "" });
  repo.sh("git branch lone $(git commit-tree -m Lone main^{tree})");
  const { shown, resolve, get } = await editing(repo);
  expect(shown).toMatchObject({
    state: "unsupported",
    commands: expect.arrayContaining(["git switch feature", "git merge main"]),
  });
  expect(shown.obstacles.map(({ path }) => path)).toEqual(["docs"]);
  const body = { head: repo.tip("feature"), base: repo.tip(), files: [{ path: "fine.txt", content: "" }] };
  expect(await resolve(body)).toMatchObject({ status: 422, error: { code: "unsupported" } });
  expect(await get("/v1/branches/lone/conflicts")).toMatchObject({
    obstacles: [{ why: expect.stringContaining("no commit in common") }],
    commands: expect.arrayContaining(["git merge --allow-unrelated-histories main"]),
  });
});

test("more files than the limit are refused", async () => {
  const repo = diverged(Object.fromEntries(Array.from({ length: 201 }, (_, n) => [`${n}.bin`, ["\0a", "\0b", "\0c"]])));
  expect((await editing(repo)).shown.obstacles).toEqual([
    { why: "201 files conflict, and the editor's limit is 200." },
  ]);
});

test("a task that the resolver gave up on is resolved by hand, and goes through the queue", async () => {
  const { repo } = conflictRepo(["echo 'AMBIT-QUESTION: Which fruit?'"], { checks: `test = 'touch "$CUES/checked"'` });
  const task = await repo.claim("Add pears", ["-w", "list.txt"], { "list.txt": "start\npears\nend\n" });
  repo.commit({ "list.txt": sides.current });
  const { card } = await repo.ambit("resolve", task.id);
  expect([card.state, (await repo.task(task.id)).phase]).toEqual(["blocked", "held"]);
  rmSync(join(repo.cues, "checked"));

  const { shown, resolve } = await editing(repo, {}, `/v1/tasks/${task.id}`);
  expect(shown).toMatchObject({ card: { id: card.id }, merging: { files: [{ intents: { current: ["Add pears"] } }] } });
  await resolve(resolutionOf(shown));
  await until(async () => (await repo.task(task.id)).phase === "landed");
  expect(repo.read("list.txt")).toBe("start\npears\napples are red\nend\n");
  expect([existsSync(join(repo.cues, "checked")), (await repo.ambit("cards")).cards]).toEqual([true, []]);
});

test.each([
  ["waits for its review, if nobody has asked to land it", "proposed"],
  ["lands, if a person has asked for that", "landed"],
])("a stacked task with --land review that is resolved by hand %s", async (_, phase) => {
  const { repo } = conflictRepo(["echo 'AMBIT-QUESTION: Which fruit?'"]);
  const flags = ["-w", "list.txt", "--land", "review"];
  const parent = await repo.claim("Add figs", flags, { "list.txt": "figs\n" });
  await repo.ambit("propose", parent.id);
  const work = { "list.txt": "figs\npears\n", unread: "" };
  const { id } = await repo.claim("Add pears", [...flags, "-w", "unread", "--stack"], work);
  await repo.ambit("propose", id);
  if (phase === "landed") await repo.ambit("land", id);
  repo.write({ "list.txt": "figs\nplums\n" }, parent.workspace);
  await repo.ambit("propose", parent.id);
  expect((await repo.ambit("land", parent.id)).outcome).toBe("landed");
  await until(async () => (await repo.task(id)).phase === "reconciling");
  const { shown, resolve } = await editing(repo, {}, `/v1/tasks/${id}`);
  await resolve(resolutionOf(shown));
  await until(async () => (await repo.task(id)).phase !== "landing");
  expect([(await repo.task(id)).phase, existsSync(join(repo.root, "unread"))]).toEqual([phase, phase === "landed"]);
});

test("a card that the resolver is working is not taken from it", async () => {
  const { repo, head, start } = conflictRepo(['touch "$CUES/begun"; await-cue never']);
  start();
  await repo.awaitCue("begun");
  const { shown, resolve } = await editing(repo);
  expect(await resolve(resolutionOf(shown))).toMatchObject({ status: 409, error: { code: "card-busy" } });
  expect(repo.tip("feature")).toBe(head);
});

test("a slow resolution is under way only once it is in the queue, and lands signed", async () => {
  const check = `test = '[ ! -e "$CUES/hold" ] || await-cue pass'`;
  const repo = scratchRepo({ "list.txt": sides.base, "ambit.toml": `[checks]\n${check}\n` });
  const hold = `case "$IS_SERVER $*" in yes*merge-tree*) [ ! -e "$CUES/hold" ] || { touch "$CUES/held"; await-cue go; } ;; esac`;
  repo.write({ "bin/git": `#!/bin/sh\n${hold}\nexec '${repo.sh("command -v git")}' "$@"\n` }, repo.sandbox);
  const script = `if [ -e "$CUES/hold" ]; then touch "$CUES/again"; await-cue end; exit; fi
    printf 'start\\npears\\nend\\n' > list.txt`;
  const { task } = await repo.run("Add pears", ["-w", "list.txt", "--land", "review"], script).done;
  repo.commit({ "list.txt": sides.current });
  expect((await repo.ambit("land", task.id)).outcome).toBe("conflict");
  const { shown, resolve, load } = await editing(repo, { IS_SERVER: "yes" }, `/v1/tasks/${task.id}`);

  repo.cue("hold");
  const refused = resolve(resolutionOf(shown));
  await repo.awaitCue("held");
  const agent = repo.start(["resume", task.id]);
  await repo.awaitCue("again");
  // Longer than the server waits before it looks at where the task stands.
  await Promise.race([refused, sleep(3000)]);
  repo.cue("go");
  expect(await refused).toMatchObject({ status: 409 });
  repo.cue("end");
  await agent.done;

  signWithSsh(repo);
  expect(await resolve(resolutionOf(await load()))).toMatchObject({ status: 202, task: { phase: "landing" } });
  repo.cue("pass");
  await until(async () => (await repo.task(task.id)).phase === "landed");
  expect(repo.git("log", "-1", "--format=%G?")).toBe("G");
});
