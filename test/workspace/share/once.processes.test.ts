import { readdirSync, readlinkSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { land, landChange, noted } from "../../support/queue.js";
import { scratchRepo, until } from "../../support/repo.js";

const installsLib = "mkdir -p node_modules; echo good > node_modules/lib";

/** Its set-up counts its runs, and then runs `script`. */
function installingRepo(
  script = installsLib,
  { check = "grep -qx good node_modules/lib", config = "", files = {} } = {},
) {
  return scratchRepo({
    "ambit.toml": `${config}\nsetup = { command = "sh -e install", inputs = [], share = true }\n[checks]\ntest = '${check}'\n`,
    install: `echo run >> "$CUES/installs"\n${script}\n`,
    ...files,
  });
}

const installs = (repo) => noted(repo, "installs").length;
const claim = (repo, name) => repo.claim(`Write ${name}`, ["-w", name], { [name]: "" });
const startClaim = (repo, name) => repo.start(["claim", `Write ${name}`, "-w", name], { json: false });
const saying = (command, text) => until(() => command.stderr.includes(text), text);
const shelfBeside = ({ workspace }) => join(dirname(workspace), "installs");

test("tasks that start together wait for one install, which also serves their check", async () => {
  const repo = installingRepo(`await-cue go; ${installsLib}`);
  const start = (name) => repo.run("Add", ["-w", name], `cp node_modules/lib ${name}`, { json: false });
  const first = start("a");
  await repo.awaitCue("installs");
  const others = ["b", "c"].map(start);
  for (const other of others) await saying(other, "Waiting for the same set-up");
  repo.cue("go");
  for (const { done } of [first, ...others]) expect(await done).toMatchObject({ code: 0 });
  expect([repo.read("b"), repo.read("c"), installs(repo)]).toEqual(["good\n", "good\n", 1]);
});

test("what an agent does to its dependencies reaches no check and no other task", async () => {
  const repo = installingRepo();
  const spoil =
    "grep -qx good node_modules/lib; test ! -e node_modules/new; echo bad | tee node_modules/lib node_modules/new";
  for (const name of ["a", "b"])
    expect(await repo.run("Add", ["-w", name], `${spoil} ${name}`).done).toMatchObject({ code: 0, checked: true });
  const file = join((await claim(repo, "c")).workspace, "node_modules/lib");
  expect([repo.read(file, "/"), statSync(file).nlink, installs(repo)]).toEqual(["good\n", 1, 1]);
});

test("dependencies are not restored through a link that an agent left in a folder's place", async () => {
  const repo = installingRepo("mkdir -p app/node_modules; touch app/node_modules/lib", { check: "true" });
  repo.write({ "node_modules/mine": "mine\n" }, repo.cues);
  await repo.run("Link", ["-w", "**"], 'rm -r app; ln -s "$CUES" app; touch a').done;
  expect(await repo.run("Add", ["-w", "b"], "cp app/node_modules/lib b").done).toMatchObject({ code: 0 });
  expect(repo.read("node_modules/mine", repo.cues)).toBe("mine\n");
});

test.each(["is killed", "fails"])("a waiting task installs if the first install %s", async (how) => {
  const half = 'mkdir node_modules; touch node_modules/half "$CUES/half"; await-cue fail; exit 1';
  const repo = installingRepo(`if [ ! -e "$CUES/half" ]; then ${half}; fi; ${installsLib}`);
  const first = startClaim(repo, "a");
  await repo.awaitCue("half");
  const second = startClaim(repo, "b");
  await saying(second, "Waiting for the same set-up");
  if (how === "fails") repo.cue("fail");
  else first.child.kill("SIGKILL");
  expect(await second.done).toMatchObject({ code: 0 });
  const { workspace } = await claim(repo, "c");
  expect([readdirSync(join(workspace, "node_modules")), installs(repo)]).toEqual([["lib"], 2]);
});

test("set-ups that are not shared run no more than setup_jobs at once", async () => {
  const repo = scratchRepo({ "ambit.toml": `setup_jobs = 1\nsetup = 'echo run >> "$CUES/installs"; await-cue go'\n` });
  const first = startClaim(repo, "a");
  await repo.awaitCue("installs");
  const second = startClaim(repo, "b");
  await saying(second, "Waiting for another set-up to end");
  expect(installs(repo)).toBe(1);
  repo.cue("go");
  expect([(await first.done).code, (await second.done).code, installs(repo)]).toEqual([0, 0, 2]);
});

test("links, scripts and editable installs lead to the worktree that has the copy", async () => {
  const script = `mkdir -p node_modules/.bin .venv/lib/site-packages empty
ln -s "$PWD/src" node_modules/absolute; ln -s ../src node_modules/relative
printf '#!/bin/sh\\ncat %s\\n' "$PWD/src/code" > node_modules/.bin/tool; chmod +x node_modules/.bin/tool
echo "$PWD/src" > .venv/lib/site-packages/app.pth`;
  const check = "test -d empty && tool | grep -qx good";
  const repo = installingRepo(script, { check, files: { "src/code": "good\n" } });
  await claim(repo, "a");
  const task = await repo.claim("Break it", ["-w", "src"], { "src/code": "bad\n" });
  expect([
    readlinkSync(join(task.workspace, "node_modules/absolute")),
    repo.read(".venv/lib/site-packages/app.pth", task.workspace).trim(),
    repo.read("node_modules/relative/code", task.workspace),
  ]).toEqual([join(task.workspace, "src"), join(task.workspace, "src"), "bad\n"]);
  expect(await repo.ambit("check", task.id)).toMatchObject({ code: 22 });
  expect(installs(repo)).toBe(1);
});

test.each([
  ["names its worktree in a file of an unknown kind", "pwd > node_modules/built"],
  ["names its worktree in a program", "mkdir node_modules/.bin; printf '\\0%s' \"$PWD\" > node_modules/.bin/tool"],
  ["changes a copied file", "echo more >> .env"],
  ["hides an edit from git", "echo local >> conf; git update-index --skip-worktree conf"],
])("a set-up that %s runs in each worktree", async (_, script) => {
  const repo = installingRepo(`${installsLib}; ${script}`, { config: 'copy = [".env"]', files: { conf: "" } });
  repo.write({ ".env": "" });
  for (const name of ["a", "b"]) await claim(repo, name);
  expect(installs(repo)).toBe(2);
});

test("what a set-up built is shared only among worktrees of the same tree", async () => {
  const setup = "echo run >> $CUES/installs; A=sou; B=rce; cat $A$B > built";
  const repo = scratchRepo({
    "ambit.toml": `setup = '${setup}'\n[checks]\ntest = "grep -q good built"\n`,
    source: "good\n",
  });
  for (const name of ["a", "b"]) await claim(repo, name);
  expect(installs(repo)).toBe(1);
  expect(await landChange(repo, { source: "wrong\n" })).toMatchObject({ code: 22, targetRed: false });
});

test("a shared install that was changed is made again", async () => {
  const repo = installingRepo();
  const first = await claim(repo, "a");
  const files = join(shelfBeside(first), readdirSync(shelfBeside(first))[0], "files");
  for (const name of readdirSync(files)) writeFileSync(join(files, name), "");
  expect(await land(repo, await claim(repo, "b"))).toMatchObject({ code: 0, checked: true });
  expect(installs(repo)).toBe(2);
});

test("three shared installs are kept, and gc removes them with what a crash left", async () => {
  const repo = installingRepo();
  const task = await claim(repo, "a");
  for (const name of ["b", "c", "d"]) {
    repo.commit({ "package.json": `{"name":"${name}"}` });
    await claim(repo, name);
  }
  expect([installs(repo), readdirSync(shelfBeside(task)).length]).toEqual([4, 3]);
  repo.write({ "part-000000/files/0": "" }, shelfBeside(task));
  expect((await repo.ambit("gc", "--dry-run")).message).toContain("Would remove 3 shared installs.");
  expect((await repo.ambit("gc")).message).toContain("Removed 3 shared installs.");
  expect(readdirSync(dirname(task.workspace))).not.toContain("installs");
});
