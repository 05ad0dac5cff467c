import { join } from "node:path";
import { expect, test } from "vitest";
import { agentSetup } from "../support/agent-setup.js";
import { mockModel } from "../support/mock-model.js";
import { mcp, say, shell } from "../support/steps.js";
import { scratchTeam, sharedServer } from "./team.js";

const server = sharedServer();

test("in a team, Codex widens and asks from its sandboxed shell, and asks through MCP", async () => {
  const { repo, machine } = scratchTeam(server.postgres.url);
  const mock = await mockModel([
    shell("ambit widen -w b.txt --why 'a test'"),
    () => shell(`ambit check -- touch ${join(repo.root, "new")}`),
    shell("ambit ask 'Tabs or spaces?'"),
    say("I have asked."),
    mcp("ask", { question: "How many?" }),
  ]);
  agentSetup("codex", repo, mock);
  const one = machine("one");
  const first = await one.ambit("run", "Add retries", "-w", "a.txt", "--agent", "codex");
  const [widened, command] = mock.requests.at(-1).results;
  expect(widened).toContain("now also holds");
  expect(command).toContain("not available inside the sandbox");
  expect(first).toMatchObject({ code: 24, stdout: expect.stringContaining("Tabs or spaces?") });
  const second = await one.ambit("resume", first.task.id, "Spaces");
  expect(second).toMatchObject({ code: 24, stdout: expect.stringContaining("How many?") });
});
