import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { closest } from "fastest-levenshtein";
import which from "which";
import { UserError } from "../base/errors.js";
import { isWithin, statOf } from "../base/files.js";
import { configFile } from "../config/config.js";
import type { Project } from "../context/project.js";
import type { Agent } from "../model/task.js";
import { knownAgents } from "./dialects.js";

export interface Launch {
  argv: string[];
  /** Where the program was found. That may be a folder which the agent's own PATH leaves out. */
  folder?: string;
  /** The CLI that it is, if Ambit knows it. `argv` is then its program and the user's own arguments. */
  adapter?: string;
}

/** Words that start a shell command without being programs. */
const shellWords =
  /^(cd|exec|exit|export|set|unset|source|eval|if|for|while|until|case|read|trap|umask|ulimit|command|time|\.|:)$/;

function findProgram(project: Project, program: string, from: string): string {
  const found = which.sync(program.includes("/") ? resolve(from, program) : program, { nothrow: true });
  if (found) return resolve(found);
  if (program.includes("/") && statOf(resolve(from, program))?.isFile()) {
    throw new UserError("no-agent", `The agent command ${program} is not executable.`, [`chmod +x ${program}`]);
  }
  const hint = /\s/.test(program)
    ? "Give the program and its arguments as separate words, or use: -- sh -c '…'"
    : `Install it, or give its full path after -- or in ${join(project.checkout, configFile)}.`;
  throw new UserError("no-agent", `The agent command ${program} was not found.`, [hint]);
}

function namedCommand({ config }: Project, name: string): string {
  const command = config.agents.get(name)?.command;
  if (command) return command;
  const known = [...config.agents.keys(), ...knownAgents];
  throw new UserError(
    "no-agent",
    `There is no agent "${name}" in ${configFile}, and it is none of ${knownAgents.join(", ")}.`,
    [
      `Did you mean "${closest(name, known)}"?`,
      `Add [agents.${name}] with command = "…" to ${configFile}, or give a command after --.`,
    ],
  );
}

/** How to start an agent. Throws if it cannot be, so it is asked before anything is claimed too. */
export function launchOf(project: Project, agent: Agent, workspace?: string): Launch {
  if (agent.name === undefined && agent.shell === undefined) {
    const [program = "", ...args] = agent.argv;
    const root = project.checkout;
    const found = findProgram(project, program, join(root, agent.from ?? project.place.cwd));
    // A script of the project's runs from the workspace's copy, since it may work beside itself.
    const copy = workspace && !isAbsolute(program) && isWithin(root, found) && join(workspace, relative(root, found));
    return { argv: [(copy && which.sync(copy, { nothrow: true })) || found, ...args], folder: dirname(found) };
  }
  if (agent.name !== undefined && !project.config.agents.has(agent.name) && knownAgents.includes(agent.name)) {
    const found = findProgram(project, agent.name, project.checkout);
    return { argv: [found, ...agent.argv], folder: dirname(found), adapter: agent.name };
  }
  const command = agent.shell ?? namedCommand(project, agent.name as string);
  const program = /^\s*([\w./-]+)(\s|$)/.exec(command)?.[1];
  const found = program && !shellWords.test(program) ? findProgram(project, program, project.checkout) : undefined;
  const script = agent.argv.length > 0 ? `${command.trimEnd()} "$@"` : command;
  return { argv: ["/bin/sh", "-c", script, agent.name ?? "sh", ...agent.argv], folder: found && dirname(found) };
}
