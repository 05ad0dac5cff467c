import { hostname } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commandOf, scratchRepo, until } from "../../support/repo.js";

const files = { "src/a.ts": "a\n", "src/b.ts": "b\n", "docs/guide.md": "guide\n" };
const names = (options) => options.map(({ name }) => name);

test("overlapping patterns are refused with a witness, a tracked file where there is one", async () => {
  const repo = scratchRepo(files);
  const holder = await repo.claim("Hold", ["-w", "src/**", "-w", "lib/*/index.ts"]);
  for (const [pattern, path] of [
    ["**/b.*", "src/b.ts"],
    ["./src/a.ts", "src/a.ts"],
    ["lib/auth/*.ts", "lib/auth/index.ts"],
  ]) {
    const blockers = [{ task: { id: holder.id }, path }];
    expect(await repo.ambit("claim", "Want", "-w", pattern)).toMatchObject({ code: 10, blockers });
  }
});

test("patterns that only look alike are granted", async () => {
  const repo = scratchRepo({ "app/[id]/page.tsx": "", "app/i/page.tsx": "" });
  await repo.claim("One", ["-w", "docs/**/*.md", "-w", "src/auth/**", "-w", "app/[id]/page.tsx"]);
  const other = await repo.ambit("claim", "Two", "-w", "docs/**/*.ts", "-w", "src/authz/**", "-w", "app/i/page.tsx");
  expect(other).toMatchObject({ code: 0, outcome: "granted" });
});

test("a waiter starts by itself, from a base that contains the holder's work", async () => {
  const repo = scratchRepo(files);
  const holder = await repo.claim("First", ["-w", "src"], { "src/a.ts": "first\n" });
  const script = 'touch "$CUES/started"; echo "$AMBIT_BASE" > src/base; echo second >> src/a.ts';
  const refused = await repo.run("Second", ["-w", "src"], script).done;
  const waiter = repo.paste(commandOf(refused.options, "wait"));
  await until(() => waiter.stderr.includes(`Waiting for ${holder.id}`));
  expect(repo.hasCue("started")).toBe(false);

  const { commit } = await repo.ambit("land", holder.id);
  expect(await waiter.done).toMatchObject({ code: 0, outcome: "landed", outside: [] });
  expect([repo.read("src/a.ts"), repo.read("src/base")]).toEqual(["first\nsecond\n", `${commit}\n`]);
});

test("a refusal names the holder, offers four ways out in order, and the holder is told once", async () => {
  const repo = scratchRepo(files);
  const { id, workspace } = await repo.claim("Rework the sources", ["-w", "src"]);
  const ask = (options) => repo.run("Fix a typo", ["-w", "src/a.ts", "-w", "docs"], 'touch "$CUES/ran"', options).done;
  expect(names((await ask()).options)).toEqual(["split", "wait", "hand-over", "escalate"]);
  const { code, stdout } = await ask({ json: false });
  expect(code).toBe(10);
  const machine = repo.env.AMBIT_STORE ? ` on ${hostname()}` : "";
  expect(stdout).toContain(`${id} is writing src/a.ts: "Rework the sources" (tester${machine}; working, claimed)`);
  expect(stdout).toMatch(/1\. .*--split.*2\. .*--wait.*3\. .*--hand-over.*4\. .*--escalate.*ambit narrow/s);
  expect(repo.hasCue("ran")).toBe(false);

  const asked = { from: `tester with sh${machine}`, intent: "Fix a typo", path: "src/a.ts" };
  expect((await repo.ambit("show", id)).asked).toMatchObject([asked]);
  const renew = () => repo.start(["renew"], { cwd: workspace }).done;
  expect((await renew()).notices).toEqual([{ kind: "asked", ...asked }]);
  expect((await renew()).notices).toBeUndefined();
});

test("a refusal offers to stack first if the holder has an agent at work, and that starts on its proposal", async () => {
  const repo = scratchRepo(files);
  const script = 'touch "$CUES/up"; await-cue go; echo first > src/a.ts';
  const holder = repo.run("Hold", ["-w", "src", "--land", "review"], script);
  await repo.awaitCue("up");
  const { options } = await repo.ambit("claim", "Want", "-w", "src/a.ts");
  expect(names(options).slice(0, 2)).toEqual(["stack", "wait"]);
  const stacked = repo.paste(options[0].command);
  repo.cue("go");
  const { task } = await stacked.done;
  expect([task.parents, repo.read("src/a.ts", task.workspace)]).toEqual([[(await holder.done).task.id], "first\n"]);
});

