// The hook protocol of Claude Code, which other CLIs have copied in whole or in part.
import type { HookAnswer } from "../dialect.js";

export const standardEvents = {
  start: "SessionStart",
  prompt: "UserPromptSubmit",
  tool: "PreToolUse",
  result: "PostToolUse",
  stop: "Stop",
};

export function standardReply({ event, deny, context, keepGoing }: HookAnswer): object | undefined {
  if (event === "other") return undefined;
  const hookEventName = standardEvents[event];
  if (deny && event === "tool")
    return { hookSpecificOutput: { hookEventName, permissionDecision: "deny", permissionDecisionReason: deny } };
  const reason = deny ?? keepGoing;
  return reason ? { decision: "block", reason } : contextReply(hookEventName, context);
}

/** The reply to an allowed call. It never says "allow", because that would skip the user's own permission rules. */
export function contextReply(hookEventName: string, context: string | undefined): object | undefined {
  return context ? { hookSpecificOutput: { hookEventName, additionalContext: context } } : undefined;
}
