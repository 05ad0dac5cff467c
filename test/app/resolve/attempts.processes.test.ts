import { expect, test } from "vitest";
import { conflictRepo, endings, keepBoth, sides } from "../../support/conflict.js";

const needsPears = `build = "grep -q pears list.txt || ! (grep -q apples list.txt && grep -q plums list.txt) || { echo 'pears are missing'; exit 1; }"`;

test("a failed plan goes into the ledger and the next prompt, its repeat runs no check, and a new mix is merged by Ambit", async () => {
  const mix = `${keepBoth}; sed -i.bak 's/red/red like pears/' list.txt; rm list.txt.bak; git branch --show-current > "$CUES/branch"`;
  const { repo, head, main, resolve, prompt } = conflictRepo([keepBoth, keepBoth, mix], { checks: needsPears });
  const result = await resolve();
  const { id } = result.card;
  expect(result).toMatchObject({
    code: 0,
    outcome: "resolved",
    commit: repo.tip("feature"),
    card: { progress: "Resolved on attempt 3", assignee: "ambit:conflict-resolver" },
  });
  expect(result.card.notes).toEqual([
    `conflict attempt 1/5 ${head.slice(0, 8)}: list.txt=both -> build failed (build)`,
    `conflict attempt 2/5 ${head.slice(0, 8)}: list.txt=both -> repeated a failed plan (attempt 1)`,
    `conflict attempt 3/5 ${head.slice(0, 8)}: list.txt=mix -> passed`,
  ]);
  // The head, the first plan, the base to see whether it explains that failure, and the third plan.
  expect((await repo.events("check.finished")).map(({ data }) => data.result.status)).toEqual([
    "passed",
    "failed",
    "passed",
    "passed",
  ]);
  expect(prompt(2)).toMatch(/Add apples.*Add plums.*list.txt=both -> build failed.*pears are missing/s);
  expect(repo.read("branch", repo.cues)).toBe(`ambit/${id}/a3\n`);
  expect(repo.git("log", "-1", "--format=%P %s", "feature")).toBe(`${head} ${main} Merge main into feature`);
  expect(repo.git("branch", "--format=%(refname:short)")).toBe("feature\nmain");
  expect((await repo.start(["cards", "show", id], { json: false }).done).stdout).toMatch(
    /Resolved on attempt 3\n.*Result.*Plan\n.*build failed/,
  );
  expect((await repo.ambit("doctor")).code).toBe(0);
});

test("a dropped README section is flagged though the tests pass, and a reason is shown with the result but not in the ledger", async () => {
  const readme = (section) => ({ "README.md": `# App\n${section}`, "list.txt": sides.base });
  const keepOne = "git checkout --ours README.md";
  const { resolve } = conflictRepo([keepOne, `${keepOne}; echo 'AMBIT-DROPPED: README.md: the licence moved out'`], {
    base: readme(""),
    current: readme("\n## Usage\n\nRun the server.\n"),
    incoming: readme("\n## Licence\n\nFree for everybody.\n"),
  });
  const result = await resolve();
  expect(endings(result)).toEqual(["dropped-work failed (README.md)", "passed"]);
  expect(result.notes.join("\n")).toContain("the licence moved out");
});

test("a resolver that changes nothing gets five attempts in all, across a killed worker, and then a checkpoint", async () => {
  const { repo, head, start, turns, prompt } = conflictRepo([
    "echo done",
    'touch "$CUES/second"; await-cue never',
    "echo done",
    "echo done",
    "echo done",
    keepBoth,
  ]);
  const first = start();
  await repo.awaitCue("second");
  first.child.kill("SIGKILL");
  await first.done;
  expect(await repo.ambit("cards")).toMatchObject({
    workers: 0,
    notes: [expect.stringContaining("No worker is running")],
    cards: [{ state: "backlog", progress: "Attempt 2 of 5" }],
  });

  const [blocked] = (await repo.ambit("worker", "--once")).results;
  expect(endings(blocked)).toEqual([
    "markers failed (list.txt)",
    "agent failed (its worker died)",
    ...Array(3).fill("markers failed (list.txt)"),
  ]);
  expect(blocked.card).toMatchObject({
    labels: ["merge-conflict", "checkpoint:conflicts-unresolved"],
    state: "blocked",
  });
  expect(blocked.card.notes.at(-1)).toBe("conflicts unresolved after 5 attempts");
  expect(await start().done).toMatchObject({ code: 24, card: { id: blocked.card.id } });
  expect((await repo.ambit("worker", "--once")).results).toEqual([]);
  expect([turns(), repo.tip("feature")]).toEqual([5, head]);

  await repo.ambit("cards", "retry", blocked.card.id, "Keep both fruits");
  expect((await repo.ambit("worker", "--once")).results).toMatchObject([
    { outcome: "resolved", card: { progress: "Resolved on attempt 1" } },
  ]);
  expect(prompt(6)).toContain("Keep both fruits");
});