test("a refusal does not offer to stack if `stack_depth` allows no parent", async () => {
  const repo = scratchRepo({ ...files, "ambit.toml": "stack_depth = 1\n" });
  const { id } = await repo.claim("Hold", ["-w", "src"], { "src/a.ts": "1\n" });
  await repo.ambit("propose", id);
  expect((await repo.ambit("claim", "Want", "-w", "src/a.ts")).options[0].name).toBe("wait");
});

test("the offered split can be pasted in a subdirectory, whatever the intent holds", async () => {
  const repo = scratchRepo(files);
  await repo.claim("Hold", ["-w", "src/a.ts"]);
  const intent = `Don't "break" $HOME, \`id\` or a\\b!\nSecond line`;
  const cwd = join(repo.root, "src");
  const refused = await repo.run(intent, ["-w", "*.ts"], "cat > src/b.ts", { cwd }).done;
  const split = await repo.paste(commandOf(refused.options, "split"), { cwd }).done;
  expect(split).toMatchObject({ code: 0, outcome: "landed", leftOut: ["src/a.ts"], task: { intent } });
  expect(split.task.scope).toEqual([{ pattern: "src/*.ts", mode: "write", except: ["src/a.ts"] }]);
  expect(repo.read("src/b.ts")).toContain(intent);
  expect(repo.read("src/b.ts")).toContain("Left out, since other tasks have it: src/a.ts.");
});

test("the narrow suggestion keeps what the holder has changed, and frees the rest", async () => {
  const repo = scratchRepo(files);
  const { id } = await repo.claim("Hold", ["-w", "src"], { "src/a.ts": "changed\n" });
  const cwd = join(repo.root, "docs");
  const { narrow } = await repo.start(["claim", "Want", "-w", "../src"], { cwd }).done;
  expect(narrow[0].description).toContain("has changed only src/a.ts");

  const tooMuch = await repo.start(["narrow", id, "../src"], { cwd }).done;
  expect(tooMuch).toMatchObject({ code: 2, error: { code: "already-changed" } });
  expect(tooMuch.error.hints[0]).toContain("'!../src/a.ts'");

  expect(await repo.paste(narrow[0].command, { cwd }).done).toMatchObject({ code: 0, outcome: "ok" });
  expect((await repo.ambit("claim", "Want", "-w", "src/a.ts")).code).toBe(10);
  expect((await repo.ambit("claim", "Want", "-w", "src", "--split")).leftOut).toEqual(["src/a.ts"]);
  expect((await repo.ambit("land", id)).outcome).toBe("landed");
});

test("the narrow suggestion leaves the holder what is not in the way", async () => {
  const repo = scratchRepo(files);
  const { id } = await repo.claim("Hold", ["-w", "src", "-s", "docs"]);
  const { narrow } = await repo.ambit("claim", "Want", "-w", "src/a.ts", "-s", "docs");
  expect(narrow.map(({ command }) => command)).toEqual([`ambit narrow ${id} src/a.ts`]);
});

test("a handed-over intent is given to the holder's agent in a turn, before it lands", async () => {
  const repo = scratchRepo(files);
  const script = `if grep -q "Also the guide"; then echo more > docs/guide.md; else touch "$CUES/up"; await-cue go; echo 1 > src/a.ts; fi`;
  const holder = repo.run("Hold", ["-w", "src"], script);
  await repo.awaitCue("up");
  const refused = await repo.run("Also the guide", ["-w", "src/a.ts", "-w", "docs"], 'touch "$CUES/ran"').done;
  const handed = await repo.paste(commandOf(refused.options, "hand-over")).done;
  expect(handed).toMatchObject({
    code: 0,
    outcome: "ok",
    task: { scope: [{ pattern: "src/**" }, { pattern: "docs/**" }] },
  });
  repo.cue("go");
  expect(await holder.done).toMatchObject({ code: 0, outcome: "landed" });
  expect([repo.read("src/a.ts"), repo.read("docs/guide.md"), repo.hasCue("ran")]).toEqual(["1\n", "more\n", false]);
  expect((await repo.ambit("cards")).cards).toEqual([]);
});

