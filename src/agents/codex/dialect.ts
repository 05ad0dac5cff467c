import type { Dialect } from "../dialect.js";
import { patchIn } from "../hooks/patch.js";
import { standardEvents, standardReply } from "../hooks/standard.js";

export const codexDialect: Dialect<"codex"> = {
  name: "codex",
  events: standardEvents,
  editTools: { apply_patch: patchIn("command") },
  shellTool: "Bash",
  mcpPrefix: "mcp__ambit__",
  // Codex runs each command in its own PID namespace, so a command cannot find its session by its parent processes.
  sessionVariables: ["CODEX_SESSION_ID", "CODEX_THREAD_ID"],
  recognizes: (payload) => payload.tool_name === "apply_patch",
  reply: standardReply,
};
