import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { knownAgents } from "../../agents/dialects.js";
import { agentSecrets, workflowFor, workflowPath } from "../../agents/workflow.js";
import { installsFromRegistry, pinnedSource, sourceForms } from "../../agents/workflow-install.js";
import { UserError } from "../../base/errors.js";
import { listFolder, readText } from "../../base/files.js";
import type { Context } from "../../context/context.js";
import type { Success } from "../../model/outcome.js";
import { requirePerson } from "../tasks/find.js";

/** What is wrong with a workflow that an earlier Ambit wrote, and how to replace it. */
function workflowWarning(path: string, text: string): string | undefined {
  const code = text.replace(/(^|\s)#.*/g, "$1");
  const isBlocked =
    path.startsWith(".github/") && /\bpull_request_target\b/.test(code) && /\bambit worker\b/.test(code);
  const fact = installsFromRegistry(text)
    ? "installs Ambit from npm, under a name that this project does not own. Whoever takes that name gets the job's secrets"
    : isBlocked && "starts on pull_request_target, which GitHub blocks by default in a public repository";
  if (!fact) return undefined;
  const agent = /\bambit worker\b.*--agent (\w[\w.-]*)/.exec(code)?.[1] ?? "NAME";
  return `${path} ${fact}.\nDelete that file, and run: ambit init --workflow --agent ${agent} --source URL#COMMIT\nThen add your own steps to it again.`;
}

/** One warning for each workflow in the checkout that should be written again. */
export function unsafeWorkflows(checkout: string): string[] {
  return [".github", ".gitea", ".forgejo"]
    .flatMap((forge) => listFolder(join(checkout, forge, "workflows")).map((name) => `${forge}/workflows/${name}`))
    .filter((path) => /\.ya?ml$/i.test(path))
    .flatMap((path) => workflowWarning(path, readText(join(checkout, path)) ?? "") ?? []);
}

/** Writes the `conflict-fix` workflow. An existing workflow file is not changed. */
export function initWorkflow(
  { repo, settings, caller, output }: Context<"repo" | "settings" | "caller" | "output">,
  request: { agent?: string; source?: string },
): Success {
  requirePerson(caller, "write a workflow");
  const agent = request.agent ?? settings.config.agent;
  const key = agentSecrets(agent ?? "").join(" or ");
  if (agent === undefined || !(key || settings.config.agents.has(agent)) || !/^\w[\w.-]*$/.test(agent)) {
    const fact =
      agent === undefined
        ? "The workflow needs an agent to resolve conflicts."
        : `The workflow cannot start an agent named "${agent}".`;
    throw new UserError("no-agent", fact, [
      `Name one with --agent: ${knownAgents.join(", ")}, or a plain name from [agents] in ambit.toml.`,
    ]);
  }
  const { source } = request;
  if (source !== undefined && !pinnedSource.test(source))
    throw new UserError(
      "usage",
      "The source of Ambit must be an https URL with no password, pinned to a commit or a checksum.",
      [`Give it as ${sourceForms}`],
    );
  const file = join(repo.checkout, workflowPath);
  const [text, existing] = [workflowFor(agent, source), readText(file)];
  if (existing !== undefined) {
    const warning = workflowWarning(workflowPath, existing);
    if (warning) output.note(warning);
    const isSame = existing.replaceAll("\r\n", "\n") === text;
    return {
      outcome: "unchanged",
      message: `${file} ${isSame ? "is up to date" : "exists, and was left as it is. To write it again, delete it first"}.`,
    };
  }
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  if (!source) output.note(`It installs nothing until you set the repository variable AMBIT_SOURCE to ${sourceForms}`);
  const secret = key ? `add the repository secret ${key}` : "add the steps that install your agent";
  return { outcome: "ok", message: `Wrote ${file}. Commit it with ambit.toml, and ${secret}.` };
}
