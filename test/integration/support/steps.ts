// What a mock model can do, in no CLI's terms. Paths are absolute, or relative to where the CLI runs.

export const write = (path, text) => ({ kind: "write", path, text });
/** `from` and `to` are whole lines without the last line break, since Codex edits by patch. */
export const edit = (path, from, to) => ({ kind: "edit", path, from, to });
export const shell = (command) => ({ kind: "shell", command });
/** Calls one of Ambit's MCP tools. */
export const mcp = (tool, input = {}) => ({ kind: "mcp", tool, input });
/** Calls a tool by the CLI's own name for it. */
export const tool = (name, input) => ({ kind: "tool", name, input });
/** Ends the turn. */
export const say = (text) => ({ kind: "say", text });
/** Ends the turn with a structured answer. */
export const draft = (answer) => ({ kind: "draft", answer });
/** Answers with an HTTP error, however often it is asked. */
export const fail = (status) => ({ kind: "fail", status });
/** Answers as the CLI's service does when the account has reached its usage limit, until that time. */
export const limit = (resetsAt) => ({ kind: "limit", resetsAt });
