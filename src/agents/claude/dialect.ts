import type { Dialect } from "../dialect.js";
import { pathOnly, replacement, wholeFile } from "../hooks/edits.js";
import { standardEvents, standardReply } from "../hooks/standard.js";

export const claudeDialect: Dialect<"claude"> = {
  name: "claude",
  events: standardEvents,
  editTools: {
    Write: wholeFile("file_path"),
    Edit: replacement("file_path", "old_string", "new_string", "replace_all"),
    MultiEdit: pathOnly("file_path"),
    NotebookEdit: pathOnly("notebook_path"),
  },
  shellTool: "Bash",
  mcpPrefix: "mcp__ambit__",
  projectVariable: "CLAUDE_PROJECT_DIR",
  reply: standardReply,
};