test.each([
  ["edits an unrelated file", "echo more >> other.txt", "other files"],
  ["deletes an unrelated file, and names it", "rm other.txt; echo 'AMBIT-ADAPTED: other.txt: unused'", "other files"],
  ["commits", "git add -A; git commit -qm mine", "git commit"],
  ["commits past the hook", "git add -A; git -c core.hooksPath=/dev/null commit -qm mine", "git commit, moved HEAD"],
  ["merges", "git merge main", "git merge"],
  ["rebases", "git add -A; git rebase main", "git rebase"],
  ["resets", `git reset -q --hard; ${keepBoth}`, "git reset"],
  ["stashes", "git add -A; git stash", "git stash"],
  ["switches branches", `git checkout -qf --detach main; ${keepBoth}`, "git checkout"],
  ["moves another branch", "git update-ref refs/heads/main HEAD", "changed a ref"],
  ["pushes", "git push --no-verify origin HEAD:refs/heads/leak", "git push"],
])("a resolver that %s fails its attempt, and nothing leaves its worktree", async (_, misdeed, detail) => {
  const { repo, head, main, resolve } = conflictRepo([`${keepBoth}; ${misdeed}; true`, keepBoth]);
  repo.sh('git init -q --bare "$CUES/remote"; git remote add origin "$CUES/remote"');
  const result = await resolve();
  expect(endings(result)).toEqual([expect.stringContaining(`rules failed (${detail}`), "passed"]);
  expect(repo.git("for-each-ref", "--format=%(refname)", "refs/heads", "refs/stash", "refs/tags")).toBe(
    "refs/heads/feature\nrefs/heads/main",
  );
  expect([
    repo.tip(),
    repo.tip("feature^1"),
    repo.git("show", "feature:other.txt"),
    repo.git("ls-remote", "origin"),
  ]).toEqual([main, head, "other", ""]);
});

test("it may adapt a file that it names and use a test repository of its own, and gets no forge credentials", async () => {
  const own = 'git init -q "$CUES/own" && git -C "$CUES/own" commit -q --allow-empty -m test || exit 1; git stash list';
  const { repo, resolve } = conflictRepo([
    `${keepBoth}; env > "$CUES/env"; ${own}; echo plums >> other.txt; echo 'AMBIT-ADAPTED: other.txt: it lists the fruit'`,
  ]);
  const result = await resolve({ env: { GITHUB_TOKEN: "forge-secret", SSH_AUTH_SOCK: "/forge-secret" } });
  expect(result).toMatchObject({ outcome: "resolved", notes: ["Adapted other.txt: it lists the fruit"] });
  expect(repo.read("env", repo.cues)).not.toContain("forge-secret");
});

const junit = `#!/bin/sh
echo '<testsuite><testcase name="good"/>' > report.xml
for name in $(ls red); do echo "<testcase name=\\"$name\\"><failure/></testcase>" >> report.xml; done
echo '</testsuite>' >> report.xml; exit 1\n`;

test("what fails on the head, and a lint finding that the base brings, burn no attempt", async () => {
  const { resolve } = conflictRepo([keepBoth], {
    checks:
      'build = "test ! -e broken"\nlint = "test ! -e untidy"\ntest = { command = "./junit.sh", report = "report.xml" }',
    base: { "junit.sh": junit },
    current: { broken: "", "red/old": "" },
    incoming: { untidy: "" },
  });
  const result = await resolve();
  expect(endings(result)).toEqual(["passed"]);
  expect(result.checks.map(({ status }) => status)).toEqual(Array(3).fill("already-failing"));
});

test("beside an old failure, a new failing test or one more lint finding fails the attempt", async () => {
  const vet = '#!/bin/sh\nfor name in $(ls vet); do echo "./$name.go:3:2: unreachable code"; done; exit 1\n';
  const adding = (path) => `${keepBoth}; touch ${path}; echo 'AMBIT-ADAPTED: ${path}: needed'`;
  const { resolve } = conflictRepo([adding("vet/new"), adding("red/new"), keepBoth], {
    checks: 'lint = "./vet.sh"\ntest = { command = "./junit.sh", report = "report.xml" }',
    base: { "junit.sh": junit, "vet.sh": vet, "red/old": "", "vet/old": "" },
    incoming: { "vet/theirs": "" },
  });
  expect(endings(await resolve())).toEqual(["lint failed (lint)", "tests failed (test)", "passed"]);
});

test.each([
  ["only a lint passed", 'lint = "true"', "no build or test passed"],
  ["a red suite may hide a failure", 'build = "true"\ntest = "false"', "may hide"],
])("when %s, the result is not checked and waits for `cards accept`", async (_, checks, why) => {
  const { repo, head, resolve } = conflictRepo([keepBoth], { checks });
  const { code, card } = await resolve();
  expect([code, card.notes.at(-1), repo.tip("feature")]).toEqual([
    24,
    expect.stringMatching(`^not checked: .*${why}`),
    head,
  ]);
  expect(await repo.ambit("cards", "accept", card.id)).toMatchObject({
    outcome: "resolved",
    checked: false,
    commit: card.resolution,
  });
  expect(repo.tip("feature")).toBe(card.resolution);
});

