import type { Adapter } from "./adapter.js";
import { claude } from "./claude/adapter.js";
import { codex } from "./codex/adapter.js";
import type { AgentName } from "./dialects.js";
import { gemini } from "./gemini/adapter.js";
import { opencode } from "./opencode/adapter.js";

/** The adapter of each built-in agent CLI. This does not compile if a CLI in `dialects.ts` has none. */
export const adapters: Map<string, Adapter> = new Map(
  Object.entries({ claude, codex, gemini, opencode } satisfies Record<AgentName, Adapter>),
);
