import { acpDialect } from "./acp/dialect.js";
import { claudeDialect } from "./claude/dialect.js";
import { codexDialect } from "./codex/dialect.js";
import type { Dialect } from "./dialect.js";
import { geminiDialect } from "./gemini/dialect.js";
import type { Fields } from "./hooks/fields.js";
import { opencodeDialect } from "./opencode/dialect.js";

/** The built-in agent CLIs. This list is separate from `adapters.ts`, so that the hook does not load the adapters. */
export const dialects = [claudeDialect, codexDialect, geminiDialect, opencodeDialect];

export type AgentName = (typeof dialects)[number]["name"];

export const knownAgents: string[] = dialects.map(({ name }) => name);

export function dialectOf(agent: string): Dialect {
  const dialect = [...dialects, acpDialect].find(({ name }) => name === agent);
  if (!dialect) throw new Error(`There is no hook protocol for "${agent}".`);
  return dialect;
}

/** Guesses which CLI sent a payload, for a hook that was registered without the CLI's name. */
export function guessAgent(payload: unknown): string {
  return (dialects.findLast((dialect) => dialect.recognizes?.((payload ?? {}) as Fields)) ?? claudeDialect).name;
}
