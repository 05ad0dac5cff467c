import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchRepo } from "../../support/repo.js";

const landed = (repo) => repo.git("diff", "--name-only", "main^", "main").split("\n");
const notesOf = (result) => (result.notes ?? []).join("\n");

test("files that git cannot convert back are no part of the work, even if the agent commits them", async () => {
  const repo = scratchRepo({ "a.txt": "a\n", "old.txt": "x\r\ny\r\n" });
  repo.sh("echo '*.txt text eol=lf' > .gitattributes; git add .gitattributes; git commit -qm Attributes");
  const result = await repo.run("Edit", ["-w", "**"], "touch old.txt; echo b >> a.txt; git commit -qam Edit").done;
  expect([result.outcome, landed(repo), notesOf(result)]).toEqual(["landed", ["a.txt"], ""]);
});

test("a failing filter is named, its file stays as it is, and an edit of the encoded text does not land", async () => {
  const repo = scratchRepo({ "a.txt": "a\n", ".gitattributes": "s.txt filter=enc\n" });
  repo.git("config", "filter.enc.clean", "base64");
  repo.git("config", "filter.enc.smudge", "test -d .git && base64 -d");
  repo.commit({ "s.txt": "hello\n" });
  const first = await repo.run("Edit", ["-w", "*.txt"], "touch s.txt; echo b >> a.txt").done;
  expect([landed(repo), notesOf(first)]).toEqual([["a.txt"], expect.stringContaining('filter "enc"')]);
  const second = await repo.run("Edit", ["-w", "*.txt"], "echo b >> s.txt").done;
  expect([second.stdout, repo.read("s.txt")]).toEqual([expect.stringContaining("failed to decode"), "hello\n"]);
});

test("what the set-up did to a tracked file stays out, also when the agent edits that file", async () => {
  const setup = "echo local >> conf; git update-index --skip-worktree conf";
  const repo = scratchRepo({ conf: "1\n2\n3\n4\n", a: "a\n", "ambit.toml": `setup = "${setup}"\n` });
  await repo.run("Edit a", ["-w", "a"], "echo b >> a").done;
  expect(landed(repo)).toEqual(["a"]);
  await repo.run("Edit conf", ["-w", "conf"], "sed -i.bak s/1/one/ conf; rm conf.bak").done;
  expect(repo.read("conf")).toBe("one\n2\n3\n4\n");
});

test("a file that the set-up makes too is saved and named, and lands once it is added", async () => {
  const repo = scratchRepo({ "ambit.toml": 'setup = "echo default | tee conf other"\n' });
  const task = await repo.claim("Configure", ["-w", "**"], { conf: "mine\n", b: "b\n" });
  const left = await repo.ambit("propose", task.id);
  expect(repo.sh(/git show \S+/.exec(notesOf(left))?.[0] ?? "false")).toBe("mine");
  repo.sh("git add -A", task.workspace);
  await repo.ambit("land", task.id);
  expect([landed(repo), repo.read("conf")]).toEqual([["b", "conf"], "mine\n"]);
});

test("an ignored file that the task claims is announced, saved and named, and a build's output is not", async () => {
  const repo = scratchRepo({ ".gitignore": "build/\n", "src/a": "a\n" });
  const script = "mkdir -p src/build build; echo code > src/build/plan.js; echo out > build/out.js";
  const named = await repo.run("Plan", ["-w", "src/build/plan.js", "-w", "src/a"], `${script}; echo b >> src/a`).done;
  expect(notesOf(named)).toContain("Git ignores src/build/plan.js");
  const onlyWork = await repo.run("Plan", ["-w", "src"], script).done;
  expect(notesOf(await repo.run("Build", ["-w", "**"], `${script}; echo c >> src/a`).done)).toBe("");
  await repo.ambit("gc");
  for (const result of [named, onlyWork])
    expect(repo.sh(/git show \S+/.exec(notesOf(result))?.[0] ?? "false")).toBe("code");
});

test("links to the user's checkout or to the workspace's own path are left out, and relative links land", async () => {
  const repo = scratchRepo({ ".gitignore": "node_modules/\n", a: "a\n" });
  const script = `ln -s '${repo.root}/node_modules' node_modules; ln -s "$PWD/a" absolute; ln -s a relative; git add -A`;
  const result = await repo.run("Link", ["-w", "**"], script).done;
  expect([landed(repo), notesOf(result)]).toEqual([["relative"], expect.stringContaining("absolute, node_modules")]);
});

test.each([
  ["rebases", "git commit -qam Edit; git rebase -q main"],
  ["merges, and then commits everything", "git merge -q main; git commit -qam Edit"],
])("a submodule that the target has moved stays there when the agent %s", async (_, script) => {
  const repo = scratchRepo({ a: "a\n" });
  repo.sh(`git init -q ../../lib; for n in 1 2; do git -C ../../lib commit -q --allow-empty -m $n; done
    git -c protocol.file.allow=always submodule add -q "$PWD/../../lib" lib; git -C lib checkout -q HEAD~; git commit -qam Lib`);
  const task = await repo.claim("Edit", ["-w", "**"], { a: "b\n" });
  repo.sh("git -C lib checkout -q main; git commit -qam Bump");
  repo.sh(script, task.workspace);
  expect([(await repo.ambit("land", task.id)).outcome, landed(repo)]).toEqual(["landed", ["a"]]);
});

test("a start that fails leaves no worktree", async () => {
  const repo = scratchRepo({ ".gitattributes": "a filter=broken\n", a: "a\n" });
  repo.sh(
    "git config filter.broken.smudge false; git config filter.broken.clean cat; git config filter.broken.required true",
  );
  expect((await repo.run("Edit", ["-w", "a"], "true").done).code).not.toBe(0);
  expect(repo.git("worktree", "list").split("\n")).toHaveLength(1);
});

test("a workspace with no record of how it was handed over still lands", async () => {
  const repo = scratchRepo({ a: "a\n" });
  const task = await repo.claim("Edit", ["-w", "a"], { a: "b\n" });
  rmSync(join(repo.sh("git rev-parse --absolute-git-dir", task.workspace), "ambit-handover.json"));
  repo.sh("git commit -qam Edit", task.workspace);
  expect([(await repo.ambit("land", task.id)).outcome, repo.read("a")]).toEqual(["landed", "b\n"]);
});
