import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { cli, scratchRepo } from "../../support/repo.js";

const modelUsage = {
  m: { inputTokens: 90, cacheCreationInputTokens: 10, cacheReadInputTokens: 40, outputTokens: 20, costUSD: 0.25 },
};

const task = (name, write, more = {}) => ({
  name,
  intent: `Do ${name}`,
  write,
  share: [],
  read: [],
  after: [],
  ...more,
});
const planOf = (...tasks) => ({ structured_output: { tasks } });

const good = planOf(
  task("add", ["src/cart.js#add"]),
  task("total", ["src/cart.js#total"]),
  task("guide", ["guide.txt"], { after: ["add"] }),
);
const serial = planOf(...["a", "b", "c"].map((name) => task(name, [`${name}.js`, "src/cart.js"])), task("d", ["d.js"]));
const overloaded = { is_error: true, result: "API Error: 529 overloaded" };

/** A stand-in for Claude Code that gives these answers in order. As a task's agent, it changes nothing. */
function drafting(answers, whileDrafting = "") {
  const repo = scratchRepo({ "src/cart.js": "function add() {\n  return 1;\n}\n\nfunction total() {}\n" });
  const claude = `#!/bin/sh
case "$*" in
  *--json-schema*) cat >> "$CUES/prompts"; ${whileDrafting}
    cat "$CUES/answer$(grep -c '^Split a goal' "$CUES/prompts")" ;;
  *) echo '{"type":"result","result":"Done"}' ;;
esac\n`;
  repo.write({ "bin/claude": claude, "cues/prompts": "" }, repo.sandbox);
  repo.sh("chmod +x bin/claude", repo.sandbox);
  for (const [index, answer] of answers.entries())
    repo.write({ [`answer${index + 1}`]: `${JSON.stringify({ type: "result", modelUsage, ...answer })}\n` }, repo.cues);
  return {
    repo,
    draft: (...args) => repo.ambit("plan", "--draft", "Improve the cart", "--agent", "claude", ...args),
    prompts: () => repo.read("prompts", repo.cues).split("Split a goal").slice(1),
    names: () => (parse(repo.read("plan.toml")).tasks as { name: string }[]).map(({ name }) => name),
    hasFile: () => existsSync(join(repo.root, "plan.toml")),
  };
}

test("a goal becomes a plan file that runs, nothing is started, and the turn is counted", async () => {
  const { repo, draft, prompts } = drafting([good]);
  const result = await draft();
  const spent = { turns: 1, outputTokens: 20, costUsd: 0.25 };
  expect(result).toMatchObject({ code: 0, file: join(repo.root, "plan.toml"), rounds: 2, maxTogether: 2, spent });
  expect(result.steps.map(({ round }) => round)).toEqual([1, 1, 2]);
  expect(prompts()).toEqual([expect.stringContaining("Improve the cart")]);
  expect(await repo.ambit("status")).toMatchObject({ tasks: [], totals: spent });

  expect(result.options[0].command).toBe("ambit plan plan.toml --agent claude");
  expect(await repo.ambit("plan", "plan.toml", "--agent", "claude")).toMatchObject({
    code: 0,
    message: "3 tasks: 3 changed nothing.",
  });
});

test("with --stack, the preview says what stacks on what, and the command that runs the plan stacks too", async () => {
  const { steps, options } = await drafting([good]).draft("--stack");
  expect(steps[2].waitsFor).toMatchObject([{ name: "add", stacks: true }]);
  expect(options[0].command).toBe("ambit plan plan.toml --agent claude --stack");
});

test("the text shows each task's scope and round, and the command that runs the plan", async () => {
  const { repo } = drafting([good]);
  const { stdout } = await repo.start(["plan", "--draft", "Improve", "--agent", "claude", "-j", "2"], { json: false })
    .done;
  expect(stdout).toMatch(
    /Round 1.*add {2}write src\/cart\.js#add.*Round 2.*guide.*up to 2 tasks side by side.*\$0\.25/s,
  );
  expect(stdout).toContain("ambit plan plan.toml --agent claude --jobs 2");
});

test.each([
  ["tasks.toml", parse],
  ["tasks.json", JSON.parse],
])("the agent's text stays text in %s, and it cannot add a command", async (file, read) => {
  const intent = `One"\ncommand = "touch x"\n'''\n"""\n[[tasks]]\\n\u001b[31m\u007f $(id) é😀 # end`;
  const { repo, draft } = drafting([planOf(task('a "b"', ["a"], { intent, command: "touch x", agent: "other" }))]);
  expect((await draft(file)).code).toBe(0);
  expect(read(repo.read(file))).toEqual({ tasks: [{ name: 'a "b"', intent, write: ["a"] }] });
});

