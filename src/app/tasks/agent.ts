import { basename } from "node:path";
import { launchOf, runsProjectScript } from "../../agents/command.js";
import { knownAgents } from "../../agents/dialects.js";
import { parseDuration } from "../../base/duration.js";
import { UserError } from "../../base/errors.js";
import { redact } from "../../base/redact.js";
import type { Context } from "../../context/context.js";
import type { TurnRequest } from "../../model/requests.js";
import type { Agent } from "../../model/task.js";

/** Returns the agent that the request names, or else the configured agent. Throws if it cannot be started. */
export async function chooseAgent(
  ctx: Context<"repo" | "settings" | "caller">,
  request: TurnRequest & Pick<Agent, "shell" | "from"> & { scriptMayBeMissing?: boolean },
  timeoutMs = parseDuration(request.timeout ?? ""),
): Promise<Agent> {
  const { agent, command = [], shell, sandbox, interactive } = request;
  const name = agent ?? (command.length > 0 || shell ? undefined : ctx.settings.config.agent);
  if (name === undefined && !command[0] && !shell) {
    throw new UserError("no-agent", "No agent command was given.", [
      "Put it last, after two dashes: -- my-agent --its-flags",
      `Or name one with --agent (${knownAgents.join(", ")}, or one from ambit.toml), or use \`ambit claim\` and start the agent yourself.`,
    ]);
  }
  // A plain command may not read its prompt, so a repair turn would only repeat the same work.
  const repairTurns = ctx.settings.config.repairTurns ?? (name === undefined ? 0 : 2);
  const chosen = {
    name,
    shell,
    argv: command,
    from: request.from ?? ctx.caller.place.cwd,
    repairTurns,
    sandbox,
    interactive,
    timeoutMs,
  };
  if (!request.scriptMayBeMissing || !runsProjectScript(ctx.settings, chosen)) launchOf(ctx, chosen);
  if (interactive && !(process.stdin.isTTY && process.stdout.isTTY)) {
    throw new UserError("no-terminal", "--interactive needs a terminal, but the input or output is not a terminal.", [
      "Run it in a terminal, or leave the flag out.",
    ]);
  }
  if (sandbox) await (await import("../../agents/sandbox.js")).requireSandbox();
  return chosen;
}

/** Returns the agent with secrets redacted, for storing in the journal. */
export function withoutSecrets(agent: Agent): Agent {
  const safe = { ...agent, argv: agent.argv.map(redact), shell: agent.shell && redact(agent.shell) };
  return {
    ...safe,
    redacted: safe.shell !== agent.shell || safe.argv.some((word, index) => word !== agent.argv[index]) || undefined,
  };
}

export function agentName(agent: Agent): string {
  return agent.name ?? basename(agent.shell?.trim().split(/\s/)[0] ?? agent.argv[0] ?? "");
}

export function lostCommand(id: string): UserError {
  return new UserError("no-agent", `The command of ${id} held a secret, which was not stored.`, [
    `Give it again: ambit resume ${id} -- COMMAND`,
  ]);
}
