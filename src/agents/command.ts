import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { closest } from "fastest-levenshtein";
import which from "which";
import { UserError } from "../base/errors.js";
import { isWithin, statOf } from "../base/files.js";
import { configFile } from "../config/config.js";
import type { Context } from "../context/context.js";
import type { Repo } from "../context/repo.js";
import type { Settings } from "../context/settings.js";
import type { Agent } from "../model/task.js";
import { knownAgents } from "./dialects.js";

export interface Launch {
  argv: string[];
  /** The folder in which the program was found. It may be missing from the agent's own PATH. */
  folder?: string;
  /** The name of the built-in agent, if it is one. `argv` then holds only its program and the user's arguments. */
  adapter?: string;
}

/** Shell keywords and built-ins: a command may start with one, but it is not a program on the PATH. */
const shellWords =
  /^(cd|exec|exit|export|set|unset|source|eval|if|for|while|until|case|read|trap|umask|ulimit|command|time|\.|:)$/;

function findProgram(repo: Repo, program: string, from: string): string {
  const found = which.sync(program.includes("/") ? resolve(from, program) : program, { nothrow: true });
  if (found) return resolve(found);
  if (program.includes("/") && statOf(resolve(from, program))?.isFile()) {
    throw new UserError("no-agent", `The agent command ${program} is not executable.`, [`chmod +x ${program}`]);
  }
  const hint = /\s/.test(program)
    ? "Give the program and its arguments as separate words, or use: -- sh -c '…'"
    : `Install it, or give its full path after -- or in ${join(repo.checkout, configFile)}.`;
  throw new UserError("no-agent", `The agent command ${program} was not found.`, [hint]);
}

function namedCommand({ config }: Settings, name: string): string {
  const command = config.agents.get(name)?.command;
  if (command) return command;
  const known = [...config.agents.keys(), ...knownAgents];
  throw new UserError(
    "no-agent",
    `There is no agent "${name}" in ${configFile}, and the built-in agents are ${knownAgents.join(", ")}.`,
    [
      `Did you mean "${closest(name, known)}"?`,
      `Add [agents.${name}] with command = "…" to ${configFile}, or give a command after --.`,
    ],
  );
}

/** Works out how to start an agent, and throws if that is impossible. Also called before claiming, to fail early. */
export function launchOf(
  { repo, settings, caller }: Context<"repo" | "settings" | "caller">,
  agent: Agent,
  workspace?: string,
): Launch {
  if (agent.name === undefined && agent.shell === undefined) {
    const [program = "", ...args] = agent.argv;
    const root = repo.checkout;
    const found = findProgram(repo, program, join(root, agent.from ?? caller.place.cwd));
    // Run the workspace's copy of a project script, because the script may use paths relative to its own location.
    const copy = workspace && !isAbsolute(program) && isWithin(root, found) && join(workspace, relative(root, found));
    return { argv: [(copy && which.sync(copy, { nothrow: true })) || found, ...args], folder: dirname(found) };
  }
  if (agent.name !== undefined && !settings.config.agents.has(agent.name) && knownAgents.includes(agent.name)) {
    const found = findProgram(repo, agent.name, repo.checkout);
    return { argv: [found, ...agent.argv], folder: dirname(found), adapter: agent.name };
  }
  const command = agent.shell ?? namedCommand(settings, agent.name as string);
  const program = /^\s*([\w./-]+)(\s|$)/.exec(command)?.[1];
  const found = program && !shellWords.test(program) ? findProgram(repo, program, repo.checkout) : undefined;
  const script = agent.argv.length > 0 ? `${command.trimEnd()} "$@"` : command;
  return { argv: ["/bin/sh", "-c", script, agent.name ?? "sh", ...agent.argv], folder: found && dirname(found) };
}
