import { join } from "node:path";
import { expect, test } from "vitest";
import { commitMessage } from "../../src/landing/message-text.js";
import { change, gatedRepo, land, landChange, lines } from "../support/queue.js";

test.each([
  ["Add retries", "Add retries"],
  ["Add retries\n\nThree at most.", "Add retries\n\nThree at most."],
  ["# Add retries\r\nThree at most.", "Add retries\n\nThree at most."],
])("the intent %j gives a readable message", (intent, message) => {
  expect(commitMessage({ id: "t-123456", intent, handOvers: [] })).toBe(`${message}\n\nAmbit-Task: t-123456\n`);
});

test("a long intent gives its first sentence as the subject, and is kept whole in the body", () => {
  const intent = `Retry failed invoices three times. ${"Wait longer each time. ".repeat(4).trim()}`;
  const [subject, body] = commitMessage({ id: "t-123456", intent, handOvers: [] }).split("\n\n");
  expect([subject, body]).toEqual(["Retry failed invoices three times", intent]);
});

function signWith(repo, script) {
  repo.write({ signer: `#!/bin/sh\n${script}\n` }, repo.sandbox);
  repo.sh(`git config commit.gpgSign true; git config gpg.program ${join(repo.sandbox, "signer")}`);
}

const signs = String.raw`cat > /dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2
printf '%s\n' '-----BEGIN PGP SIGNATURE-----' stand-in '-----END PGP SIGNATURE-----'`;

test.each([
  ["hangs", "await-cue never", /timed out/],
  ["is missing", "exec no-such-signer", /failed to sign/],
])("a signing program that %s is named, and the work lands signed once it works", async (_, script, reason) => {
  const repo = gatedRepo({}, 'git_timeout = "2s"');
  const tip = repo.tip();
  signWith(repo, script);
  const task = await change(repo, { a: "a\n" });
  const failed = await land(repo, task);
  expect(failed).toMatchObject({ error: { code: "signing-failed" }, task: { phase: "proposed" } });
  expect(failed.message).toMatch(reason);
  expect(repo.tip()).toBe(tip);
  signWith(repo, signs);
  repo.write({ "ambit.toml": "" });
  expect(await land(repo, task)).toMatchObject({ code: 0 });
  expect(repo.git("cat-file", "commit", "main")).toMatch(/^committer Test <test@example.com>.*\ngpgsig(-sha256)? /m);
});

test("why gives the task, intent, agent and evidence behind a line, or says that there is none", async () => {
  const repo = gatedRepo({ "src/f": lines() });
  const script = `printf '${lines({ 3: "three" })}' > src/f`;
  const { task, commit } = await repo.run("Spell out three", ["-w", "src"], script).done;
  repo.commit({ "src/f": `first\n${lines({ 3: "three" })}` });
  expect(await repo.start(["why", "f:4"], { cwd: join(repo.root, "src") }).done).toMatchObject({
    commit,
    task: { id: task.id, intent: "Spell out three" },
    agent: expect.stringContaining("sh"),
    checks: [{ name: "test", status: "passed" }],
  });
  expect(await repo.ambit("why", "src/f")).toMatchObject({
    commit: repo.tip(),
    message: expect.stringContaining("not through Ambit"),
  });
  expect(await repo.ambit("why", "src/f:99")).toMatchObject({ code: 2, error: { code: "bad-path" } });
});

test("an undo must be granted its paths, and must pass the checks", async () => {
  const repo = gatedRepo({ bad: "" });
  const task = await repo.claim("Mend it", ["-w", "bad"]);
  expect(await repo.ambit("undo", task.id)).toMatchObject({ code: 2, error: { code: "not-landed" } });
  repo.sh("rm bad", task.workspace);
  const { commit } = await land(repo, task);
  const holder = await repo.claim("Hold it", ["-w", "bad"]);
  expect(await repo.ambit("undo", task.id)).toMatchObject({ code: 10, blockers: [{ task: { id: holder.id } }] });
  await repo.ambit("release", holder.id);
  expect(await repo.ambit("undo", task.id)).toMatchObject({ code: 22 });
  expect(repo.tip()).toBe(commit);
});

test("an undo that conflicts with later work is reconciled like any task", async () => {
  const repo = gatedRepo({ a: "old\n" });
  const { task } = await landChange(repo, { a: "new\n" });
  repo.commit({ a: "new, and mine\n" });
  const conflict = await repo.ambit("undo", task.id);
  expect(conflict).toMatchObject({ code: 20, reconciliation: { conflicts: [{ path: "a", kind: "text" }] } });
  repo.write({ a: "old, and mine\n" }, conflict.reconciliation.workspace);
  expect(await repo.ambit("check", conflict.task.id)).toMatchObject({ code: 0 });
  expect(await repo.ambit("undo", task.id)).toMatchObject({ code: 0, outcome: "landed" });
  expect(repo.read("a")).toBe("old, and mine\n");
});
