import { expect, test } from "vitest";
import { change, filesOn, gatedRepo, land, landChange, lines, scripted } from "../../support/queue.js";
import { scratchRepo } from "../../support/repo.js";

test("a text conflict is laid out with both intents, and lands only after a check of that very tree", async () => {
  const repo = gatedRepo({ f: "base\n" });
  const task = await change(repo, { f: "current\n", other: "kept\n" }, "Say current");
  const { commit } = await landChange(repo, { f: "incoming\n" }, "Say incoming");
  const { code, reconciliation } = await land(repo, task);
  const { workspace, prompt, proposed } = reconciliation;
  expect([code, reconciliation]).toMatchObject([20, { accepted: commit, conflicts: [{ path: "f", kind: "text" }] }]);
  expect(workspace).not.toBe(task.workspace);
  expect(repo.read("f", workspace)).toMatch(
    /^<{7} .*current\ncurrent\n\|{7} .*\nbase\n={7}\nincoming\n>{7} .*incoming\n$/,
  );
  expect(prompt).toMatch(/Say current[\s\S]*Say incoming/);
  expect(repo.git("show", `${proposed}:f`)).toBe("current");
  expect([repo.tip(), repo.git("status", "--porcelain")]).toEqual([commit, ""]);

  const refusal = (text) => ({ code: 20, message: expect.stringContaining(text) });
  expect(await repo.ambit("check", task.id)).toMatchObject(refusal("f still has conflict markers"));
  repo.write({ f: "both\n", bad: "" }, workspace);
  expect(await repo.ambit("check", task.id)).toMatchObject({ code: 22 });
  expect(await repo.ambit("check", task.id, "--", "true")).toMatchObject({ code: 0 });
  expect(await repo.ambit("propose", task.id)).toMatchObject(refusal("until `ambit check` has passed"));
  repo.sh("rm bad", workspace);
  expect(await repo.ambit("check", task.id)).toMatchObject({ code: 0 });
  repo.write({ bad: "" }, workspace);
  expect(await land(repo, task)).toMatchObject({ code: 22, task: { phase: "reconciling" } });
  repo.sh("rm bad", workspace);
  expect(await land(repo, task)).toMatchObject({ code: 0, checks: [{ reused: true }] });
  expect([repo.read("f"), repo.read("other"), repo.tip("main^")]).toEqual(["both\n", "kept\n", commit]);

  // The reconciliation has become its workspace, and is no longer a merge under way.
  repo.write({ f: "both, and more\n" }, workspace);
  expect([(await land(repo, task)).code, repo.read("f")]).toEqual([0, "both, and more\n"]);
});

const gitlink = (digit) => `git update-index --add --cacheinfo 160000,${digit.repeat(40)},sub`;

test.each([
  ["add/add", "n", "echo a > n", "echo b > n", "echo ab > n", "cat n", "ab"],
  ["modify/delete", "f", "echo more >> f", "rm f", "git add f", "tail -1 f", "more"],
  ["modify/delete", "f", "rm f", "echo more >> f", "rm f", "ls f || echo gone", "gone"],
  ["rename", "f", "mv f g", "mv f h", "rm h", "ls [fgh]", "g"],
  ["rename", "g", "mv f g", "rm f", "git add g", "ls [fgh]", "g"],
  ["binary", "bin", "printf 'a\\0' > bin", "printf 'b\\0' > bin", "git add bin", "head -c1 bin", "a"],
  ["symlink", "link", "ln -sf a link", "ln -sf b link", "ln -sf c link", "readlink link", "c"],
  ["symlink", "n", "ln -s a n", "echo b > n", "rm n~*", "ls -d n*; readlink n", "n\na"],
  ["mode", "n", "echo a > n; chmod +x n", "echo a > n", "git add n", "test -x n && echo runs", "runs"],
  ["directory", "n", "echo a > n", "mkdir n; echo b > n/b", "mv n~* n/a", "cat n/a n/b", "a\nb"],
  ["directory", "e/new", "echo a > d/new", "mv d e", "git add e/new", "ls e", "new\none\ntwo"],
  ["directory", "d", "echo a > d/new", "mkdir x y; mv d/one x; mv d/two y", "mv d/new x", "ls x", "new\none"],
  ["submodule", "sub", gitlink("2"), gitlink("3"), gitlink("4"), "git rev-parse :sub", "4".repeat(40)],
])(
  "a %s conflict at %s (%s, against %s) needs an answer",
  async (kind, path, current, incoming, answer, look, seen) => {
    const repo = scratchRepo({ f: lines(), bin: "\0", "d/one": "one\n", "d/two": "two\n" });
    repo.sh(`ln -s base link; mkdir sub; git add link; ${gitlink("1")}; git commit -qm More`);
    const task = await scripted(repo, current);
    repo.sh(incoming);
    const tip = repo.commit({});
    const { code, reconciliation } = await land(repo, task);
    expect([code, reconciliation?.conflicts]).toEqual([20, [{ path, kind }]]);
    expect(await repo.ambit("check", task.id)).toMatchObject({ code: 20 });
    repo.sh(answer, reconciliation.workspace);
    expect(await repo.ambit("check", task.id)).toMatchObject({ code: 0, checked: false });
    expect(await land(repo, task)).toMatchObject({ code: 0, outcome: "landed" });
    expect([repo.sh(look), repo.tip("main^"), repo.git("status", "--porcelain")]).toEqual([seen, tip, ""]);
    expect(filesOn(repo).join()).not.toContain("~");
  },
);

