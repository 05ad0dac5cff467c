import { expect, test } from "vitest";
import { guessAgent } from "../../src/agents/dialects.js";
import { hookReply } from "../../src/agents/hooks/reply.js";

test.each([
  [{ hook_event_name: "BeforeTool", tool_name: "replace" }, "gemini"],
  [{ hook_event_name: "PreToolUse", tool_name: "apply_patch" }, "codex"],
  [{ hook_event_name: "PreToolUse", tool_name: "Bash" }, "claude"],
  [null, "claude"],
])("a hook that names no CLI takes %j to be from %s", (payload, agent) => {
  expect(guessAgent(payload)).toBe(agent);
});

const standardDenial = {
  hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: "No." },
};

test.each([
  ["claude", standardDenial],
  ["codex", standardDenial],
  ["gemini", { decision: "deny", reason: "No." }],
  ["opencode", { deny: "No." }],
])("%s gets a denial in its own format", (agent, reply) => {
  const call = { event: "tool" as const, session: "s", cwd: "/", edits: [] };
  expect(JSON.parse(hookReply(agent, call, { deny: "No." }).stdout)).toEqual(reply);
});
