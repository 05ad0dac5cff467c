import { launchOf } from "../../../agents/command.js";
import type { Context } from "../../../context/context.js";
import type { Probe } from "./probe.js";

export function configuredAgentProbes(ctx: Context<"repo" | "settings" | "caller">, _deep: boolean): [string, Probe][] {
  return [...ctx.settings.config.agents].map(([name, { command }]) => [
    `agent ${name}`,
    async () => launchOf(ctx, { name, argv: [] }) && command,
  ]);
}
