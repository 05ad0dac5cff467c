import { tool } from "./steps.js";

const signed = (sign, text) => text.split("\n").map((line) => sign + line);

/** How long the model says that it will wait for a call. The mock cannot come back for the rest of the output. */
const patience = { yield_time_ms: 30_000 };

/** Codex's default model calls its tools from JavaScript. */
const script = (name, input, shown = "result") =>
  tool(
    "exec",
    `// @exec: ${JSON.stringify(patience)}\nconst result = await tools.${name}(${JSON.stringify(input)}); text(${shown});`,
  );
const patch = (...lines) => script("apply_patch", ["*** Begin Patch", ...lines, "*** End Patch"].join("\n"));

/** Each CLI's tool for each step. Those with `read` refuse to change a file that the model has not read. */
export const toolCalls = {
  claude: {
    read: ({ path }) => tool("Read", { file_path: path }),
    write: ({ path, text }) => tool("Write", { file_path: path, content: text }),
    edit: ({ path, from, to }) => tool("Edit", { file_path: path, old_string: from, new_string: to }),
    shell: ({ command }) => tool("Bash", { command }),
    mcp: (step) => tool(`mcp__ambit__${step.tool}`, step.input),
    draft: ({ answer }) => tool("StructuredOutput", answer),
  },
  codex: {
    write: ({ path, text }) => patch(`*** Add File: ${path}`, ...signed("+", text.replace(/\n$/, ""))),
    edit: ({ path, from, to }) => patch(`*** Update File: ${path}`, "@@", ...signed("-", from), ...signed("+", to)),
    shell: ({ command }) => script("exec_command", { cmd: command, ...patience }, "result.output"),
    mcp: (step) => script(`mcp__ambit__${step.tool}`, step.input, "result.content.map((part) => part.text).join()"),
  },
  gemini: {
    write: ({ path, text }) => tool("write_file", { file_path: path, content: text }),
    edit: ({ path, from, to }) =>
      tool("replace", { file_path: path, instruction: "Edit it", old_string: from, new_string: to }),
    shell: ({ command }) => tool("run_shell_command", { command }),
    mcp: (step) => tool(`mcp_ambit_${step.tool}`, step.input),
  },
  opencode: {
    write: ({ path, text }) => tool("write", { filePath: path, content: text }),
    edit: ({ path, from, to }) => tool("edit", { filePath: path, oldString: from, newString: to }),
    shell: ({ command }) => tool("bash", { command, description: "Run it" }),
    mcp: (step) => tool(`ambit_${step.tool}`, step.input),
  },
};
