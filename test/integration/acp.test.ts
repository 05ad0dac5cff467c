import { expect, test } from "vitest";
import { projectWith } from "./support/project.js";
import { draft, edit, mcp, say, write } from "./support/steps.js";

/** As docs/acp.md gives them. */
const commands = {
  gemini: "gemini --acp --skip-trust",
  opencode: `OPENCODE_PERMISSION='{"edit":"ask","bash":"ask"}' opencode acp`,
};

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
    // Gemini goes on after a rejection, and OpenCode ends its reply.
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
    expect(repo.read("a.txt")).toBe("1\n2\n");
    const usage = (await repo.events("turn.ended")).map(({ data }) => data.usage);
    expect(usage).toMatchObject(Array(2).fill({ outputTokens: expect.any(Number) }));
    const { stdout } = await repo.start(["logs", id], { json: false }).done;
    expect([/edit a\.txt/.test(stdout), stdout.split("Changed it.").length]).toEqual([true, 2]);
  },
);

test("opencode writes without asking by default, in the sandbox too, and the exit check holds its task", async () => {
  const { repo } = await projectOver("opencode", "opencode acp", [
    edit("a.txt", "two", "2"),
    write("stray.txt", "s\n"),
  ]);
  const result = await repo.ambit("run", "Use digits", "-w", "a.txt", "--sandbox");
  expect(result, result.stdout).toMatchObject({ outcome: "scope-violation", task: { phase: "held" } });
  expect([repo.saved(result.task.id, "stray.txt"), repo.read("a.txt")]).toEqual(["s", "one\ntwo\n"]);
});

test("gemini is guarded in the sandbox", async () => {
  const { repo } = await projectOver("gemini", commands.gemini, [write("stray.txt", "s\n"), edit("a.txt", "two", "2")]);
  const result = await repo.ambit("run", "Use digits", "-w", "a.txt", "--sandbox");
  expect(result, result.stdout).toMatchObject({ outcome: "landed" });
  expect(repo.git("show", "--format=", "--name-only")).toBe("a.txt");
});

test("gemini without a key needs a login", async () => {
  const { repo } = await projectOver("gemini", commands.gemini, []);
  delete repo.env.GEMINI_API_KEY;
  expect(await repo.ambit("run", "Use digits", "-w", "a.txt")).toMatchObject({
    code: 13,
    message: expect.stringContaining("needs a login"),
  });
});
