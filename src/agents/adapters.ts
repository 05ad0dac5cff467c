import { basename } from "node:path";
import { invocationsOf } from "../base/command-line.js";
import type { Config } from "../config/config.js";
import { acpAdapter } from "./acp/adapter.js";
import type { Adapter, TurnAdapter } from "./adapter.js";
import { claude } from "./claude/adapter.js";
import { codex } from "./codex/adapter.js";
import type { AgentName } from "./dialects.js";
import { gemini } from "./gemini/adapter.js";
import { opencode } from "./opencode/adapter.js";

/** The adapter of each built-in agent CLI. This does not compile if a CLI in `dialects.ts` has none. */
export const adapters: Map<string, Adapter> = new Map(
  Object.entries({ claude, codex, gemini, opencode } satisfies Record<AgentName, Adapter>),
);

/** The built-in agent that a command starts, by its program or, as after `npx`, by its package. */
export function builtInAgentOf(command: string): Adapter | undefined {
  const [program = "", ...args] = invocationsOf(command).at(-1) ?? [];
  const packages = args.map((arg) => arg.replace(/(?<=.)@.*/, ""));
  return adapters.get(basename(program)) ?? [...adapters.values()].find((it) => packages.includes(it.npmPackage));
}

/** The adapter for an agent's name. A plain command has none. An entry in `ambit.toml` replaces a built-in agent. */
export function adapterOf({ agents }: Config, name: string | undefined): TurnAdapter | undefined {
  if (name === undefined) return undefined;
  const entry = agents.get(name);
  if (!entry) return adapters.get(name);
  if (!entry.acp) return undefined;
  return acpAdapter(name, entry.acp, builtInAgentOf(entry.command));
}
