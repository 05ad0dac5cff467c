import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { projectWith } from "./support/project.js";
import { draft, edit, fail, mcp, say, shell, write } from "./support/steps.js";

/** As docs/acp.md gives them. */
const commands = { gemini: "gemini --acp", opencode: "opencode acp" };

async function projectOver(cli, command, script) {
  const { repo, mock } = await projectWith(cli, script);
  repo.commit({ "ambit.toml": `agent = "other"\n[agents.other]\nacp = '''${command}'''\n` });
  return { repo, mock };
}

test.each(Object.entries(commands))(
  "%s drafts a scope, is denied a stray edit, takes a review note and lands",
  async (cli, command) => {
    const scope = { write: ["a.txt"], share: [], read: [] };
    const stray = write("stray.txt", "stray\n");
    const first = say("Changed it.\n<commit-message>Count in digits</commit-message>");
    // Gemini hears the reason only after its reply.
    const work = [edit("a.txt", "two", "2"), stray, ...(cli === "gemini" ? [say("It was rejected.")] : [])];
    const rest = [mcp("widen", { write: ["new.txt"], why: "It needs a file" }), write("new.txt", "new\n"), first];
    const { repo, mock } = await projectOver(cli, command, ({ prompt }) =>
      prompt.includes("Draft the scope")
        ? [write("a.txt", "too early\n"), draft(scope)]
        : [...work, ...rest, edit("a.txt", "one", "1"), say("Both are digits now.")],
    );

    const proposed = await repo.ambit("run", "Use digits", "--land", "review");
    expect(proposed.task, proposed.stdout).toMatchObject({
      phase: "proposed",
      answer: expect.stringMatching(/Changed it\.$/),
    });
    const { id } = proposed.task;
    expect(mock.saw("Ambit denied this edit: stray.txt is outside the claim")).toBe(true);
    expect((await repo.events("guard.denied")).map(({ data }) => data.paths)).toEqual([["stray.txt"]]);

    await repo.ambit("tell", id, "The first line too");
    expect((await repo.ambit("wait", id)).task).toMatchObject({ phase: "proposed", answer: "Both are digits now." });
    const last = mock.requests.findLast(({ tools }) => tools.length > 0);
    expect([last.prompt.includes("The first line too"), last.step]).toEqual([true, work.length + rest.length + 1]);
    expect(await repo.events("conversation.started")).toHaveLength(1);

    expect(await repo.ambit("land", id)).toMatchObject({ outcome: "landed" });
    expect(repo.git("show", "--format=%s", "--name-only")).toBe("Count in digits\n\na.txt\nnew.txt");
    expect([repo.read("a.txt"), existsSync(join(repo.root, ".git", "opencode"))]).toEqual(["1\n2\n", false]);
    const usage = (await repo.events("turn.ended")).map(({ data }) => data.usage);
    expect(usage).toMatchObject(Array(2).fill({ outputTokens: expect.any(Number) }));
    const { stdout } = await repo.start(["logs", id], { json: false }).done;
    expect([/edit a\.txt/.test(stdout), stdout.split("Changed it.").length]).toEqual([true, 2]);
  },
);

test.each(Object.entries(commands))("%s is guarded in the sandbox", async (cli, command) => {
  const { repo } = await projectOver(cli, command, [write("stray.txt", "s\n"), edit("a.txt", "two", "2")]);
  const result = await repo.ambit("run", "Use digits", "-w", "a.txt", "--sandbox");
  expect(result, result.stdout).toMatchObject({ outcome: "landed" });
  expect(repo.git("show", "--format=", "--name-only")).toBe("a.txt");
});

test("opencode keeps the user's own rules, and Ambit answers when they make it ask", async () => {
  const steps = [write("docs/guide.txt", "changed\n"), edit("a.txt", "two", "2")];
  const { repo } = await projectOver("opencode", commands.opencode, steps);
  repo.commit({ "opencode.json": JSON.stringify({ permission: { edit: { "*": "ask", "*guide.txt": "deny" } } }) });
  const { task } = await repo.ambit("run", "Use digits", "-w", "a.txt", "-w", "docs/**", "--land", "review");
  expect([repo.saved(task.id, "a.txt"), repo.saved(task.id, "docs/guide.txt")]).toEqual(["one\n2", "guide"]);
});

test.each(Object.entries(commands))("%s hears a message in the turn that is running", async (cli, command) => {
  // Gemini is interrupted at its first edit, and says so in the model's name, which counts as a step.
  const interrupted = [edit("a.txt", "two", "2"), ...(cli === "gemini" ? [say("Interrupted.")] : [])];
  const steps = [shell("touch $CUES/working; await-cue told"), ...interrupted, edit("a.txt", "one", "1")];
  const { repo, mock } = await projectOver(cli, command, steps);
  const running = repo.ambit("run", "Use digits", "-w", "a.txt");
  await repo.awaitCue("working");
  const [{ id: task }] = (await repo.ambit("status")).tasks;
  await repo.ambit("tell", task, "The first line too");
  repo.cue("told");
  expect(await running).toMatchObject({ outcome: "landed" });
  expect([mock.saw("The first line too"), (await repo.events("turn.started")).length]).toEqual([true, 1]);
  expect(repo.read("a.txt")).toMatch(/^1\n/);
});

test("opencode fails when its service refuses the key", async () => {
  const { repo } = await projectOver("opencode", commands.opencode, [edit("a.txt", "two", "2"), fail(401)]);
  const result = await repo.ambit("run", "Use digits", "-w", "a.txt");
  expect(result, result.stdout).toMatchObject({ code: 13 });
  expect(repo.saved(result.task.id, "a.txt")).toBe("one\n2");
});

test("gemini without a key needs a login", async () => {
  const { repo } = await projectOver("gemini", commands.gemini, []);
  delete repo.env.GEMINI_API_KEY;
  expect(await repo.ambit("run", "Use digits", "-w", "a.txt")).toMatchObject({
    code: 13,
    message: expect.stringContaining("needs a login"),
  });
});
