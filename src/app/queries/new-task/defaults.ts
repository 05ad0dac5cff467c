import { adapterOf } from "../../../agents/adapters.js";
import { launchOf } from "../../../agents/command.js";
import { knownAgents } from "../../../agents/dialects.js";
import { attempt } from "../../../base/attempt.js";
import type { Context } from "../../../context/context.js";
import type { TaskDefaults } from "../../../model/board.js";

/** The agents that a task can be started with by name, and how it lands unless it says otherwise. */
export async function taskDefaults(ctx: Context<"repo" | "settings" | "caller">): Promise<TaskDefaults> {
  const { agent, agents: configured, land } = ctx.settings.config;
  const names = new Set([...(agent ? [agent] : []), ...configured.keys(), ...knownAgents]);
  const agents = [...names].map((name) => ({
    name,
    canDraft: adapterOf(ctx.settings.config, name) !== undefined,
    isInstalled: attempt(() => launchOf(ctx, { name, argv: [] })) !== undefined,
  }));
  return { outcome: "ok", message: "", agents, land };
}
