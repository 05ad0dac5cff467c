import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { until } from "../support/repo.js";
import { agentNames } from "./support/agent-setup.js";
import { tokensPerReply } from "./support/apis.js";
import { codexAsAtHome, projectWith } from "./support/project.js";
import { limit, say, shell } from "./support/steps.js";

const conversationFolders = {
  claude: ".claude/projects",
  codex: ".codex/sessions",
  gemini: ".gemini/tmp",
  opencode: ".local/share/opencode",
};

const occurrences = (text, part) => text.split(part).length - 1;

function expectEachReplyCountedOnce(totals, mock) {
  expect(totals.outputTokens).toBe(tokensPerReply.output * mock.requests.length);
}

describe.each(agentNames)("the conversation of %s", (name) => {
  const args = name === "codex" ? ["--", ...codexAsAtHome] : [];

  test("takes a review note, and is replaced by the history when it is gone", async () => {
    const script = [
      shell("echo first > a.txt"),
      say("Should it be louder?"),
      shell("echo SECOND > a.txt"),
      say("Louder now."),
    ];
    const { repo, mock, run } = await projectWith(name, ({ prompt }) =>
      prompt.includes("What was said before") ? [shell("echo third > a.txt")] : script,
    );
    const first = await run("Reword a", "-w", "a.txt", "--land", "review");
    expect(first, first.stderr).toMatchObject({ outcome: "proposed", task: { answer: "Should it be louder?" } });
    const { id } = first.task;

    const second = await repo.ambit("resume", id, "Use capitals");
    expect(second, second.stderr).toMatchObject({ outcome: "proposed", task: { answer: "Louder now." } });
    const { text, prompt } = mock.requests.at(-1);
    expect(text).toContain("Should it be louder?");
    expect([occurrences(prompt, "Reword a"), occurrences(prompt, "Use capitals")]).toEqual([1, 1]);

    rmSync(join(repo.env.HOME, conversationFolders[name]), { recursive: true });
    const third = await repo.ambit("resume", id, "Calm down");
    expect(third, third.stderr).toMatchObject({ outcome: "proposed", task: { spent: { turns: 3 } } });
    expect(third.notes).toContainEqual(expect.stringContaining("could not resume its conversation"));
    expect(mock.requests.at(-1).prompt).toMatch(/Reword a.*louder\?.*Use capitals.*Louder now.*Calm down/s);
    expect(repo.saved(id, "a.txt")).toBe("third");
    expectEachReplyCountedOnce((await repo.ambit("status")).totals, mock);
  });

  test("hears a message while it runs, and goes on in a follow-up in another folder", async () => {
    const tell = async () => {
      const [{ id }] = (await repo.ambit("status")).tasks;
      expect(await repo.ambit("tell", id, "Use the helper")).toMatchObject({
        code: 0,
        task: { unheard: ["Use the helper"] },
      });
      return shell("echo told > a.txt");
    };
    const script = [shell("echo first > a.txt"), tell, say("Used it."), shell("pwd > a.txt"), say("Followed up.")];
    const { repo, mock, run } = await projectWith(name, script);
    const first = await run("Reword a", "-w", "a.txt");
    expect(first, first.stderr).toMatchObject({ outcome: "landed", task: { spent: { turns: 1 } } });
    expect(occurrences(mock.requests.at(-1).text, "Use the helper")).toBe(1);

    const other = await repo.claim("Take the old workspace", ["-w", "docs"]);
    const { task } = await repo.ambit("tell", first.task.id, "Say where you are");
    const second = await repo.ambit("wait", task.id);
    expect(second, second.stdout).toMatchObject({ outcome: "landed", task: { answer: "Followed up." } });
    expect(second.task.workspace).not.toBe(first.task.workspace);
    expect(repo.read("a.txt")).toBe(`${second.task.workspace}\n`);
    expect(repo.read("a.txt", other.workspace)).toBe("told\n");
    expect(mock.requests.at(-1).text).toContain("Used it.");
    expectEachReplyCountedOnce((await repo.ambit("status")).totals, mock);
  });

  test("is resumed after its supervisor and the CLI were killed", async () => {
    let isKilled = false;
    const afterKill = () => (isKilled ? say("Went on.") : new Promise(() => {}));
    const { repo, mock } = await projectWith(name, [shell("echo before-the-kill | tee a.txt"), afterKill]);
    const running = repo.start(["run", "Reword a", "-w", "a.txt", "--agent", name, ...args]);
    await until(() => mock.requests.some(({ step }) => step === 1));
    const [{ subject, data }] = await repo.events("turn.started");
    running.child.kill("SIGKILL");
    process.kill(-data.process.pid, "SIGKILL");
    await running.done;
    isKilled = true;

    const resumed = await repo.ambit("resume", subject);
    expect(resumed, resumed.stderr).toMatchObject({ outcome: "landed" });
    expect(await repo.events("conversation.started")).toHaveLength(1);
    expect(mock.requests.at(-1).results.join()).toContain("before-the-kill");
  });

  test("reports when its usage limit is reset", async () => {
    const resetsAt = Date.now() + 2 * 3_600_000;
    const { repo, run } = await projectWith(name, [limit(resetsAt)]);
    // Claude Code names the time only to a subscriber.
    if (name === "claude") Object.assign(repo.env, { ANTHROPIC_API_KEY: "", CLAUDE_CODE_OAUTH_TOKEN: "dummy" });
    const result = await run("Reword a", "-w", "a.txt");
    expect(result, result.stderr).toMatchObject({
      code: 13,
      message: expect.stringContaining("The limit is reset at"),
    });
    // Codex gives the time to the minute, and OpenCode adds a random delay.
    expect(Math.abs(Date.parse(result.resetsAt) - resetsAt)).toBeLessThan(120_000);
  });
});
