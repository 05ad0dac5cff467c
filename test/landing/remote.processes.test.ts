import { expect, test } from "vitest";
import { addRemote, change, filesOn, gatedRepo, land, landChange, landHeld, noted } from "../support/queue.js";

function pushing() {
  const repo = gatedRepo({ a: "old\n" }, "push = true");
  return { repo, remote: addRemote(repo) };
}

test("work lands on a teammate's pushes, before and during the check, and the local branch follows", async () => {
  const { repo, remote } = pushing();
  const task = await change(repo, { a: "new\n" });
  remote.teammatePushes({ early: "" });
  const landing = await landHeld(repo, task);
  const theirs = remote.teammatePushes({ late: "" });
  repo.cue("go");
  const landed = await landing.done;
  expect(landed).toMatchObject({ code: 0, commit: remote.tip() });
  expect(landed.notes.join("\n")).toMatch(/Someone else pushed.*\nPushed to origin\/main/);
  expect([repo.tip(), repo.tip("origin/main"), repo.tip("main^")]).toEqual([landed.commit, landed.commit, theirs]);
  expect(noted(repo, "passed").at(-1)).toBe(repo.tip("main^{tree}"));
  expect(repo.git("status", "--porcelain")).toBe("");
});

test.each(["checkout -q --detach main", "reset -q --hard main", "reset -q main"])(
  "`git %s` in a workspace reverts nothing while the local branch is behind the remote's",
  async (command) => {
    const repo = gatedRepo({ a: "1\n2\n3\n4\n" }, "push = true");
    addRemote(repo).teammatePushes({ a: "theirs\n1\n2\n3\n4\n" });
    const task = await repo.claim("Append", ["-w", "a"]);
    expect([repo.read("a"), repo.read("a", task.workspace)]).toEqual(["1\n2\n3\n4\n", "theirs\n1\n2\n3\n4\n"]);
    repo.sh(`git ${command}; echo mine >> a`, task.workspace);
    expect((await land(repo, task)).outcome).toBe("landed");
    expect(repo.read("a")).toBe("theirs\n1\n2\n3\n4\nmine\n");
  },
);

test("a rejected push says why, moves nothing, and can be tried again", async () => {
  const { repo, remote } = pushing();
  const tip = repo.tip();
  repo.write({ "hooks/pre-receive": "#!/bin/sh\necho main is frozen; exit 1\n" }, remote.bare);
  const task = await change(repo, { a: "new\n" });
  expect(await land(repo, task)).toMatchObject({ code: 23, message: expect.stringContaining("main is frozen") });
  expect([repo.tip(), remote.tip(), repo.read("a")]).toEqual([tip, tip, "old\n"]);
  repo.sh("rm hooks/pre-receive", remote.bare);
  expect(await land(repo, task)).toMatchObject({ code: 0, commit: remote.tip() });
});

test.each([
  ["commits of its own", "git commit -q --allow-empty -m Mine", /were not pushed/],
  ["an edit in the way", "echo mine > a", /you have changed a/],
])("a local branch with %s is left alone, and the user is told", async (_, script, note) => {
  const { repo, remote } = pushing();
  const pushed = repo.tip();
  repo.sh(script);
  const before = [repo.tip(), repo.read("a")];
  const landed = await landChange(repo, { a: "new\n" });
  expect(landed).toMatchObject({ code: 0, commit: remote.tip() });
  expect(landed.notes.join()).toMatch(note);
  expect(repo.tip(`${landed.commit}^`)).toBe(pushed);
  expect([repo.tip(), repo.read("a")]).toEqual(before);
});

test("a remote that cannot be reached is named, and the work is kept", async () => {
  const { repo, remote } = pushing();
  const task = await change(repo, { a: "new\n" });
  repo.sh(`mv ${remote.bare} ${remote.bare}.away`);
  expect(await land(repo, task)).toMatchObject({ error: { code: "remote-failed" } });
  repo.sh(`mv ${remote.bare}.away ${remote.bare}`);
  expect(await land(repo, task)).toMatchObject({ code: 0, commit: remote.tip() });
});

test("a branch that is rewound during the check is not put back", async () => {
  const { repo, remote } = pushing();
  const first = repo.tip();
  remote.teammatePushes({ secret: "oops\n" });
  const landing = await landHeld(repo, await change(repo, { a: "new\n" }));
  repo.sh(`git update-ref refs/heads/main ${first}`, remote.bare);
  repo.cue("go");
  expect(await landing.done).toMatchObject({ code: 0, commit: remote.tip() });
  expect([repo.tip("main^"), filesOn(repo)]).toEqual([first, ["a", "ambit.toml", "check"]]);
});

test("undo after a teammate's push reverts only that task, and only once", async () => {
  const { repo, remote } = pushing();
  const { task } = await landChange(repo, { a: "new\n", added: "" }, "Renew a");
  const theirs = remote.teammatePushes({ theirs: "" });
  const undone = await repo.ambit("undo", task.id);
  expect(undone).toMatchObject({ code: 0, outcome: "landed", commit: remote.tip(), checked: true });
  expect(repo.git("log", "-1", "--format=%P %s")).toBe(`${theirs} Revert "Renew a"`);
  expect([filesOn(repo), repo.read("a")]).toEqual([["a", "ambit.toml", "check", "theirs"], "old\n"]);
  expect(await repo.ambit("undo", task.id)).toMatchObject({ code: 0, outcome: "unchanged" });
  expect(remote.tip()).toBe(undone.commit);
});

test("a landing needs no lock on the user's packed refs, and leaves no ref of its fetches", async () => {
  const { repo, remote } = pushing();
  repo.write({ ".git/packed-refs.lock": "" });
  expect(await landChange(repo, { a: "new\n" })).toMatchObject({ code: 0, commit: remote.tip() });
  expect(repo.git("for-each-ref", "refs/ambit/fetch")).toBe("");
});

test("the lock that a killed push left on the tracking branch is removed, and a fresh one is not", async () => {
  const { repo, remote } = pushing();
  const lock = ".git/refs/remotes/origin/main.lock";
  repo.write({ [lock]: "held" });
  repo.sh(`touch -t 209901010000 ${lock}`);
  await landChange(repo, { a: "new\n" });
  expect(repo.read(lock)).toBe("held");
  repo.sh(`touch -t 202001010000 ${lock}`);
  await landChange(repo, { a: "newer\n" });
  expect(repo.tip("origin/main")).toBe(remote.tip());
});
