import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { TurnSpec } from "./adapter.js";

/** A `land` or a `check` lasts as long as the project's tests, and the CLIs give up on a tool much sooner. */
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

/** For a CLI that has no flag for a schema. */
export function promptWithSchema({ prompt, answerSchema }: TurnSpec): string {
  if (!answerSchema) return prompt;
  return `${prompt}\n\nAnswer with one JSON object and nothing else. Its JSON Schema:\n${JSON.stringify(answerSchema)}\n`;
}
