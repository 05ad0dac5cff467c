import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { change, filesOn, gatedRepo, land, landChange, noted, scripted } from "../support/queue.js";
import { scratchRepo } from "../support/repo.js";

test("a package that is broken on the branch fails, though the user's checkout has a good one", async () => {
  const repo = scratchRepo({
    "ambit.toml": `setup = "mkdir node_modules; ln -s ../packages/lib node_modules/lib"\n[checks]\ntest = "node app.js"\n`,
    ".gitignore": "node_modules\n",
    "packages/lib/index.js": "",
    "app.js": 'require("lib");\n',
  });
  repo.sh("mkdir node_modules; ln -s ../packages/lib node_modules/lib");
  repo.env.NODE_PATH = join(repo.root, "node_modules");
  for (const script of ["echo 'throw 1' > packages/lib/index.js", "rm -r packages"])
    expect(await land(repo, await scripted(repo, script))).toMatchObject({ code: 22, targetRed: false });
});

test("no virtualenv, search path or build folder of another checkout reaches a check", async () => {
  const repo = scratchRepo({ "ambit.toml": "[checks]\ntest = 'env > $CUES/env'\n", "Cargo.toml": "" });
  const [venv, shared] = [join(repo.sandbox, "venv"), join(repo.sandbox, "shared-target")];
  Object.assign(repo.env, {
    PATH: [join(venv, "bin"), join(repo.root, "node_modules/.bin"), repo.env.PATH].join(delimiter),
    VIRTUAL_ENV: venv,
    PYTHONPATH: join(repo.root, "src"),
    CARGO_TARGET_DIR: shared,
  });
  expect(await landChange(repo, { a: "" })).toMatchObject({ code: 0 });
  const env = noted(repo, "env").filter((line) => !line.startsWith("AMBIT_REPORT="));
  expect(env.filter((line) => [venv, shared, repo.root].some((folder) => line.includes(folder)))).toEqual([]);
  expect(env).toContain(`AMBIT_BASE=${repo.tip("main^")}`);
});

test("neither an ignored file of the agent's nor one of an earlier check makes a check pass", async () => {
  const repo = scratchRepo({
    "ambit.toml": "[checks]\ntest = 'if [ -e needs ]; then cat generated; else touch generated; fi'\n",
    ".gitignore": "generated\n",
  });
  expect(await landChange(repo, { a: "" })).toMatchObject({ code: 0 });
  const task = await scripted(repo, "touch needs generated");
  expect(await repo.ambit("check", task.id)).toMatchObject({ code: 22 });
  expect(await land(repo, task)).toMatchObject({ code: 22, targetRed: false });
});

test("copied files reach agents and checks, and are never committed or saved", async () => {
  const repo = scratchRepo({
    "ambit.toml": `copy = [".env"]\n[checks]\ntest = "grep -q mine .env && grep -q mine conf/local"\n`,
    ".gitignore": ".env\nlocal\n",
    ".worktreeinclude": "local\n",
  });
  repo.write({ ".env": "mine\n", "conf/local": "mine\n" });
  const task = await scripted(repo, "grep -q mine .env; echo theirs > .env; : > .gitignore; git add -A");
  expect(await land(repo, task)).toMatchObject({ code: 0, checked: true });
  for (const ref of ["main", `refs/ambit/${task.id}/work`])
    expect(filesOn(repo, ref)).toEqual([".gitignore", ".worktreeinclude", "ambit.toml"]);
  expect(repo.read(".env")).toBe("mine\n");
});

test("a copy never goes through a link in the tree", async () => {
  const repo = gatedRepo({ ".gitignore": "local\n" }, 'copy = ["conf/local"]');
  repo.write({ "conf/local": "mine\n" });
  const task = await scripted(repo, `rm -r conf; ln -s ${repo.root}/conf conf`);
  expect(await repo.ambit("check", task.id)).toMatchObject({ code: 0 });
  expect(repo.read("conf/local")).toBe("mine\n");
});

