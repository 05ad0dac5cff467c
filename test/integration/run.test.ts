import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scratchRepo } from "../support/repo.js";
import { agentNames } from "./support/agent-setup.js";
import { tokensPerReply } from "./support/apis.js";
import { projectWith } from "./support/project.js";
import { draft, edit, mcp, say, shell, write } from "./support/steps.js";

function purposeOf({ prompt }) {
  if (prompt.includes("Draft the scope of a task")) return "draft";
  return prompt.includes("fails its checks") ? "repair" : "work";
}

describe.each(agentNames)("ambit run --agent %s", (name) => {
  test("drafts a scope, is guarded, widens, repairs a failed check, lands, and is counted", async () => {
    const scripts = {
      draft: [draft({ write: ["a.txt"], share: [], read: [] })],
      work: [
        edit("a.txt", "two", "broken"),
        write("docs/new.txt", "x\n"),
        mcp("widen", { write: ["b.txt"], why: "asked by tool" }),
        write("b.txt", "b\n"),
        shell("ambit widen -w c.txt --why 'asked by command'"),
        write("c.txt", "c\n"),
      ],
    };
    // A repair goes on in the same conversation.
    scripts.repair = [...scripts.work, say("Done."), edit("a.txt", "broken", "mended")];
    const { repo, mock, run } = await projectWith(name, (request) => scripts[purposeOf(request)]);
    const last = (purpose) => mock.requests.findLast((request) => purposeOf(request) === purpose);
    await repo.claim("Rewrite the guide", ["-w", "docs"]);

    const result = await run("Add retries");
    expect(result, result.stderr).toMatchObject({ code: 0, outcome: "landed" });
    expect(result.notes).toBeUndefined();
    expect(result.stderr).toContain("Drafted: ");
    expect(last("draft").prompt).toContain("Rewrite the guide");
    const [, denied, byTool, , byCommand] = last("work").results;
    expect(denied).toMatch(/outside the claim.*Rewrite the guide.*ambit widen/s);
    expect(byTool).toContain("now also holds");
    expect(byCommand).toContain("now also holds");
    expect(last("repair").prompt).toContain("a.txt must be whole");
    expect(repo.git("show", "--format=", "--name-only")).toBe("a.txt\nb.txt\nc.txt");
    expect(repo.read("a.txt")).toBe("one\nmended\n");
    expect(await repo.events("claim.lapsed")).toEqual([]);

    const { length } = mock.requests;
    const spent = {
      turns: 3,
      inputTokens: tokensPerReply.input * length,
      cachedTokens: tokensPerReply.cached * length,
      outputTokens: tokensPerReply.output * length,
      turnsWithoutCost: name === "claude" ? 0 : 3,
    };
    expect(await repo.ambit("show", result.task.id)).toMatchObject({ task: { spent }, totals: spent });
  });

  test("asks the model nothing when refused, and is caught at the exit after a shell write", async () => {
    const { repo, mock, run } = await projectWith(name, [shell("echo x > stray.txt")]);
    await repo.claim("Rewrite the guide", ["-w", "docs"]);
    expect(await run("Fix a typo", "-w", "docs/guide.txt")).toMatchObject({ code: 10, outcome: "not-granted" });
    expect(mock.requests).toEqual([]);
    expect((await repo.ambit("status")).totals).toMatchObject({ refusedRuns: 1, turns: 0 });

    const tip = repo.tip();
    expect(await run("Add retries", "-w", "a.txt")).toMatchObject({ code: 11, undeclared: ["stray.txt"] });
    expect(repo.tip()).toBe(tip);
  });
});

test("a turn whose CLI never called the guard says so", async () => {
  const { repo } = await projectWith("claude", [shell("echo x > a.txt")]);
  const { code, notes } = await repo.ambit("run", "Add retries", "-w", "a.txt", "--agent", "claude", "--", "--bare");
  expect({ code, notes }).toEqual({ code: 0, notes: [expect.stringContaining("never called the write guard")] });
});

describe("ambit run --sandbox", () => {
  test("a command writes only its workspace and temporary folder, and still reaches Ambit", async () => {
    const repo = scratchRepo({ "a.txt": "a\n", "ambit.toml": `[checks]\ntest = "true"\n` });
    const script = `
      for f in "$TMPDIR/new" ../new "$HOME/new" ${repo.root}/new ${repo.root}/.git/ambit/new; do
        touch "$f" 2>/dev/null && echo yes || echo no
      done > a.txt
      ambit widen -w b.txt --why 'a test'
      ambit check
      ! ambit check -- touch ${repo.root}/new 2> b.txt || exit 1`;
    const result = await repo.run("Try the walls", ["-w", "a.txt", "--sandbox"], script).done;
    expect(result, result.stderr).toMatchObject({ code: 0, outcome: "landed", outside: [] });
    expect(repo.read("a.txt")).toBe("yes\nno\nno\nno\nno\n");
    expect(repo.read("b.txt")).toContain("not available inside the sandbox");
  });

  test.each(["claude", "codex"])("%s is confined, and the draft, the guard and widening work", async (name) => {
    const work = () => [
      shell(`echo x > ${repo.root}/escaped.txt`),
      write("b.txt", "b\n"),
      mcp("widen", { write: ["b.txt"], why: "asked by tool" }),
      write("b.txt", "b\n"),
      shell("ambit widen -w c.txt --why 'asked by command' && echo c > c.txt"),
    ];
    const { repo, mock, run } = await projectWith(name, (request) =>
      purposeOf(request) === "draft" ? [draft({ write: ["a.txt"], share: [], read: [] })] : work(),
    );
    const result = await run("Add retries", "--sandbox");
    expect(result, result.stderr).toMatchObject({ code: 0, outcome: "landed" });
    expect(result.notes).toBeUndefined();
    const [escaped, denied] = mock.requests.at(-1).results;
    expect(escaped).toMatch(/read-only file system/i);
    expect(existsSync(join(repo.root, "escaped.txt"))).toBe(false);
    expect(denied).toContain("outside the claim");
    expect(repo.git("show", "--format=", "--name-only")).toBe("b.txt\nc.txt");
  });
});