test.each([
  ["is prose", { result: "I would split it." }, "is not JSON: I would split it."],
  ["has no tasks", planOf(), "tasks is empty"],
  ["has a cycle", planOf(task("a", ["a"], { after: ["b"] }), task("b", ["b"], { after: ["a"] })), "has a cycle"],
  ["leaves a scope out", planOf(task("a", [])), "writes nothing"],
  ["claims everything", planOf(task("a", ["**"])), "whole repository"],
  ["leaves the repository", planOf(task("a", ["../x"])), "../x"],
  ["covers a protected path", planOf(task("a", ["*.toml"])), "ambit.toml is protected"],
])("an answer that %s goes back to the agent with the error", async (_, wrong, error) => {
  const { draft, prompts, names } = drafting([wrong, good]);
  expect(await draft()).toMatchObject({ code: 0, spent: { turns: 2, costUsd: 0.5 } });
  expect(prompts()[1].split("cannot be used")[1]).toContain(error);
  expect(names()).toEqual(["add", "total", "guide"]);
});

test.each([
  ["two wrong answers", [planOf(), planOf(), good], "", { code: 2, error: { code: "bad-draft" } }, 2],
  ["a turn that writes", [good, good], "touch oops", { code: 2, message: expect.stringContaining("changed oops") }, 1],
  ["an agent that fails", [overloaded, good], "", { code: 13, message: expect.stringContaining("529") }, 1],
])("after %s there is no file, and the turns are counted", async (_, answers, whileDrafting, outcome, turns) => {
  const { repo, draft, hasFile } = drafting(answers, whileDrafting);
  expect(await draft()).toMatchObject(outcome);
  expect(hasFile()).toBe(false);
  expect((await repo.ambit("status")).totals.turns).toBe(turns);
});

test("if one file holds up most tasks, the agent is asked for a better split, also after a correction", async () => {
  const { draft, prompts, names } = drafting([planOf(), serial, good]);
  const result = await draft();
  expect(prompts()[2]).toContain("all need src/cart.js: a, b, c.");
  expect([result.bottleneck, result.spent.turns, names()]).toEqual([undefined, 3, ["add", "total", "guide"]]);
});

test.each([
  ["is the same", serial],
  ["is slower", planOf(task("x", ["x"]), task("y", ["y"], { after: ["x"] }))],
  ["is not valid", planOf()],
  ["fails", overloaded],
])("the first split is kept if the second %s, and there is no third", async (_, second) => {
  const { draft, names } = drafting([serial, second, good]);
  expect(await draft()).toMatchObject({
    code: 0,
    bottleneck: { path: "src/cart.js", tasks: ["a", "b", "c"] },
    spent: { turns: 2 },
    notes: [expect.stringContaining("The first split was kept")],
  });
  expect(names()).toEqual(["a", "b", "c", "d"]);
});

test("a file that exists is replaced only with --overwrite", async () => {
  const { repo, draft, prompts, names } = drafting([good]);
  repo.write({ "plan.toml": "mine" });
  expect((await draft()).error.code).toBe("file-exists");
  expect([repo.read("plan.toml"), prompts()]).toEqual(["mine", []]);
  await draft("--overwrite");
  expect(names()).toEqual(["add", "total", "guide"]);
});

test("a file that appears during the turn is left alone, and the plan is kept elsewhere", async () => {
  const { repo, draft } = drafting([good], 'echo mine > "$CUES/late.toml"');
  const { error } = await draft(`${repo.cues}/late.toml`);
  expect([error.code, repo.read("late.toml", repo.cues)]).toEqual(["file-exists", "mine\n"]);
  const [, kept] = /The drafted plan is in (.*)/.exec(error.message);
  expect((await repo.ambit("plan", kept, "--dry-run", "--agent", "claude")).steps).toHaveLength(3);
});

test("a wrong command line is refused before any turn", async () => {
  const { repo, prompts } = drafting([good]);
  const claude = ["--agent", "claude"];
  for (const [args, message] of [
    [[], "needs a file"],
    [["a.toml", "--overwrite"], "only with --draft"],
    [["--draft", " ", ...claude], "must not be empty"],
    [["--draft", "Add", "retries", ...claude], "must end in .toml"],
    [["--draft", "Add", "--dry-run", ...claude], "--dry-run does not work"],
    [["--draft", "Add", "no/plan.toml", ...claude], "folder does not exist"],
    [["--draft", "Add", "--target", "nowhere", ...claude], "nowhere"],
    [["--draft", "Add"], "built-in agent"],
    [["--draft", "Add", "--", "true"], "built-in agent"],
  ] as [string[], string][])
    expect(await repo.start(["plan", ...args]).done).toMatchObject({
      code: 2,
      message: expect.stringContaining(message),
    });
  expect(prompts()).toEqual([]);
});

test("the library drafts a plan, and runs the file that it names", () => {
  const { repo } = drafting([good]);
  const script = `import { openAmbit } from "${pathToFileURL(join(cli, "../index.js"))}";
    const ambit = await openAmbit({ cwd: ${JSON.stringify(repo.root)} });
    const { file, rounds } = await ambit.draftPlan({ goal: "Improve the cart", agent: "claude" });
    const { results } = await ambit.plan({ file, agent: "claude" });
    await ambit.close();
    console.log(JSON.stringify([rounds, results.map(({ name }) => name)]));`;
  repo.write({ "use.mjs": script }, repo.cues);
  expect(JSON.parse(repo.sh("node use.mjs", repo.cues))).toEqual([2, ["add", "total", "guide"]]);
});