async function conflicted(files = { f: "current\n" }) {
  const repo = gatedRepo({ f: "base\n" });
  const task = await change(repo, files);
  repo.commit({ f: "incoming\n" });
  return { repo, task, ...(await land(repo, task)).reconciliation };
}

test("unstaging a conflict without markers does not decide it", async () => {
  const { repo, task, workspace } = await conflicted({ f: "\0" });
  repo.sh("git reset -q", workspace);
  expect(await repo.ambit("check", task.id)).toMatchObject({
    code: 20,
    message: expect.stringContaining("no decision"),
  });
});

test("a target that moves again brings a fresh conflict, and the first answer is kept in it", async () => {
  const { repo, task, workspace } = await conflicted();
  repo.write({ f: "answer\n" }, workspace);
  await repo.ambit("check", task.id);
  const accepted = repo.commit({ f: "later\n" });
  const { code, reconciliation } = await land(repo, task);
  expect([code, reconciliation.accepted]).toEqual([20, accepted]);
  expect(repo.read("f", reconciliation.workspace)).toMatch(/answer\n.*\nincoming\n.*\nlater\n/);
});

test("a reconciliation is held to the task's scope", async () => {
  const { repo, task, workspace } = await conflicted();
  repo.write({ f: "answer\n", stray: "" }, workspace);
  await repo.ambit("check", task.id);
  expect(await land(repo, task)).toMatchObject({ code: 11, undeclared: ["stray"] });
});

test("a conflict that is answered with git in the first workspace lands from there", async () => {
  const { repo, task } = await conflicted();
  repo.sh("git commit -qam Mine; git merge main || echo answer > f; git commit -qam Merged", task.workspace);
  expect(await land(repo, task)).toMatchObject({ code: 0 });
  expect(repo.read("f")).toBe("answer\n");
});

test("a reconciliation whose folder is deleted is laid out again", async () => {
  const { repo, task, workspace } = await conflicted();
  repo.sh(`rm -rf ${workspace}`);
  const { code, reconciliation } = await land(repo, task);
  expect(code).toBe(20);
  expect(repo.read("f", reconciliation.workspace)).toContain("<<<<<<<");
});

test.each([
  ["keeps its move of a submodule", "true", ["f"]],
  ["must decide where a submodule stands", "git -C lib checkout -q theirs", ["f", "lib"]],
])("a reconciliation %s", async (_, incoming, paths) => {
  const repo = scratchRepo({ f: "base\n" });
  repo.sh(`git init -q ../lib; git -C ../lib commit -q --allow-empty -m Base
    for side in ours theirs; do git -C ../lib tag $side $(git -C ../lib commit-tree -p HEAD -m $side HEAD:); done
    git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm Lib`);
  const task = await scripted(repo, "echo current > f; git -C lib checkout -q ours");
  repo.sh(`echo incoming > f; ${incoming}; git commit -qam Incoming`);
  const { workspace, conflicts } = (await land(repo, task)).reconciliation;
  expect(conflicts.map(({ path }) => path)).toEqual(paths);
  repo.write({ f: "both\n" }, workspace);
  expect(await repo.ambit("check", task.id)).toMatchObject({ code: paths.includes("lib") ? 20 : 0 });
  repo.sh("git add lib", workspace);
  await repo.ambit("check", task.id);
  expect(await land(repo, task)).toMatchObject({ code: 0 });
  expect(repo.tip("main:lib")).toBe(repo.sh("git -C lib rev-parse ours"));
});
