import { messageOf, UserError } from "../base/errors.js";

/** As the kernel, git and SQLite say it. */
const readOnly = /read-only file system|readonly database/i;

/** A CLI that confines its shell, as Codex does, leaves its MCP servers free. Any other error is given back. */
export function explainReadOnly(error: unknown): unknown {
  if (!readOnly.test(messageOf(error))) return error;
  const { code, hints } = error instanceof UserError ? error : { code: "read-only", hints: [] };
  return new UserError(code, messageOf(error), [
    "If this is an agent's shell that may not write .git, use Ambit's MCP tool of the same name instead.",
    ...hints,
  ]);
}
