import { basename } from "node:path";
import { launchOf } from "../agents/command.js";
import { UserError } from "../base/errors.js";
import { redact } from "../base/redact.js";
import type { AgentRequest } from "../model/requests.js";
import type { Agent } from "../model/task.js";
import type { Project } from "../workspace/project.js";

/** The agent that a request names, or else the config. Throws unless it could be started. */
export function chooseAgent(project: Project, { agent, command = [] }: AgentRequest): Agent {
  const name = agent ?? (command.length > 0 ? undefined : project.config.agent);
  if (name === undefined && !command[0]) {
    throw new UserError("no-agent", "No agent command was given.", [
      "Put it last, after two dashes: -- my-agent --its-flags",
      "Or name one from ambit.toml with --agent, or use `ambit claim` and start the agent yourself.",
    ]);
  }
  const chosen = { name, argv: command };
  launchOf(project, chosen);
  return chosen;
}

/** The agent as the journal may hold it. */
export function withoutSecrets({ name, argv }: Agent): Agent {
  const safe = argv.map(redact);
  return { name, argv: safe, redacted: safe.some((word, index) => word !== argv[index]) || undefined };
}

export function agentName(agent: Agent): string {
  return agent.name ?? basename(agent.argv[0] ?? "");
}
