import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { change, filesOn, gatedRepo, land, landChange, noted, scripted } from "../support/queue.js";
import { scratchRepo } from "../support/repo.js";

test("worktrees are reused clean, and set-up runs again only when its inputs change", async () => {
  const setup = `setup = 'basename "$PWD" >> $CUES/setups; mkdir node_modules; cp package.json node_modules'`;
  const repo = gatedRepo({ "package.json": "{}", ".gitignore": "node_modules\njunk\n" }, setup);
  const run = async (script) => {
    const landed = await repo.run("Work", ["-w", "**"], `pwd >> $CUES/places; ${script}`).done;
    expect(landed, landed.stdout).toMatchObject({ code: 0 });
    return noted(repo, "setups").map((name) => name.split("-")[0]);
  };
  expect(await run("touch a junk")).toEqual(["work", "check"]);
  expect(await run("test ! -e junk; test -e a; test -e node_modules; touch b")).toEqual(["work", "check"]);
  expect(await run("echo '{ }' > package.json")).toEqual(["work", "check", "check"]);
  expect(await run("cmp package.json node_modules/package.json; touch c")).toEqual(["work", "check", "check", "work"]);
  expect(new Set(noted(repo, "places")).size).toBe(1);
});

test("what set-up built from the sources is never kept for another tree's check", async () => {
  const repo = scratchRepo({
    "ambit.toml": `setup = "cat s* > built"\n[checks]\ntest = "grep -q good built"\n`,
    source: "good\n",
  });
  expect(await landChange(repo, { a: "" })).toMatchObject({ code: 0 });
  expect(await landChange(repo, { source: "wrong\n" })).toMatchObject({ code: 22 });
  expect(filesOn(repo)).not.toContain("built");
});

test("a task that breaks set-up is refused with its output", async () => {
  const repo = gatedRepo({ "install.sh": "" }, 'setup = "sh install.sh"');
  const refused = await landChange(repo, { "install.sh": "echo no such package; exit 1\n" });
  expect(refused).toMatchObject({ code: 22, targetRed: false, checks: [{ name: "set-up" }, { status: "not-run" }] });
  expect(refused.checks[0].output).toContain("no such package");
});

test("set-up is detected from a manifest, and leaves no lockfile behind", async () => {
  const repo = scratchRepo({
    "package.json": JSON.stringify({
      dependencies: { lib: "file:./lib" },
      scripts: { test: "node -e 'require(`lib`)'" },
    }),
    "lib/package.json": '{"name":"lib","version":"1.0.0"}',
    "lib/index.js": "",
  });
  Object.assign(repo.env, { npm_config_offline: "true", npm_config_update_notifier: "false" });
  const task = await scripted(repo, "test -e node_modules/lib; test ! -e package-lock.json; touch a");
  expect(await land(repo, task)).toMatchObject({ code: 0, checked: true });
  expect(filesOn(repo)).toEqual(["a", "lib/index.js", "lib/package.json", "package.json"]);
});

test("gc gives the space back, saves late edits, follows no link, and spares live and foreign worktrees", async () => {
  const repo = gatedRepo();
  const [outside, own] = [join(repo.sandbox, "outside"), join(repo.sandbox, "own")];
  repo.write({ precious: "mine\n" }, outside);
  repo.sh(`git worktree add -q --detach ${own}; mv ${own} ${own}.unplugged`);
  const [a, b, live] = await Promise.all(["a", "b", "c"].map((name) => change(repo, { [name]: "" })));
  await land(repo, a, b);
  repo.sh(`echo late > unsaved; ln -s ${outside} link`, a.workspace);

  const { removed, kept } = await repo.ambit("gc");
  expect([removed.length, kept]).toEqual([3, [{ path: live.workspace, why: `${live.id} is working` }]]);
  const folder = dirname(live.workspace);
  expect(readdirSync(folder).map((name) => join(folder, name))).toEqual([live.workspace]);
  expect(repo.git("show", `refs/ambit/${a.id}/work:unsaved`)).toBe("late");
  expect(repo.read("precious", outside)).toBe("mine\n");
  expect(repo.git("worktree", "list")).toContain(own);
  expect(await land(repo, live)).toMatchObject({ code: 0 });
});

test("a lapsed task lands from its saved work after gc", async () => {
  const repo = gatedRepo();
  const task = await repo.claim("Add a", ["-w", "a", "--lease", "1s"], { a: "work\n" });
  await expect.poll(async () => (await repo.task(task.id)).claim, { timeout: 60_000 }).toBe("lapsed");
  await repo.ambit("gc");
  expect(existsSync(task.workspace)).toBe(false);
  expect(await land(repo, task)).toMatchObject({ code: 0 });
  expect(repo.read("a")).toBe("work\n");
});