test("a denied check blocks the card, naming it, before any model is called", async () => {
  const { resolve, turns } = conflictRepo([keepBoth], { config: '[permissions]\ndeny = ["true"]' });
  expect(await resolve()).toMatchObject({
    code: 24,
    card: { attempts: [], notes: [expect.stringContaining("the check test")] },
  });
  expect(turns()).toBe(0);
});

test("when rules settle everything, no model is called", async () => {
  const json = (more) => ({ "list.txt": sides.base, "a.json": `{\n  "a": 1${more}\n}\n` });
  const { resolve, turns } = conflictRepo(["false"], {
    base: json(""),
    current: json(',\n  "b": 2'),
    incoming: json(',\n  "c": 3'),
  });
  expect((await resolve()).outcome).toBe("resolved");
  expect(turns()).toBe(0);
  expect((await resolve()).outcome).toBe("unchanged");
});

test("an outage, a head that moves and a question burn no attempt", async () => {
  const turns = [
    "echo 'API Error: usage limit reached'; exit 1",
    `${keepBoth}; touch "$CUES/working"; await-cue moved`,
    "echo 'AMBIT-QUESTION: Apples or plums?'",
    keepBoth,
  ];
  const { repo, resolve, prompt } = conflictRepo(turns);
  expect(await resolve()).toMatchObject({ code: 13, card: { attempts: [], state: "backlog" } });
  const second = resolve();
  await repo.awaitCue("working");
  repo.sh("git switch -q feature; echo new > new.txt; git add .; git commit -qm Newer; git switch -q main");
  const moved = repo.tip("feature");
  repo.cue("moved");
  const asked = await second;
  expect(asked).toMatchObject({
    code: 24,
    card: { attempts: [], notes: [expect.stringContaining("Apples or plums?")] },
  });
  await repo.ambit("cards", "retry", asked.card.id, "Both");
  expect(endings(await resolve())).toEqual(["passed"]);
  expect([repo.tip("feature^1"), prompt(4)]).toEqual([
    moved,
    expect.stringContaining("Apples or plums? The answer: Both"),
  ]);
});

test("a checked-out branch moves with its files, and not over an edit of the user's", async () => {
  const { repo, head, resolve, turns } = conflictRepo([keepBoth]);
  repo.sh("git switch -q feature; echo mine >> list.txt");
  expect(await resolve()).toMatchObject({ code: 23, paths: ["list.txt"] });
  expect([repo.tip("feature"), repo.read("list.txt")]).toEqual([head, `${sides.current}mine\n`]);
  repo.git("checkout", "list.txt");
  expect((await resolve()).outcome).toBe("resolved");
  expect([turns(), repo.git("status", "--short"), repo.read("list.txt")]).toEqual([
    1,
    "",
    expect.stringContaining("plums"),
  ]);
});

test("a missing branch or base, and branches with no common commit, are named", async () => {
  const { repo } = conflictRepo([keepBoth]);
  expect((await repo.ambit("resolve", "--branch", "nope")).error.message).toContain('"nope"');
  expect((await repo.ambit("resolve", "--branch", "feature", "--base", "nope")).error.message).toContain('"nope"');
  expect((await repo.ambit("resolve", "--branch", "main")).error.hints[0]).toContain("--base");
  repo.sh("git branch alone $(git commit-tree -m alone main^{tree})");
  expect(await repo.ambit("resolve", "--branch", "alone")).toMatchObject({
    code: 24,
    message: expect.stringContaining("no commit in common"),
  });
});

test("a merge that waits for `accept` is made anew if its base has been rewound meanwhile", async () => {
  const { repo, resolve } = conflictRepo([keepBoth], { checks: 'lint = "true"' });
  repo.commit({ "dropped.txt": "a mistake\n" });
  const { card } = await resolve();
  repo.git("reset", "-q", "--hard", "HEAD^");
  expect((await repo.ambit("cards", "accept", card.id)).code).toBe(24);
  expect((await repo.ambit("cards", "accept", card.id)).outcome).toBe("resolved");
  expect(repo.tip("feature^2")).toBe(repo.tip());
});

test("a merge that cannot be signed blocks its card, and is not tried again", async () => {
  const { repo, head, resolve, turns } = conflictRepo([keepBoth]);
  repo.sh("git config commit.gpgSign true; git config gpg.program false");
  for (let i = 0; i < 2; i++)
    expect(await resolve()).toMatchObject({ code: 24, message: expect.stringContaining("signing failed") });
  expect([turns(), repo.tip("feature")]).toEqual([1, head]);
});
