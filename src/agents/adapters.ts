import type { Adapter } from "./adapter.js";
import { claude } from "./claude/adapter.js";
import { codex } from "./codex/adapter.js";
import { gemini } from "./gemini/adapter.js";
import { opencode } from "./opencode/adapter.js";

export const adapters: Map<string, Adapter> = new Map(
  [claude, codex, gemini, opencode].map((adapter) => [adapter.name, adapter]),
);
