import { expect, test } from "vitest";
import { until } from "../support/repo.js";
import { agentNames } from "./support/agent-setup.js";
import { projectWith } from "./support/project.js";
import { edit, mcp, say, write } from "./support/steps.js";

test.each(agentNames)(
  "%s waits for a held file, and goes on in the same conversation on top of the holder's work",
  async (name) => {
    const { repo, mock, run } = await projectWith(name, [
      write("b.txt", "half\n"),
      edit("a.txt", "two", "too early"),
      mcp("widen", { write: ["a.txt"], why: "It lists b", wait: true }),
      say("I wait for a.txt."),
      edit("a.txt", "held", "held, and b"),
    ]);
    const holder = await repo.claim("Reword a", ["-w", "a.txt", "--land", "review"], { "a.txt": "held\ntwo\n" });
    const running = run("Add b", "--name", "b", "-w", "b.txt");
    await until(async () => (await repo.events("turn.ended")).length > 0, "the first turn to end");
    const [, denied, told] = mock.requests.findLast(({ step }) => step === 3).results;
    expect(denied).toMatch(/Reword a.*--wait/s);
    expect(told).toContain("End your turn now");
    expect((await repo.task("b")).state).toBe(`needs a.txt, and waits for ${holder.id}`);

    await repo.ambit("propose", holder.id);
    const result = await running;
    expect(result, result.stderr).toMatchObject({
      outcome: "queued",
      task: { parents: [holder.id], spent: { turns: 2 } },
    });
    expect(await repo.events("conversation.started")).toHaveLength(1);
    const { text, prompt } = mock.requests.at(-1);
    expect(text).toContain("I wait for a.txt.");
    expect(prompt).toContain(`This folder has the work of ${holder.id}`);

    await repo.ambit("land", holder.id);
    expect((await repo.ambit("wait", "b")).outcome).toBe("landed");
    expect(repo.git("log", "-2", "--format=%s")).toBe("Add b\nReword a");
    expect([repo.read("a.txt"), repo.read("b.txt")]).toEqual(["held, and b\ntwo\n", "half\n"]);
  },
);