test("a submodule is there for agents and checks, and work inside it is named", async () => {
  const repo = scratchRepo({ "ambit.toml": '[checks]\ntest = "cat lib/code"\n' });
  repo.sh("git init -q lib; cd lib; echo code > code; git add code; git commit -qm Code", repo.sandbox);
  repo.sh(`git -c protocol.file.allow=always submodule -q add ${repo.sandbox}/lib lib; git commit -qm Lib`);
  const config = repo.read(".git/config");
  for (const name of ["a", "b"])
    expect(await repo.run("Use it", ["-w", name], `cp lib/code ${name}`).done).toMatchObject({
      code: 0,
      checked: true,
    });
  const inside = await scripted(repo, "echo edited > lib/code");
  expect(await land(repo, inside)).toMatchObject({ error: { code: "submodule-work" } });
  expect([repo.read(".git/config"), repo.git("status", "--porcelain")]).toEqual([config, ""]);
});

test("filtered files are stored as pointers, and are whole for agents, checks and the user", async () => {
  const repo = scratchRepo({ "ambit.toml": '[checks]\ntest = "grep -q ^whole a.big"\n' });
  repo.sh("git config filter.lfs.clean 'sed s/^whole/pointer/'; git config filter.lfs.smudge 'sed s/^pointer/whole/'");
  repo.commit({ ".gitattributes": "*.big filter=lfs\n", "a.big": "whole 1\n" });
  expect(await land(repo, await scripted(repo, "grep -q whole a.big; echo whole 2 > a.big"))).toMatchObject({
    code: 0,
  });
  expect([repo.git("show", "main:a.big"), repo.read("a.big")]).toEqual(["pointer 2", "whole 2\n"]);
  expect(repo.git("status", "--porcelain")).toBe("");
});

test("Ambit runs none of the user's hooks, and keeps husky from changing their config", async () => {
  const hook = '#!/bin/sh\necho "$0" >> "$CUES/hooks"; exit 1\n';
  const names = [
    "pre-commit",
    "commit-msg",
    "post-checkout",
    "post-merge",
    "post-index-change",
    "reference-transaction",
  ];
  const repo = gatedRepo({}, `setup = '[ "$HUSKY" = 0 ] || git config core.hooksPath .husky/_'`);
  repo.write(Object.fromEntries(names.map((name) => [`.git/hooks/${name}`, hook])));
  const config = repo.read(".git/config");
  expect(await landChange(repo, { a: "" })).toMatchObject({ code: 0 });
  expect([noted(repo, "hooks"), repo.read(".git/config")]).toEqual([[], config]);
});

test("a file:../lib dependency is named as the cause, and no task is blamed", async () => {
  const repo = scratchRepo({
    "ambit.toml": `setup = ""\n[checks]\ntest = "test -e ../lib"\n`,
    "package.json": '{"dependencies":{"lib":"file:../lib"}}',
  });
  repo.write({ "../lib/index.js": "" });
  const refused = await land(repo, await change(repo, { a: "" }));
  expect(refused).toMatchObject({ code: 22, targetRed: true, notes: [expect.stringContaining("file:../lib")] });
});

test("a sparse checkout of the user's hides nothing from a check, and stays sparse", async () => {
  const repo = gatedRepo({ "in/a": "", "out/b": "" });
  repo.git("sparse-checkout", "set", "in");
  expect(await land(repo, await scripted(repo, "test -e out/b; echo new > out/b"))).toMatchObject({ code: 0 });
  expect([existsSync(join(repo.root, "out")), repo.git("status", "--porcelain")]).toEqual([false, ""]);
});

test("a file that a filter cannot produce is named, and holds up no other task of the batch", async () => {
  const repo = gatedRepo({ ".gitattributes": "*.big filter=lfs\n" });
  repo.sh("git config filter.lfs.clean cat; git config filter.lfs.smudge false; git config filter.lfs.required true");
  const tasks = [await change(repo, { "a.big": "lost\n" }), await change(repo, { b: "" })];
  expect((await land(repo, ...tasks)).results).toMatchObject([
    { checks: [{ name: "set-up", output: expect.stringContaining("smudge filter lfs failed") }, { name: "test" }] },
    { outcome: "landed" },
  ]);
});
