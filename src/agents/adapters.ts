import type { Adapter } from "./adapter.js";
import { claude } from "./claude.js";
import { codex } from "./codex.js";
import { gemini } from "./gemini.js";
import { opencode } from "./opencode.js";

export const adapters: Map<string, Adapter> = new Map(
  [claude, codex, gemini, opencode].map((adapter) => [adapter.name, adapter]),
);
