import type { Dialect } from "../dialect.js";
import { replacement, wholeFile } from "../hooks/edits.js";
import { contextReply } from "../hooks/standard.js";

const events = {
  start: "SessionStart",
  prompt: "BeforeAgent",
  tool: "BeforeTool",
  result: "AfterTool",
  stop: "AfterAgent",
};

export const geminiDialect: Dialect<"gemini"> = {
  name: "gemini",
  events,
  editTools: {
    write_file: wholeFile("file_path"),
    replace: replacement("file_path", "old_string", "new_string", "allow_multiple"),
  },
  shellTool: "run_shell_command",
  shellFolder: "dir_path",
  mcpPrefix: "mcp_ambit_",
  resultKeys: ["text", "content", "llmContent", "stdout", "stderr"],
  contextAfterTool: true,
  timeoutInMs: true,
  projectVariable: "GEMINI_PROJECT_DIR",
  recognizes: (payload) => /^(Before|After)/.test(String(payload.hook_event_name)),
  reply({ event, deny, context, keepGoing }) {
    if (event === "other") return undefined;
    const reason = deny ?? keepGoing;
    return reason ? { decision: "deny", reason } : contextReply(events[event], context);
  },
};
