import { messageOf, UserError } from "../base/errors.js";

/** The error messages of the kernel, git and SQLite for a read-only location. */
const readOnly = /read-only file system|readonly database/i;

/**
 * Adds a hint to a read-only error, and returns any other error unchanged. A CLI that sandboxes its shell, as Codex
 * does, does not sandbox its MCP servers, so the MCP tool works where the command fails.
 */
export function explainReadOnly(error: unknown): unknown {
  if (!readOnly.test(messageOf(error))) return error;
  const { code, hints } = error instanceof UserError ? error : { code: "read-only" as const, hints: [] };
  return new UserError(code, messageOf(error), [
    "If this is an agent's shell that may not write .git, use Ambit's MCP tool of the same name instead.",
    ...hints,
  ]);
}
