// What only a recent git has: hooks in its config, and refs in the reftable format.

import { existsSync, utimesSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { ForgeRemote } from "../../src/forge/remote.js";
import { Git } from "../../src/git/git.js";
import { conflictRepo, keepBoth } from "../support/conflict.js";
import { scratchRepo } from "../support/repo.js";

const newest = join(process.env.AMBIT_TEST_SERVICES || join(homedir(), ".cache/ambit-test-services"), "newest/bin");

afterEach(() => void vi.unstubAllEnvs());

function onNewest(repo) {
  if (!existsSync(join(newest, "git"))) throw new Error("The newest git is missing. Run .ci/services.");
  repo.write({ "bin/git": `#!/bin/sh\nexec '${newest}/git' "$@"\n` }, repo.sandbox);
  return repo;
}

function addHook(repo, name, events, command) {
  repo.git("config", `hook.${name}.command`, command);
  for (const event of events) repo.git("config", "--add", `hook.${name}.event`, event);
}

describe("a hook in git's config", () => {
  const events = ["post-checkout", "post-index-change", "reference-transaction", "post-merge", "pre-commit"];
  const spy = 'touch "$CUES/hook"; :';

  test("does not run for a workspace, a check, a landing, an undo or gc", async () => {
    const repo = onNewest(scratchRepo({ a: "", "ambit.toml": '[checks]\ntest = "true"\n' }));
    addHook(repo, "it's = mine", events, spy);
    const { outcome, task } = await repo.run("Edit a", ["-w", "a"], "echo 1 > a").done;
    const codes = [(await repo.ambit("undo", task.id)).code, (await repo.ambit("gc")).code];
    expect([outcome, codes, repo.hasCue("hook")]).toEqual(["landed", [0, 0], false]);
    repo.git("checkout", "-q", "--detach");
    expect(repo.hasCue("hook")).toBe(true);
  });

  test("is turned off by its name too, which is all that git 2.54 understands", async () => {
    const repo = onNewest(scratchRepo({ a: "" }));
    addHook(repo, "mine", events, spy);
    const old = String.raw`GIT_CONFIG_PARAMETERS=$(printf %s "$GIT_CONFIG_PARAMETERS" | sed -E "s/'hook\.(post|pre|reference)-[a-z-]*\.enabled'='false' ?//g")`;
    repo.write({ "bin/git": `#!/bin/sh\n${old}\nexec '${newest}/git' "$@"\n` }, repo.sandbox);
    const { outcome } = await repo.run("Edit a", ["-w", "a"], "echo 1 > a").done;
    expect([outcome, repo.hasCue("hook")]).toEqual(["landed", false]);
  });

  test("does not run for a resolver's git, which still cannot change a ref", async () => {
    const { repo, resolve } = conflictRepo(["git tag mine || :", `${keepBoth}; git add list.txt`]);
    addHook(onNewest(repo), "mine", events, spy);
    expect(await resolve()).toMatchObject({ code: 0 });
    expect([repo.hasCue("hook"), repo.git("tag")]).toEqual([false, ""]);
  });

  test("runs before a push to a forge, without the forge's token, and can refuse it", async () => {
    const repo = onNewest(scratchRepo());
    repo.sh("git init -q --bare ../remote.git; git remote add origin ../remote.git");
    addHook(repo, "spy", events, spy);
    addHook(repo, "tests", ["pre-push"], '{ cat; env; } >> "$CUES/seen"; test ! -e "$CUES/red"; exit; :');
    repo.write({ ".git/hooks/pre-push": '#!/bin/sh\ncat > "$CUES/script"\n' });
    for (const [name, value] of Object.entries(repo.env)) vi.stubEnv(name, value);
    const site = { url: "http://127.0.0.1", remote: "origin" };
    const remote = new ForgeRemote(new Git(repo.root), join(repo.root, ".git"), site, "the-secret", 90_000);
    expect(await remote.push("one", undefined, repo.tip())).toEqual({ kind: "pushed" });
    const seen = repo.read("seen", repo.cues);
    expect([seen.match(/ refs\/heads\/one /g).length, seen.includes("the-secret")]).toEqual([1, false]);
    expect([repo.read("script", repo.cues), repo.hasCue("hook")]).toEqual([expect.stringContaining("one"), false]);
    repo.cue("red");
    expect(JSON.stringify(await remote.push("two", undefined, repo.tip()).catch(String))).toContain("hook failed");
  });

  test.each([
    ["is checked out", "true"],
    ["is not checked out", "git switch -qc other"],
  ])("runs on the message where that is asked for, and the target %s", async (_, prepare) => {
    const repo = onNewest(scratchRepo({ a: "", "ambit.toml": 'target = "main"\n[commit]\nhooks = true\n' }));
    addHook(repo, "trailer", ["commit-msg"], 'f() { ! grep -q Bad "$1" && echo "One: 1" >> "$1"; }; f');
    repo.sh(prepare);
    await repo.run("Edit a", ["-w", "a"], "echo 1 > a").done;
    expect(repo.git("log", "-1", "--format=%B", "main")).toContain("One: 1");
    repo.write({ ".git/hooks/commit-msg": '#!/bin/sh\necho "Two: 2" >> "$1"\n' });
    await repo.run("Edit a", ["-w", "a"], "echo 2 > a").done;
    expect(repo.git("log", "-1", "--format=%B", "main").match(/^(One|Two)/gm)).toEqual(["One", "Two"]);
    expect(await repo.run("Bad", ["-w", "a"], "echo 3 > a").done).toMatchObject({ code: 22 });
    expect((await repo.ambit("doctor")).stdout).toContain("hook.trailer.command");
  });
});

describe("with refs in the reftable format, and SHA-256", () => {
  function tableRepo(files = { a: "", b: "" }) {
    const repo = onNewest(scratchRepo(null));
    repo.sh("rm -rf .git; git config --global init.defaultRefFormat reftable; git init -q --object-format=sha256");
    repo.commit(files);
    return repo;
  }
  const conflicting = "echo 1 > b; git commit -qam One; echo 2 > b; git commit -qam Two";

  test.each(["cherry-pick", "revert"])("a %s on the target holds a landing", async (operation) => {
    const repo = tableRepo();
    repo.sh(`${conflicting}; ! git ${operation} HEAD^ 2>&1`);
    const result = await repo.run("Edit a", ["-w", "a"], "echo 1 > a").done;
    expect(result).toMatchObject({ code: 23, message: expect.stringContaining(`middle of a ${operation}`) });
    repo.git(operation, "--abort");
    expect(await repo.ambit("land", result.task.id)).toMatchObject({ outcome: "landed" });
  });

  test("an agent that ends in the middle of a cherry-pick has failed", async () => {
    const result = await tableRepo().run("Edit b", ["-w", "b"], `${conflicting}; git cherry-pick HEAD^ || :`).done;
    expect(result).toMatchObject({ code: 13, message: expect.stringContaining("middle of a cherry-pick") });
  });

  test("an agent cannot clear the user's stash", async () => {
    const repo = tableRepo();
    repo.sh("echo mine > b; git stash -q");
    await repo.run("Edit a", ["-w", "a"], `'${newest}/git' stash clear || echo refused > a`).done;
    expect([repo.git("show", "stash:b"), repo.read("a")]).toEqual(["mine", "refused\n"]);
  });

  test("a submodule that git left behind does not undo the target's bump", async () => {
    const repo = tableRepo();
    repo.sh(`git init -q --object-format=sha256 ../lib; git -C ../lib commit -q --allow-empty -m One
      git -c protocol.file.allow=always submodule add -q ../lib lib; git commit -qm Lib`);
    const task = await repo.claim("Edit a", ["-w", "a"], { a: "1\n" });
    repo.sh("git -C lib commit -q --allow-empty -m Two; git commit -qam Bump");
    const bumped = repo.tip("main:lib");
    repo.sh("git commit -qam Mine; git rebase -q main", task.workspace);
    expect(await repo.ambit("land", task.id)).toMatchObject({ outcome: "landed" });
    expect(repo.tip("main:lib")).toBe(bumped);
  });

  test("the lock of a killed git is removed, and that of a living one is left", async () => {
    const repo = tableRepo();
    const lock = join(repo.root, ".git/reftable/tables.list.lock");
    const age = () => utimesSync(lock, 0, 0);
    repo.write({ ".git/reftable/tables.list.lock": "" });
    age();
    expect(await repo.run("Edit a", ["-w", "a"], "echo 1 > a").done).toMatchObject({ outcome: "landed" });

    const task = await repo.claim("Edit b", ["-w", "b"], { b: "1\n" });
    const commands = "echo start; echo create refs/heads/mine HEAD; echo prepare; await-cue go; echo commit";
    const users = repo.paste(`{ ${commands}; } | git update-ref --stdin`, { json: false });
    await vi.waitFor(age, { timeout: 90_000 });
    expect((await repo.ambit("land", task.id)).message).toContain(`If no git is running, delete ${lock}`);
    repo.cue("go");
    expect(await users.done).toMatchObject({ code: 0 });
    expect(await repo.ambit("land", task.id)).toMatchObject({ outcome: "landed" });
  });
});
