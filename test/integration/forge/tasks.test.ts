import { expect, test } from "vitest";
import { until } from "../../support/repo.js";
import { onEachForge } from "./forges.js";
import { forgeProject } from "./project.js";

const pr = ["--land", "pr"];

onEachForge((forge) => {
  test("a task becomes a pull request, `resume` adds to it beside a reviewer's commit, and a squash lands it", async () => {
    const leak = 'env > "$CUES/check-env"; ! grep -q broken other.txt';
    const { repo, hosted, at, push, tipAt } = await forgeProject(forge, undefined, { checks: `test = '${leak}'` });
    const local = repo.commit({ "private.txt": "not pushed\n" });
    const intent = "Thank @owner, fixes #1\n\n```\n<img src=x>";
    const first = await repo.run(
      intent,
      [...pr, "-w", "other.txt"],
      'env > "$CUES/env"; printf "one\\ntwo\\n" >> other.txt',
    ).done;
    expect(first).toMatchObject({
      code: 0,
      outcome: "in-review",
      checked: true,
      task: { phase: "in-review", claim: "live" },
    });
    const { id, pull } = first.task;
    const branch = `ambit/${id}`;
    expect(first.commit).toBe(tipAt(branch));
    expect(at(branch, "git log -1 --format=%P")).toBe(tipAt("main"));
    expect(repo.tip()).toBe(local);
    const { title, body } = await hosted.pull(pull.number);
    expect(title).not.toMatch(/@owner|#1/);
    expect(body).toContain(`\`\`\`\`text\n${intent}\n\`\`\`\``);
    expect(body).toMatch(/write other\.txt.*Passed: `test`/s);
    expect((await repo.ambit("claim", "Also", ...pr, "-w", "other.txt")).code).toBe(10);
    expect((await repo.ambit("diff", id)).paths).toEqual(["other.txt"]);

    expect((await repo.ambit("resume", id, "--", "true")).outcome).toBe("in-review");
    const reviewed = push(branch, { "review.txt": "a suggestion\n" });
    expect((await repo.ambit("resume", id, "--", "sh", "-c", "echo broken >> other.txt")).code).toBe(22);
    expect(tipAt(branch)).toBe(reviewed);
    const second = await repo.ambit("resume", id, "--", "sh", "-c", "printf 'other\\none\\n' > other.txt");
    expect(second).toMatchObject({ outcome: "in-review", task: { pull } });
    expect(at(branch, "git log -1 --format=%P; cat other.txt review.txt")).toBe(
      `${reviewed}\nother\none\na suggestion`,
    );
    expect(await hosted.pullCount()).toBe(1);

    const waiter = repo.run("Next", [...pr, "-w", "other.txt", "--wait"], 'cp other.txt "$CUES/seen"');
    await until(() => waiter.stderr.includes("is waiting"));
    await hosted.merge(pull.number, "squash");
    await waiter.done;
    expect(repo.read("seen", repo.cues)).toBe("other\none\n");
    expect(await repo.ambit("land", id)).toMatchObject({ outcome: "landed", commit: tipAt("main"), checked: true });

    expect(repo.read("env", repo.cues) + repo.read("check-env", repo.cues)).toContain("AMBIT_BASE");
    expect(repo.sh(`grep -rl '${hosted.token}' . "$AMBIT_HOME" "$HOME" "$CUES" || true`)).toBe("");
    expect((await repo.ambit("doctor")).code).toBe(0);
  });

  test("a rebase lands every commit and claims no check for another tree, `undo` opens a pull request, and closing that releases it", async () => {
    const { repo, hosted, at, push, poll } = await forgeProject(forge);
    const { task } = await repo.run("Add notes", [...pr, "-w", "notes"], "mkdir notes; echo a > notes/a").done;
    await repo.ambit("resume", task.id, "--", "sh", "-c", "echo b > notes/b");
    push("main", { "other.txt": "moved on\n" });
    await hosted.merge(task.pull.number, "rebase");
    expect((await repo.ambit("status")).tasks).toMatchObject([
      { phase: "landed", claim: "none", state: expect.stringContaining("not checked") },
    ]);
    expect((await repo.ambit("show", task.id)).commits).toEqual(at("main", "git rev-parse HEAD^ HEAD").split("\n"));

    const undo = await repo.ambit("undo", task.id);
    expect(undo.outcome).toBe("in-review");
    expect(at(`ambit/${undo.task.id}`, "git diff --name-status HEAD^")).toBe("D\tnotes/a\nD\tnotes/b");
    await hosted.close(undo.task.pull.number);
    await poll();
    expect(await repo.events("task.released")).toMatchObject([{ subject: undo.task.id }]);
  });

  test("a bad token or an unknown pull request is told before anything runs", async () => {
    const { repo, hosted, turns } = await forgeProject(forge);
    const [name] = Object.keys(hosted.env);
    const run = (token) => repo.start(["run", "Edit", ...pr, "-w", "other.txt"], { env: { [name]: token } }).done;
    expect(await run("0123456789abcdef")).toMatchObject({
      code: 2,
      error: { code: "bad-token", hints: [`Put a valid one in ${name}.`] },
    });
    expect(await repo.ambit("resolve", "--pr", "99")).toMatchObject({ code: 2, error: { code: "no-such-pull" } });
    expect(turns()).toBe(0);
    expect((await repo.ambit("status")).tasks).toEqual([]);
  });
});