test.each(["land", "release"])("a checkpoint keeps a handed-over intent that was not given before %s", async (verb) => {
  const repo = scratchRepo(files);
  const { id } = await repo.claim("Hold", ["-w", "src"], { "src/a.ts": "1\n" });
  await repo.ambit("claim", "Don't lose me", "-w", "src/b.ts", "--hand-over");
  expect((await repo.ambit(verb, id)).code).toBe(0);
  const cwd = join(repo.root, "docs");
  const [card] = (await repo.start(["cards"], { cwd }).done).cards;
  expect(card).toMatchObject({ kind: "hand-over", task: id });
  const { task } = await repo.paste(commandOf(card.actions, "claim"), { cwd }).done;
  expect(task).toMatchObject({ intent: "Don't lose me", scope: [{ pattern: "src/b.ts" }] });
  await repo.paste(commandOf(card.actions, "close")).done;
  expect((await repo.ambit("cards")).cards).toEqual([]);
});

test("a release names the handed-over intent that it leaves undone", async () => {
  const repo = scratchRepo(files);
  const { id } = await repo.claim("Hold", ["-w", "src"]);
  await repo.ambit("claim", "This too", "-w", "src/b.ts", "--hand-over");
  expect((await repo.ambit("release", id)).notes).toEqual([expect.stringMatching(/^"This too" .* ambit cards$/)]);
});

test("an agent that the user started is given a handed-over intent at its next command", async () => {
  const repo = scratchRepo(files);
  const { id, workspace } = await repo.claim("Hold", ["-w", "src"], { "src/a.ts": "1\n" });
  await repo.ambit("claim", "This too", "-w", "src/b.ts", "--hand-over");
  const { notices } = await repo.start(["renew"], { cwd: workspace }).done;
  expect(notices).toEqual([{ kind: "handed-over", from: "tester", intent: "This too" }]);
  await repo.ambit("land", id);
  expect((await repo.ambit("cards")).cards).toEqual([]);
});

async function escalated(changes) {
  const repo = scratchRepo(files);
  const holder = await repo.claim("Rework it all", ["-w", "src"], changes);
  const refused = await repo.run("Urgent fix", ["-w", "src/b.ts"], "echo fixed > src/b.ts").done;
  const asker = await repo.paste(commandOf(refused.options, "escalate")).done;
  expect(asker).toMatchObject({ code: 24, outcome: "needs-person", task: { phase: "held", workspace: null } });
  const [card] = (await repo.ambit("cards")).cards;
  expect(card.id).toBe(asker.card.id);
  expect(card.notes.join("\n")).toMatch(/Urgent fix.*Rework it all/s);
  return { repo, holder, actions: card.actions };
}

test.each(["narrow", "release"])("an escalation is answered by %s of the holder, then resume", async (answer) => {
  const { repo, actions } = await escalated({ "src/a.ts": "1\n" });
  expect(names(actions)).toEqual(["narrow", "release", "resume", "release"]);
  const resume = () => repo.paste(commandOf(actions, "resume")).done;
  expect(await resume()).toMatchObject({ code: 10, task: { phase: "held" } });
  expect((await repo.paste(commandOf(actions, answer)).done).code).toBe(0);
  expect(await resume()).toMatchObject({ code: 0, outcome: "landed" });
  expect(repo.read("src/b.ts")).toBe("fixed\n");
  expect((await repo.ambit("cards")).cards).toEqual([]);
});

test("an escalation is turned down by releasing the asker", async () => {
  const { repo, holder, actions } = await escalated({});
  expect((await repo.paste(actions.at(-1).command).done).task.phase).toBe("released");
  const { cards, tasks } = await repo.ambit("status");
  expect([cards, tasks[0]]).toMatchObject([[], { id: holder.id, claim: "live" }]);
});

test("an escalation offers no narrowing that would leave the asker blocked", async () => {
  const repo = scratchRepo(files);
  await repo.claim("Hold", ["-w", "src"], { "src/a.ts": "1\n" });
  const { card } = await repo.ambit("claim", "Want", "-w", "src", "--escalate");
  expect(names(card.actions)).toEqual(["release", "resume", "release"]);
});

test("a reader is granted and told who writes, and a refused widening offers what is free", async () => {
  const repo = scratchRepo(files);
  const writer = await repo.claim("Write", ["-w", "src/a.ts"]);
  const reader = await repo.ambit("claim", "Read", "-r", "src/a.ts", "-w", "docs");
  expect(reader.notes).toEqual([`${writer.id} is writing src/a.ts, which this task reads: "Write"`]);
  const refused = await repo.ambit("widen", reader.task.id, "-w", "src", "--why", "It's needed");
  expect(refused).toMatchObject({ code: 10, task: { scope: reader.task.scope } });
  const { task } = await repo.paste(commandOf(refused.options, "split")).done;
  expect(task.scope.at(-1)).toEqual({ pattern: "src/**", mode: "write", except: ["src/a.ts"] });
});
