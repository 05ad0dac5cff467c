import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { TurnSpec } from "./adapter.js";

/**
 * The timeout for Ambit's MCP tools. `land` and `check` run the project's tests, so the CLIs' defaults are too short.
 */
export const mcpTimeoutMs = 3_600_000;

export function homeOf(env: NodeJS.ProcessEnv): string {
  return env.HOME || homedir();
}

export function mcpCommand(ambit: string[]): { command: string; args: string[] } {
  const [command, ...args] = [...ambit, "mcp"];
  return { command, args };
}

export function scratchFile({ scratch }: TurnSpec, name: string, content: string | object): string {
  const path = join(scratch, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content), { mode: 0o600 });
  return path;
}

/** Appends the answer's schema to the prompt, for a CLI that has no flag for it. */
export function promptWithSchema({ prompt, answerSchema }: TurnSpec): string {
  if (!answerSchema) return prompt;
  return `${prompt}\n\nAnswer with one JSON object and nothing else. Its JSON Schema:\n${JSON.stringify(answerSchema)}\n`;
}
