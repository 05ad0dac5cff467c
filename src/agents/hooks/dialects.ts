import { type EditReader, pathOnly, replacement, wholeFile } from "./edits.js";
import { requiredText } from "./fields.js";
import { patchEdits } from "./patch.js";

/** What one CLI calls things in its hooks. Hooks are both registered and read from this, so the two cannot drift. */
export interface Dialect {
  events: Record<"start" | "prompt" | "tool" | "result" | "stop", string>;
  editTools: Record<string, EditReader>;
  shellTool: string;
  /** The shell tool's parameter for a folder to run in. */
  shellFolder?: string;
  /** Begins the names of Ambit's own MCP tools. */
  mcpPrefix: string;
  /** Text for the model can be added only after a tool has run. */
  contextAfterTool?: boolean;
}

const events = {
  start: "SessionStart",
  prompt: "UserPromptSubmit",
  tool: "PreToolUse",
  result: "PostToolUse",
  stop: "Stop",
};

const patchIn =
  (key: string): EditReader =>
  (input) =>
    patchEdits(requiredText(input, key));

const dialects: Record<string, Dialect> = {
  claude: {
    events,
    editTools: {
      Write: wholeFile("file_path"),
      Edit: replacement("file_path", "old_string", "new_string", "replace_all"),
      MultiEdit: pathOnly("file_path"),
      NotebookEdit: pathOnly("notebook_path"),
    },
    shellTool: "Bash",
    mcpPrefix: "mcp__ambit__",
  },
  codex: {
    events,
    editTools: { apply_patch: patchIn("command") },
    shellTool: "Bash",
    mcpPrefix: "mcp__ambit__",
  },
  gemini: {
    events: {
      start: "SessionStart",
      prompt: "BeforeAgent",
      tool: "BeforeTool",
      result: "AfterTool",
      stop: "AfterAgent",
    },
    editTools: {
      write_file: wholeFile("file_path"),
      replace: replacement("file_path", "old_string", "new_string", "allow_multiple"),
    },
    shellTool: "run_shell_command",
    shellFolder: "dir_path",
    mcpPrefix: "mcp_ambit_",
    contextAfterTool: true,
  },
  opencode: {
    events,
    editTools: {
      write: wholeFile("filePath"),
      edit: replacement("filePath", "oldString", "newString", "replaceAll"),
      apply_patch: patchIn("patchText"),
    },
    shellTool: "bash",
    shellFolder: "workdir",
    mcpPrefix: "ambit_",
  },
};

export function dialectOf(agent: string): Dialect {
  if (!Object.hasOwn(dialects, agent)) throw new Error(`There is no hook protocol for "${agent}".`);
  return dialects[agent] as Dialect;
}

/** The CLIs that have an adapter, each by the name of its program. */
export const knownAgents = Object.keys(dialects);
