import { basename } from "node:path";
import { launchOf } from "../agents/command.js";
import { UserError } from "../base/errors.js";
import { redact } from "../base/redact.js";
import type { AgentRequest } from "../model/requests.js";
import type { Agent } from "../model/task.js";
import type { Project } from "../workspace/project.js";

/** The agent that a request names, or else the config. Throws unless it could be started. */
export function chooseAgent(
  project: Project,
  { agent, command = [], shell }: AgentRequest & { shell?: string },
): Agent {
  const name = agent ?? (command.length > 0 || shell ? undefined : project.config.agent);
  if (name === undefined && !command[0] && !shell) {
    throw new UserError("no-agent", "No agent command was given.", [
      "Put it last, after two dashes: -- my-agent --its-flags",
      "Or name one from ambit.toml with --agent, or use `ambit claim` and start the agent yourself.",
    ]);
  }
  const chosen = { name, shell, argv: command };
  launchOf(project, chosen);
  return chosen;
}

/** The agent as the journal may hold it. */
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
