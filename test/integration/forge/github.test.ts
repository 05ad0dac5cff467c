import { expect, onTestFinished, test } from "vitest";
import { served } from "../../server/served.js";
import { keepBoth, sides } from "../../support/conflict.js";
import { commandOf, until } from "../../support/repo.js";
import { startGithub } from "./github.js";
import { replyFaults, requestFaults } from "./github-description.js";
import { forgeProject } from "./project.js";

async function onGithub(...args) {
  const forge = await startGithub();
  onTestFinished(async () => {
    await forge.stop();
    expect([...new Set(forge.faults)]).toEqual([]);
  });
  return { forge, ...(await forgeProject(forge, ...args)) };
}

/** The first such request is carried out, and its answer lost. */
function loseAnswer(forge, pattern) {
  forge.interfere = (route, carryOut) => {
    if (!pattern.test(route)) return undefined;
    forge.interfere = undefined;
    return carryOut() && { status: 502, body: { message: "Bad Gateway" } };
  };
}

test("the description finds fault with a wrong request and a wrong reply", () => {
  const route = "POST /repos/{owner}/{repo}/pulls";
  expect(requestFaults(route, { path: {}, query: { limit: "5" }, body: { head: "a", Do: "merge" } })).toHaveLength(3);
  expect(replyFaults(route, 201, { number: 1 })).toHaveLength(1);
  expect(replyFaults(route, 200, {})).toHaveLength(1);
});

test("a lost answer posts no second pull request, and no second comment", async () => {
  const { forge, repo, hosted, poll, tipAt } = await onGithub([keepBoth]);
  loseAnswer(forge, /^POST .*pulls$/);
  const first = await repo.run("Edit", ["--land", "pr", "-w", "other.txt"], "echo more >> other.txt").done;
  expect(first.error.code).toBe("forge-down");
  const pushed = tipAt(`ambit/${first.task.id}`);
  expect(await repo.ambit("land", first.task.id)).toMatchObject({ outcome: "in-review", commit: pushed });
  loseAnswer(forge, /^POST .*pulls$/);
  const second = await repo.run("Add", ["--land", "pr", "-w", "new.txt"], "echo new > new.txt").done;
  hosted.merge(2, "squash");
  expect(await repo.ambit("land", second.task.id)).toMatchObject({ outcome: "landed", commit: tipAt("main") });
  expect(hosted.pullCount()).toBe(2);

  const number = hosted.openPull("feature");
  loseAnswer(forge, /^POST .*comments$/);
  await poll();
  expect(hosted.comments(number)).toEqual([expect.stringContaining("Resolved on attempt 1")]);
});

test("a short rate limit is sat out, and a long one is not asked into", async () => {
  const { forge, repo, poll } = await onGithub();
  const message = "You have exceeded a secondary rate limit";
  forge.interfere = () =>
    forge.requests.length === 1 ? { status: 403, body: { message }, headers: { "retry-after": "1" } } : undefined;
  expect([(await poll()).code, forge.requests.length]).toEqual([0, 3]);

  const reset = Math.ceil(Date.now() / 1000) + 3600;
  const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(reset) };
  forge.interfere = () => ({ status: 403, body: { message: "API rate limit exceeded" }, headers });
  const worker = repo.start(["worker", "--poll", "--interval", "1s"]);
  await until(() => worker.stderr.includes("is rate-limited until"));
  // It goes on with the cards that need no forge, and is due to ask again meanwhile.
  await new Promise((resolve) => setTimeout(resolve, 2500));
  expect([worker.child.exitCode, forge.requests.length]).toEqual([null, 4]);
});

test("a forge that goes down costs no attempt and no turn, and a shallow clone is named", async () => {
  const { forge, repo, hosted, poll, cards, turns } = await onGithub([`${keepBoth}; touch "$CUES/at"; await-cue go`]);
  const number = String(hosted.openPull("feature"));
  const resolving = repo.start(["resolve", "--pr", number]);
  await repo.awaitCue("at");
  forge.interfere = () => ({ status: 503, body: { message: "Unavailable" } });
  repo.cue("go");
  expect((await resolving.done).error.code).toBe("forge-down");
  expect(await cards()).toMatchObject([{ state: "backlog", attempts: [{ number: 1 }] }]);

  forge.interfere = undefined;
  repo.sh(`git clone -q --depth 1 'file://${hosted.origin}' ../shallow`);
  const shallow = await repo.start(["resolve", "--pr", number], { cwd: `${repo.root}/../shallow` }).done;
  expect(shallow.error).toMatchObject({
    code: "shallow-clone",
    hints: [expect.stringContaining("--unshallow"), expect.anything()],
  });
  expect([(await poll()).results, turns()]).toMatchObject([[{ card: { progress: "Resolved on attempt 1" } }], 1]);
});

