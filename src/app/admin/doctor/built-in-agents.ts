import which from "which";
import { knownAgents } from "../../../agents/dialects.js";
import type { Context } from "../../../context/context.js";
import type { Probe } from "./probe.js";

/** Only looks for the agent CLIs on the PATH, because starting one may update it or ask for a login. */
async function agentClis(): Promise<string> {
  return knownAgents.map((name) => `${name}: ${which.sync(name, { nothrow: true }) ?? "not installed"}`).join("\n");
}

export function builtInAgentProbes(_ctx: Context<"repo" | "settings" | "caller">, _deep: boolean): [string, Probe][] {
  return [["agent CLIs", agentClis]];
}
