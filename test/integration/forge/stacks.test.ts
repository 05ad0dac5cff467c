import { expect, test, vi } from "vitest";
import { until } from "../../support/repo.js";
import { onEachForge } from "./forges.js";
import { forgeProject } from "./project.js";

// Each push to Gitea starts several processes, which is slow on a busy machine.
vi.setConfig({ testTimeout: 600_000 });

const lines = (...words: string[]) => `${words.join("\n-\n-\n-\n")}\n`;
const replace = (from: string, to: string) => `sed -i 's/^${from}$/${to}/' f.txt`;

/** A project in which tasks on `f.txt` are stacked by name. Their agent runs `turns` in order, whatever the task. */
async function stackProject(forge, turns: string[]) {
  const project = await forgeProject(forge, turns, {
    base: { "f.txt": lines("one", "two", "three", "four"), "g.txt": "g\n" },
    checks: `test = '! grep -q BROKEN f.txt || ! grep -q USES f.txt'`,
  });
  const { repo, hosted, at } = project;
  const flags = (name) => [name, "--name", name, "--land", "pr", "--stack", "-w", "f.txt"];
  const taskOf = async (name) => (await repo.ambit("show", name)).task;
  const numberOf = async (name) => (await taskOf(name)).pull.number;
  return {
    ...project,
    flags,
    taskOf,
    numberOf,
    async run(name) {
      const { outcome, task } = await repo.ambit("run", ...flags(name));
      expect(outcome).toBe("in-review");
      return { ...task, ...task.pull, branch: `ambit/${task.id}` };
    },
    async byHand(name, script) {
      repo.sh(script, (await repo.ambit("claim", ...flags(name))).task.workspace);
      const { outcome, task } = await repo.ambit("land", name);
      expect(outcome).toBe("in-review");
      return { ...task, ...task.pull, branch: `ambit/${task.id}` };
    },
    /** Lets Ambit notice what has happened, and finish all that follows from it. */
    async settle(...names) {
      await repo.ambit("status");
      for (const name of names) await repo.ambit("wait", name);
    },
    /** A pull request's base, and the lines that it shows. */
    async shown(number) {
      const pull = await hosted.pull(number);
      const base = await hosted.baseOf(number);
      const diff = `git fetch -q '${hosted.pushUrl}' '${base}'; git diff FETCH_HEAD...HEAD | grep '^[+-][a-zA-Z]'`;
      return [base, ...at(pull.branch ?? pull.head.ref, diff).split("\n")];
    },
    words: (branch) => at(branch, "grep -v '^-$' f.txt").split("\n"),
  };
}