test("a card that a person closed stays closed for that head, and one whose conflict is gone closes, on a new runner too", async () => {
  const { forge, repo, hosted, push, poll, cards, forget } = await onGithub([
    "echo 'AMBIT-QUESTION: @owner, which fruit?'",
  ]);
  const number = hosted.openPull("feature");
  await poll();
  await repo.ambit("cards", "close", (await cards())[0].id);
  await poll();
  forge.requests.length = 0;
  await poll();
  expect([await cards(), hosted.labels(number), forge.requests]).toEqual([[], [], ["GET /repos/{owner}/{repo}/pulls"]]);

  push("feature", { "more.txt": "more\n" });
  await poll();
  expect(hosted.labels(number)).toEqual(["checkpoint:question", "merge-conflict"]);
  expect(hosted.comments(number)[1]).toContain("```text\nThe resolver asks: @owner, which fruit?\n```");
  push("feature", { "list.txt": sides.incoming });
  forget();
  await poll();
  expect([hosted.labels(number), hosted.comments(number)[1]]).toEqual([
    [],
    expect.stringContaining("merge without a conflict"),
  ]);
});

test("new work that conflicts with a reviewer's commit is reconciled with it, and work after a merge gets a new pull request", async () => {
  const { repo, hosted, at, push } = await onGithub();
  const { id, workspace } = await repo.claim("Edit", ["--land", "pr", "-w", "other.txt"], { "other.txt": "mine\n" });
  const { task } = await repo.ambit("land", id);
  const reviewed = push(`ambit/${id}`, { "other.txt": "reviewed\n" });
  repo.write({ "other.txt": "mine, again\n" }, workspace);
  const { code, reconciliation } = await repo.ambit("land", id);
  expect([code, reconciliation.accepted]).toEqual([20, reviewed]);
  repo.write({ "other.txt": "both\n" }, reconciliation.workspace);
  await repo.ambit("check", id);
  expect((await repo.ambit("land", id)).task.pull).toEqual(task.pull);
  expect(at(`ambit/${id}`, "git log -1 --format=%P; cat other.txt")).toBe(`${reviewed}\nboth`);

  hosted.merge(task.pull.number, "merge");
  repo.write({ "other.txt": "both\nand more\n" }, reconciliation.workspace);
  expect(await repo.ambit("land", id)).toMatchObject({
    outcome: "in-review",
    message: expect.stringContaining("/pull/2"),
  });
  expect(at(`ambit/${id}-2`, "git diff HEAD^ | tail -2")).toBe(" both\n+and more");
});

test("an Enterprise host that only its own answer names gets the token from `gh`, never the one for github.com", async () => {
  const { forge, repo, hosted, poll } = await onGithub();
  repo.write({ "ambit.toml": hosted.config.replace('kind = "github"\n', "") });
  repo.write({ "bin/gh": "#!/bin/sh\nexit 1\n" }, repo.sandbox);
  expect([(await poll()).error.code, forge.requests]).toEqual(["no-token", []]);
  repo.write(
    { "bin/gh": `#!/bin/sh\n[ "$*" = "auth token --hostname ${new URL(forge.url).host}" ] && echo ${hosted.token}\n` },
    repo.sandbox,
  );
  expect((await poll()).code).toBe(0);
});

test("a link to a page on another host is not followed", async () => {
  const { forge, poll } = await onGithub();
  const other = await startGithub();
  onTestFinished(() => other.stop());
  forge.interfere = () => ({ status: 200, body: [], headers: { link: `<${other.url}/api/v3/user>; rel="next"` } });
  expect([(await poll()).message, other.requests]).toEqual([expect.stringContaining(`points to ${other.url}`), []]);
});

