import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { trustProject } from "./support/agent-setup.js";
import { mcp, write } from "./support/steps.js";
import { adapterBench } from "./support/turn.js";

/** Headless, and accepting edits in the CLI's own folders as a user at its prompt would. */
const usersArguments = {
  gemini: ["--approval-mode", "auto_edit"],
  opencode: ["run"],
};

// Claude Code and Codex are in sessions.test.ts.
test.each(["gemini", "opencode"])("%s, self-started, is guarded and can work in a workspace", async (name) => {
  const { repo, mock, adapter, program, workspace, ambit, run } = await adapterBench(name, () => [
    mcp("widen", { write: ["b.txt"], why: "a test" }),
    write("forbidden.txt", "x\n"),
    write(join(workspace, "b.txt"), "hi\n"),
  ]);
  adapter.settings.install(repo.root, { ambit, writable: dirname(workspace), instructions: "Claim before you edit." });
  trustProject(name, repo);

  expect((await run([program, ...usersArguments[name]], { cwd: repo.root, input: "Do the work" })).code).toBe(0);
  const [widened, denied] = mock.requests.at(-1).results;
  expect(widened).toContain("Widened");
  expect(denied).toContain("Another task holds it");
  expect(mock.saw("Claim before you edit.")).toBe(true);
  expect(repo.read("b.txt", workspace)).toBe("hi\n");
});
