import { expect, test } from "vitest";
import { endings, keepBoth, sides } from "../../support/conflict.js";
import { until } from "../../support/repo.js";
import { onEachForge } from "./forges.js";
import { forgeProject } from "./project.js";

const both = "start\napples are red\nplums grow in summer\nend";

onEachForge((forge) => {
  test("a push to main makes a conflict, the webhook files its card, and a worker resolves and pushes it", async () => {
    const options = { incoming: { "list.txt": sides.base }, checks: 'test = "true"\nlint = "no-such-linter"' };
    const { repo, hosted, head, at, push, cards } = await forgeProject(forge, ["true", keepBoth], options);
    // More than a page of them.
    for (const name of ["a", "b"]) {
      push(name, { [name]: name }, { from: "main" });
      await hosted.openPull(name);
    }
    const number = await hosted.openPull("feature", { title: "Apples for @owner" });
    const server = repo.start(["serve", "--port", "0"], {
      json: false,
      env: { AMBIT_WEBHOOK_SECRET: "a scratch secret" },
    });
    const { origin } = new URL(await until(() => /http\S+(?=\s)/.exec(server.stdout)?.[0]));
    await hosted.hook(`${origin}/v1/webhooks/${forge.kind}`, "a scratch secret");
    await until(() => repo.sh("cat .git/ambit/pulls.json || true").includes(head));
    expect(await cards()).toEqual([]);

    const main = push("main", { "list.txt": sides.incoming });
    await until(async () => (await hosted.comments(number)).length > 0);
    expect(await cards()).toMatchObject([{ pull: { number }, state: "backlog", labels: ["merge-conflict"] }]);
    expect(await hosted.labels(number)).toEqual(["merge-conflict"]);

    const { code, results } = await repo.ambit("worker", "--once");
    expect([code, endings(results[0])]).toEqual([0, ["markers failed (list.txt)", "passed"]]);
    expect(at("feature", "git log -1 --format=%P; cat list.txt")).toBe(`${head} ${main}\n${both}`);
    const [comment, ...others] = await hosted.comments(number);
    expect(comment).toMatch(/Resolved on attempt 2.*attempt 1\/5.*attempt 2\/5.*Not run: `lint`.*Passed: `test`/s);
    expect([others, await hosted.labels(number), await cards()]).toEqual([[], [], []]);
    expect(await repo.events("card.filed")).toHaveLength(1);
  });

  test("a dependency bot's pull request is left alone until it is asked for", async () => {
    const { repo, hosted, head, poll, push, tipAt, cards } = await forgeProject(forge, [keepBoth]);
    const branches = ["dependabot/npm_and_yarn/left-pad-2", "renovate/left-pad-2.x"];
    const numbers = [];
    for (const branch of branches) {
      push(branch, { "more.txt": branch }, { from: "feature" });
      numbers.push(await hosted.openPull(branch));
    }
    const parents = () => branches.map((branch) => repo.git("log", "-1", "--format=%P", tipAt(branch)).split(" "));
    const left = await poll();
    expect(left).toMatchObject({ code: 0, results: [], stderr: expect.stringContaining("ambit resolve --pr") });
    expect([left.notes, await cards(), await hosted.comments(numbers[0])]).toEqual([undefined, [], []]);
    expect(parents()).toEqual([[head], [head]]);

    expect(await repo.ambit("resolve", "--pr", String(numbers[0]))).toMatchObject({ code: 0 });
    expect(parents().map(({ length }) => length)).toEqual([2, 1]);
    const config = repo.read("ambit.toml") + (hosted.config ? "" : "\n[forge]\n");
    repo.write({ "ambit.toml": config.replace("[forge]", "[forge]\nresolve_bots = true") });
    await poll();
    expect(parents().map(({ length }) => length)).toEqual([2, 2]);
  });

  test("a fork's code waits until a person clears that very commit, and its merge goes to origin", async () => {
    const ran = (what) => `echo ${what} >> "$CUES/ran"`;
    const project = await forgeProject(forge, [keepBoth], {
      fork: true,
      config: `setup = '${ran("setup")}'`,
      checks: `test = '${ran("check")}'`,
      base: { ".gitattributes": "list.txt merge=mine\n" },
    });
    const { repo, hosted, head, headUrl, main, at, push, poll, tipAt, cards, turns } = project;
    repo.git("config", "merge.mine.driver", `${ran("driver")}; git merge-file --diff3 %A %O %B`);
    const number = await hosted.openPull("feature", { fork: true });
    const { code, card } = await repo.ambit("resolve", "--pr", String(number));
    expect([code, card.labels]).toEqual([24, ["merge-conflict", "checkpoint:fork_code"]]);
    expect(await hosted.labels(number)).toEqual(["checkpoint:fork_code", "merge-conflict"]);
    expect((await repo.ambit("cards", "retry", card.id)).code).toBe(2);
    expect((await repo.start(["cards", "clear", card.id], { env: { AMBIT_TASK: "t-agent" } }).done).error.code).toBe(
      "person-only",
    );

    const pushAgain = async (text) => {
      const commit = push("feature", { "more.txt": text }, { url: headUrl });
      await until(
        async () =>
          (await hosted.pull(number)) &&
          (forge.kind === "github" ||
            repo.git("ls-remote", hosted.pushUrl, `refs/pull/${number}/head`).startsWith(commit)),
      );
      return commit;
    };
    const stillWaits = async (commit, ...flags) => {
      await poll(...flags);
      expect([turns(), repo.hasCue("ran"), (await hosted.comments(number))[0]]).toEqual([
        0,
        false,
        expect.stringContaining(commit.slice(0, 8)),
      ]);
    };
    expect((await repo.ambit("cards", "clear", card.id)).message).toContain(head.slice(0, 8));
    const second = await pushAgain("2");
    expect((await repo.ambit("worker", "--once")).results).toMatchObject([{ outcome: "needs-person" }]);
    await stillWaits(second);

    await hosted.removeLabel("stranger", number, "checkpoint:fork_code");
    await stillWaits(second);
    expect(await hosted.labels(number)).toContain("checkpoint:fork_code");
    await hosted.removeLabel("owner", number, "checkpoint:fork_code");
    const third = await pushAgain("3");
    await stillWaits(third);

    await hosted.removeLabel("owner", number, "checkpoint:fork_code");
    await stillWaits(third, "--skip-forks");
    expect((await repo.events("card.cleared")).at(-1)).toMatchObject({
      actor: { name: "owner" },
      data: { head: third },
    });
    expect((await poll()).results).toMatchObject([{ outcome: "resolved" }]);
    expect(repo.read("ran", repo.cues)).toMatch(/driver.*setup.*check/s);
    const offered = `ambit/${card.id}/a1`;
    expect(at(offered, "git log -1 --format=%P; cat list.txt")).toBe(`${third} ${main}\n${both}`);
    expect(tipAt("feature", headUrl)).toBe(third);

    project.forget();
    await poll();
    expect(await cards()).toEqual([]);
    expect(await hosted.comments(number)).toEqual([
      expect.stringMatching(new RegExp(`git fetch \\S+ ${offered}\ngit merge`)),
    ]);
  });

  test("five attempts in all, over runners that keep nothing, and then a block that only write access lifts", async () => {
    const killed = 'touch "$CUES/second"; await-cue never';
    const project = await forgeProject(forge, ["true", killed, "true", "true", "true", keepBoth]);
    const { repo, hosted, head, poll, tipAt, turns, forget, cards } = project;
    const number = await hosted.openPull("feature");
    const runner = repo.start(["worker", "--poll", "--once"]);
    await repo.awaitCue("second");
    const [{ id }] = await cards();
    runner.child.kill("SIGKILL");
    repo.cue("never");
    await runner.done;

    const forged = Buffer.from(JSON.stringify({ card: id, round: 1, attempts: [] })).toString("base64");
    await hosted.comment("stranger", number, `<!-- ambit-card ${forged} -->`);
    forget();
    const blocked = await poll();
    expect(blocked).toMatchObject({
      code: 3,
      results: [{ outcome: "needs-person", card: { id, progress: "Attempt 5 of 5" } }],
    });
    expect(await hosted.labels(number)).toEqual(["checkpoint:conflicts-unresolved", "merge-conflict"]);
    forget();
    expect((await poll()).results).toEqual([]);
    expect([turns(), tipAt("feature")]).toEqual([5, head]);

    await hosted.removeLabel("owner", number, "checkpoint:conflicts-unresolved");
    forget();
    expect((await poll()).results).toMatchObject([
      { outcome: "resolved", card: { id, progress: "Resolved on attempt 1" } },
    ]);
    expect([(await hosted.comments(number)).length, await hosted.labels(number)]).toEqual([2, []]);
  });

  if (forge.kind === "gitea") {
    test("a pull request that was pushed to `refs/for/`, and has no branch, counts as a fork's", async () => {
      const { repo, hosted, at } = await forgeProject(forge);
      await hosted.openPull("feature");
      at("feature", `git commit -q --allow-empty -m More; git push -q '${hosted.pushUrl}' HEAD:refs/for/main/topic`);
      expect((await repo.ambit("resolve", "--pr", "2")).card.labels).toContain("checkpoint:fork_code");
    });
  }

  test("a branch that is pushed to, rewound or deleted during resolution is not overwritten or put back", async () => {
    const turn = (n) => `${keepBoth}; touch "$CUES/at${n}"; await-cue go${n}`;
    const { repo, hosted, head, at, push, tipAt } = await forgeProject(forge, [turn(1), turn(2), turn(3)]);
    const number = await hosted.openPull("feature");
    const resolving = repo.start(["resolve", "--pr", String(number)]);
    await repo.awaitCue("at1");
    const pushed = push("feature", { "more.txt": "more\n" });
    repo.cue("go1");
    await repo.awaitCue("at2");
    expect(tipAt("feature")).toBe(pushed);
    at("feature", `git push -qf '${hosted.pushUrl}' ${head}:refs/heads/feature`);
    repo.cue("go2");
    await repo.awaitCue("at3");
    expect(tipAt("feature")).toBe(head);

    // This one goes at the last moment, when only the push itself can tell.
    repo.write({
      ".git/hooks/pre-push": `#!/bin/sh\ngit push -q --no-verify '${hosted.pushUrl}' :refs/heads/feature\n`,
    });
    repo.cue("go3");
    expect(await resolving.done).toMatchObject({ outcome: "unchanged", card: { state: "closed", attempts: [] } });
    expect([tipAt("feature"), await hosted.labels(number)]).toEqual(["", []]);
  });

  test("a protected branch blocks the card and keeps the merge; no merge base, a deleted fork and a closed pull request stop no other", async () => {
    const { repo, hosted, head, at, push, poll, tipAt, turns, cards } = await forgeProject(forge, [keepBoth]);
    const fork = await hosted.fork();
    repo.git("push", "-q", fork, `${head}:refs/heads/theirs`);
    const [gone, number] = [await hosted.openPull("theirs", { fork: true }), await hosted.openPull("feature")];
    push("lone", { lone: "" }, { from: "main" });
    const lone = await hosted.openPull("lone");
    at("main", `git push -qf '${hosted.pushUrl}' "$(git commit-tree -m Root HEAD^{tree})":refs/heads/lone`);
    await hosted.protect("feature");
    await poll();
    const cardOf = async (wanted) => (await cards()).find(({ pull }) => pull.number === wanted);
    const { id, labels, notes } = await cardOf(number);
    expect([labels[1], notes.at(-1)]).toEqual(["checkpoint:cannot-push", expect.stringMatching(/protected/i)]);
    expect((await cardOf(lone)).notes).toEqual(["lone and main have no commit in common"]);

    await hosted.deleteFork();
    await hosted.close(lone);
    await hosted.unprotect("feature");
    await repo.ambit("cards", "retry", id);
    const { results } = await poll();
    expect([results[0].commit, turns()]).toEqual([tipAt("feature"), 1]);
    expect([await cardOf(lone), await hosted.labels(lone)]).toEqual([undefined, []]);
    // Gitea closes the pull request of a deleted fork, and GitHub leaves it open.
    expect((await cardOf(gone))?.notes).toEqual(forge.kind === "gitea" ? undefined : ["its fork has been deleted"]);
  });
});