test("in review, `check` minds the base, an agent needs no token for it, and a merge lands a task whose last turn failed", async () => {
  const checks = "test = '! { test -e mine.txt && test -e clash.txt; }'";
  const { repo, hosted, at, push, tipAt } = await onGithub(undefined, { checks });
  repo.write({ ".git/hooks/pre-push": '#!/bin/sh\nenv > "$CUES/hook"\n' });
  push("main", { "a.ts": "export function foo() {}\n" });
  const { task, notes } = await repo.run("Add", ["--land", "pr", "-w", "mine.txt", "-r", "a.ts#foo"], "touch mine.txt")
    .done;
  expect([notes, repo.read("hook", repo.cues).includes(hosted.token)]).toEqual([undefined, false]);
  expect((await repo.ambit("resume", task.id, "--", "ambit", "check")).outcome).toBe("in-review");
  push("main", { "clash.txt": "" });
  expect((await repo.ambit("check", task.id)).code).toBe(22);

  at("main", `git push -qf '${hosted.pushUrl}' HEAD^:main`);
  expect((await repo.ambit("resume", task.id, "--", "false")).code).toBe(13);
  hosted.merge(task.pull.number, "squash");
  expect(await repo.ambit("show", task.id)).toMatchObject({ task: { phase: "landed" }, commits: [tipAt("main")] });
});

test("taking back an allowed edit is not mistaken for a copy of the base, and a merge of the base is not the task's work", async () => {
  const { repo, at, push } = await onGithub();
  const { task } = await repo.run("Add", ["--land", "pr", "-w", "new.txt"], "touch new.txt; echo stray >> other.txt")
    .done;
  await repo.ambit("allow", task.id);
  const resume = (script) => repo.ambit("resume", task.id, "--", "sh", "-ec", script);
  expect((await resume("echo other > other.txt")).undeclared).toEqual(["other.txt"]);
  await repo.ambit("allow", task.id);
  expect(at(`ambit/${task.id}`, "cat other.txt")).toBe("other");

  push("main", { "theirs.txt": "1\n" });
  expect((await resume("git fetch -q origin; git merge -q origin/main; echo 1 > new.txt")).outcome).toBe("in-review");
  push("main", { "theirs.txt": "2\n" });
  expect((await resume("git fetch -q origin; echo 2 > new.txt")).outcome).toBe("in-review");
});

test("only the commit that was read is cleared, a conflict that a merge driver settles gets one card, and a new runner tidies a closed pull request", async () => {
  const options = { fork: true, base: { ".gitattributes": "list.txt merge=mine\n" } };
  const { repo, hosted, headUrl, push, poll, cards, forget } = await onGithub(undefined, options);
  repo.git("config", "merge.mine.driver", "git merge-file --union %A %O %B");
  const number = hosted.openPull("feature", { fork: true });
  const long = `${"x".repeat(240)}/${"y".repeat(100)}`;
  push(long, { long: "" }, { from: "main" });
  hosted.openPull(long);
  const clear = async () => (await poll()) && commandOf((await cards())[0].actions, "clear");
  const stale = await clear();
  push("feature", { "more.txt": "2" }, { url: headUrl });
  const fresh = await clear();
  expect([(await repo.paste(stale).done).error.code, (await repo.paste(fresh).done).code]).toEqual(["head_moved", 0]);
  await poll();
  await poll();
  expect([await cards(), hosted.comments(number).length]).toEqual([[], 1]);

  push("feature", { "more.txt": "3" }, { url: headUrl });
  await poll();
  hosted.close(number);
  forget();
  await poll();
  expect([hosted.labels(number), hosted.comments(number)[1]]).toEqual([[], expect.stringContaining("was closed")]);
});

test("the workflow's step passes when a card waits for a person, and fails when the agent's service does", async () => {
  const { repo, hosted } = await onGithub(["exit 75", "echo 'AMBIT-QUESTION: which?'"]);
  hosted.openPull("feature");
  await repo.ambit("init", "--workflow");
  const [step] = /ambit worker.*?(?= +env:)/s.exec(repo.read(".github/workflows/conflict-fix.yml"));
  const run = async () =>
    (await repo.paste(`set -e; ${step}`, { json: false, env: { RUNNER_TEMP: repo.cues } }).done).code;
  expect([await run(), await run()]).toEqual([1, 0]);
});

test("a merge from the editor is not credited with the checks of one that the resolver could not push", async () => {
  const { repo, hosted, head, main, tipAt, poll } = await onGithub([keepBoth]);
  const number = hosted.openPull("feature");
  hosted.protect("feature");
  await poll();
  hosted.unprotect();
  const { post } = await served(repo);
  const files = [{ path: "list.txt", content: "by hand\n" }];
  await post(`/v1/pulls/${hosted.name}/${number}/resolve`, { head, base: main, files });
  const [comment] = hosted.comments(number);
  expect(comment).toContain(`**Resolved by hand.** \`main\` is merged in, as ${tipAt("feature")}.`);
  expect([comment.includes("Passed:"), hosted.labels(number)]).toEqual([false, []]);
});
