import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { knownAgents } from "../../agents/dialects.js";
import { agentKey, workflowFor, workflowPath } from "../../agents/workflow.js";
import { UserError } from "../../base/errors.js";
import { readText } from "../../base/files.js";
import type { Context } from "../../context/context.js";
import type { Success } from "../../model/outcome.js";
import { requirePerson } from "../tasks/find.js";

/** Writes the `conflict-fix` workflow. An existing workflow file is not changed. */
export function initWorkflow(
  { repo, settings, caller }: Context<"repo" | "settings" | "caller">,
  request: { agent?: string },
): Success {
  requirePerson(caller, "write a workflow");
  const agent = request.agent ?? settings.config.agent;
  const key = agentKey(agent ?? "");
  if (agent === undefined || !(key || settings.config.agents.has(agent)) || !/^\w[\w.-]*$/.test(agent)) {
    const fact =
      agent === undefined
        ? "The workflow needs an agent to resolve conflicts."
        : `The workflow cannot start an agent named "${agent}".`;
    throw new UserError("no-agent", fact, [
      `Name one with --agent: ${knownAgents.join(", ")}, or a plain name from [agents] in ambit.toml.`,
    ]);
  }
  const file = join(repo.checkout, workflowPath);
  const [text, existing] = [workflowFor(agent), readText(file)];
  if (existing !== undefined) {
    const isSame = existing.replaceAll("\r\n", "\n") === text;
    return {
      outcome: "unchanged",
      message: `${file} ${isSame ? "is up to date" : "exists, and was left as it is. To write it again, delete it first"}.`,
    };
  }
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  const secret = key ? `add the repository secret ${key}` : "add the steps that install your agent";
  return { outcome: "ok", message: `Wrote ${file}. Commit it with ambit.toml, and ${secret}.` };
}
