import { builtInAgentOf } from "../../../agents/adapters.js";
import { launchOf } from "../../../agents/command.js";
import { knownAgents } from "../../../agents/dialects.js";
import { redact } from "../../../base/redact.js";
import { shorten } from "../../../base/words.js";
import type { AcpConfig } from "../../../config/config.js";
import type { Context } from "../../../context/context.js";
import type { Finding } from "../../../model/outcome.js";
import { type Probe, warning } from "./probe.js";

type Given = Context<"repo" | "settings" | "caller" | "signal">;

/** The protocol has no way to ask about these. */
const unknowable =
  "It does not say whether it asks before it writes, or reports usage. The exit check holds either way.";

/** By the name that an agent gives: what it lacks if Ambit cannot set it up, and the setting with which a user can. */
const habits = new Map([
  [
    "OpenCode",
    {
      setting: /OPENCODE_PERMISSION/,
      advice: 'It writes without asking. Ambit adds the write guard only to a command that names it: "opencode acp"',
    },
  ],
  [
    "gemini-cli",
    {
      setting: /--skip-trust|GEMINI_CLI_TRUST_WORKSPACE/,
      advice: "It gets Ambit's MCP tools only in a folder that it trusts. To trust each workspace, add: --skip-trust",
    },
  ],
]);

async function acpAgent(ctx: Given, agent: string, command: string, acp: AcpConfig, deep: boolean): Promise<Finding[]> {
  const name = `agent ${agent}`;
  const { argv } = launchOf(ctx, { name: agent, argv: [] });
  const { shakeHands } = await import("../../../agents/acp/handshake.js");
  const { offer, failure } = await shakeHands(ctx, argv, acp, deep);
  if (failure || !offer) return [{ name, status: "problem", detail: `${redact(command)}\nIt ${failure}` }];
  const isSetUp = builtInAgentOf(command)?.overAcp !== undefined;
  const habit = isSetUp ? undefined : habits.get(offer.name ?? "");
  const lines = [
    redact(command),
    `${shorten(`${offer.name ?? "It"} ${offer.version ?? ""}`, 80)} speaks the Agent Client Protocol.`,
    ...(knownAgents.includes(agent) ? [`It replaces the built-in agent ${agent}.`] : []),
    deep ? "It opened a conversation. No prompt was sent." : "To try its login: ambit doctor --deep",
    isSetUp ? "Ambit knows this program, and sets it up for the write guard and the MCP tools." : unknowable,
    ...(habit && !habit.setting.test(command) ? [habit.advice] : []),
  ];
  const forgets =
    "It cannot go on with a conversation (no session/load or session/resume). Each later turn gets the task's history instead.";
  const found: Finding = { name, status: "ok", detail: lines.join("\n") };
  return [offer.reopensWith ? found : warning(name, `${found.detail}\n${forgets}`)];
}

export function configuredAgentProbes(ctx: Given, deep: boolean): [string, Probe][] {
  return [...ctx.settings.config.agents].map(([name, { command, acp }]) => [
    `agent ${name}`,
    async () => (acp ? acpAgent(ctx, name, command, acp, deep) : launchOf(ctx, { name, argv: [] }) && command),
  ]);
}