onEachForge((forge) => {
  test("a chain shows each change alone, follows a new commit, and is retargeted after a squash and a merge", async () => {
    const turns = [replace("one", "ONE"), replace("two", "TWO"), replace("ONE", "UNO"), 'cp f.txt "$CUES/seen"'];
    const { repo, hosted, at, push, poll, run, byHand, settle, shown, words } = await stackProject(forge, turns);
    const [a, b] = [await run("a"), await run("b")];
    const c = await byHand("c", replace("three", "THREE"));
    const suggestion = push(b.branch, { "note.txt": "note\n" });

    await repo.ambit("resume", "a");
    await settle("b", "c");
    expect(await shown(b.number)).toEqual([a.branch, "-two", "+TWO", "+note"]);
    expect(await shown(c.number)).toEqual([b.branch, "-three", "+THREE"]);
    expect(words(c.branch)).toEqual(["UNO", "TWO", "THREE", "four"]);
    expect(await repo.ambit("resume", "b")).toMatchObject({ outcome: "in-review", checked: true });
    expect(repo.read("seen", repo.cues)).toBe(lines("UNO", "TWO", "three", "four"));
    expect(await repo.ambit("land", "c")).toMatchObject({ outcome: "in-review", checked: false });
    expect((await hosted.pull(c.number)).body).toContain("Not run: `test`");

    await hosted.merge(a.number, "squash");
    expect((await poll()).results).toEqual([]);
    await settle("b", "c");
    expect(await shown(b.number)).toEqual(["main", "-two", "+TWO", "+note"]);
    expect(await shown(c.number)).toEqual([b.branch, "-three", "+THREE"]);
    at(b.branch, `git merge-base --is-ancestor ${suggestion} HEAD`);

    await hosted.merge(b.number, "merge", { deleteBranch: true });
    await settle("c");
    expect(await shown(c.number)).toEqual(["main", "-three", "+THREE"]);
    expect(await repo.ambit("land", "b")).toMatchObject({ outcome: "landed", checked: true });
    expect(await hosted.pullCount()).toBe(3);
  });

  test("a child outlives the deletion of its parent's branch, and one merged into that branch lands only with it", async () => {
    const { repo, hosted, byHand, settle, shown, numberOf, taskOf, words } = await stackProject(forge, ["true"]);
    const a = await byHand("a", replace("one", "ONE"));
    const b = await byHand("b", replace("two", "TWO"));
    const c = await byHand("c", replace("three", "THREE"));
    const d = await byHand("d", replace("four", "FOUR"));

    await hosted.merge(a.number, "rebase");
    await hosted.deleteBranch(a.branch);
    // GitHub closes the child's pull request, and Gitea moves it to the default branch.
    const isClosed = forge.kind === "github";
    if (!isClosed) await until(async () => (await hosted.baseOf(b.number)) === "main");
    await settle();
    const number = await numberOf("b");
    expect(number).toBe(isClosed ? d.number + 1 : b.number);
    expect(await shown(number)).toEqual(["main", "-two", "+TWO"]);

    await hosted.merge(c.number, "squash", { deleteBranch: true });
    await until(async () => (await hosted.baseOf(d.number)) !== c.branch);
    await settle();
    expect(await taskOf("c")).toMatchObject({
      phase: "in-review",
      state: expect.stringContaining(`branch of ${b.id}`),
    });
    expect(await shown(d.number)).toEqual([b.branch, "-four", "+FOUR"]);

    await hosted.merge(number, "squash");
    await hosted.merge(d.number, "squash");
    await settle();
    expect(words("main")).toEqual(["ONE", "TWO", "THREE", "four"]);
    expect((await taskOf("c")).phase).toBe("landed");
    // It was merged into a branch that leads nowhere.
    const again = await repo.ambit("land", "d");
    expect(again.outcome).toBe("in-review");
    expect(await shown(again.task.pull.number)).toEqual(["main", "-four", "+FOUR"]);
  });

  test("a conflict with a parent and a failure go to the child's agent, and closing the parent keeps its lines off the target", async () => {
    const turns = [
      replace("one", "ONE"),
      replace("ONE", "ONE USES"),
      replace("four", "FOUR"),
      replace("ONE", "UNO"),
      `sed -i '/^<<<<<<</,/^>>>>>>>/c UNO USES' f.txt`,
      replace("two", "BROKEN"),
      replace("UNO USES", "UNO too"),
      `sed -i '/^<<<<<<</,/^>>>>>>>/c one too' f.txt`,
    ];
    const { repo, hosted, at, push, run, settle, shown, numberOf, prompt, words } = await stackProject(forge, turns);
    const [a, b, c] = [await run("a"), await run("b"), await run("c")];
    push(b.branch, { "note.txt": "note\n" });

    await repo.ambit("resume", "a");
    await settle("b", "c");
    expect(await shown(b.number)).toEqual([a.branch, "-UNO", "+UNO USES", "+note"]);
    await repo.ambit("resume", "a");
    await settle("b", "c");
    expect(await shown(b.number)).toEqual([a.branch, "-UNO", "+UNO too", "+note"]);

    await hosted.close(a.number);
    await settle("b", "c");
    expect(prompt(8)).toContain("was released and will never land");
    for (const { number } of [b, c]) expect((await hosted.pull(number)).state).toBe("closed");
    expect(await shown(await numberOf("b"))).toEqual(["main", "-one", "+one too", "+note"]);
    expect(await shown(await numberOf("c"))).toEqual([`${b.branch}-2`, "-four", "+FOUR"]);
    expect(words(`${c.branch}-2`)).toEqual(["one too", "two", "three", "FOUR"]);
    expect(at(`${c.branch}-2`, "git log --format=%B")).not.toContain(a.id);
  });

  // The rest is the same on every forge, so the faster one is enough.
  if (forge.kind !== "github") return;

  test("a request waits, and says why, for two pull requests that are not one chain and for a branch that is out of date", async () => {
    const { repo, push, flags, byHand } = await stackProject(forge, ["true"]);
    await byHand("a", replace("one", "ONE"));
    await repo.run("g", ["--land", "pr", "-w", "g.txt"], "echo G > g.txt").done;
    push("main", { "other.txt": "newer\n" });
    for (const [name, path, why] of [
      ["both", "g.txt", "not one chain"],
      ["newer", "other.txt", "lacks newer work"],
    ]) {
      const waiter = repo.start(["run", ...flags(name), "-w", path]);
      await until(() => waiter.stderr.includes(why));
      await repo.ambit("release", name);
      await waiter.done;
    }
  });

  test("widen --wait stacks a task on the holder's pull request, but only before the task has its own", async () => {
    const { repo, byHand, shown } = await stackProject(forge, ["true"]);
    const a = await byHand("a", replace("one", "ONE"));
    const claim = async (name) =>
      (await repo.ambit("claim", name, "--name", name, "--land", "pr", "-w", `${name}.txt`)).task.workspace;
    const widen = (name) => ["widen", name, "-w", "f.txt", "--why", "It needs that", "--wait"];

    const workspace = await claim("early");
    expect((await repo.ambit(...widen("early"))).outcome).toBe("granted");
    repo.sh(replace("ONE", "UNO"), workspace);
    expect(await shown((await repo.ambit("land", "early")).task.pull.number)).toEqual([a.branch, "-ONE", "+UNO"]);

    const pushed = await claim("late");
    repo.sh("echo late > late.txt", pushed);
    await repo.ambit("land", "late");
    repo.sh("echo later > late.txt", pushed);
    await repo.ambit("propose", "late");
    const waiter = repo.start(widen("late"));
    await until(() => waiter.stderr.includes("only one base"));
    await repo.ambit("release", "late");
    await waiter.done;
  });
});
