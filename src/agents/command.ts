import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { closest } from "fastest-levenshtein";
import which from "which";
import { currentEnvironment } from "../base/environment.js";
import { UserError } from "../base/errors.js";
import { isWithin, statOf } from "../base/files.js";
import { configFile } from "../config/config.js";
import type { Context } from "../context/context.js";
import type { Repo } from "../context/repo.js";
import type { Settings } from "../context/settings.js";
import type { Agent } from "../model/task.js";
import type { TurnAdapter } from "./adapter.js";
import { adapterOf } from "./adapters.js";
import { knownAgents } from "./dialects.js";

export interface Launch {
  argv: string[];
  /** The folder in which the program was found. It may be missing from the agent's own PATH. */
  folder?: string;
  /** Absent for a plain command. For a built-in agent, `argv` holds only its program and the user's arguments. */
  adapter?: TurnAdapter;
}

/** Shell keywords and built-ins: a command may start with one, but it is not a program on the PATH. */
const shellWords =
  /^(cd|exec|exit|export|set|unset|source|eval|if|for|while|until|case|read|trap|umask|ulimit|command|time|\.|:)$/;

/** The variables that a command sets before its program. One that sets PATH is left, because it decides what is found. */
const assignments = /^(\s*(?!PATH=)\w+=('[^']*'|"[^"\\`$]*"|[\w./:,=-])*\s)+/;

/** `folders` are where to look for a program that is given by a relative path. */
function findProgram(repo: Repo, program: string, ...folders: string[]): string {
  const paths = program.includes("/") ? folders.map((folder) => resolve(folder, program)) : [program];
  const found = paths.map((path) => which.sync(path, { nothrow: true, path: currentEnvironment().PATH })).find(Boolean);
  if (found) return resolve(found);
  if (program.includes("/") && paths.some((path) => statOf(path)?.isFile())) {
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
      `Add [agents.${name}] with acp = "…" or command = "…" to ${configFile}, or give a command after --.`,
    ],
  );
}

function programOf(command: string): string | undefined {
  return /^\s*([\w./-]+)(\s|$)/.exec(command)?.[1];
}

/** Whether an agent's program is given by a relative path, and so is a file of the project. */
export function runsProjectScript({ config }: Settings, { name, shell, argv }: Agent): boolean {
  const command = shell ?? (name === undefined ? undefined : (config.agents.get(name)?.command ?? ""));
  const program = (command === undefined ? argv[0] : programOf(command)) ?? "";
  return program.includes("/") && !isAbsolute(program);
}

/** Works out how to start an agent, and throws if that is impossible. Also called before claiming, to fail early. */
export function launchOf(
  { repo, settings, caller }: Context<"repo" | "settings" | "caller">,
  agent: Agent,
  workspace?: string,
): Launch {
  // The checkout may be on another branch, and lack a script that the target has.
  const roots = [repo.checkout, ...(workspace ? [workspace] : [])];
  if (agent.name === undefined && agent.shell === undefined) {
    const [program = "", ...args] = agent.argv;
    const root = repo.checkout;
    const found = findProgram(repo, program, ...roots.map((it) => join(it, agent.from ?? caller.place.cwd)));
    // Run the workspace's copy of a project script, because the script may use paths relative to its own location.
    const copy = workspace && !isAbsolute(program) && isWithin(root, found) && join(workspace, relative(root, found));
    return { argv: [(copy && which.sync(copy, { nothrow: true })) || found, ...args], folder: dirname(found) };
  }
  const adapter = adapterOf(settings.config, agent.name);
  if (adapter && !adapter.isAcp) {
    const found = findProgram(repo, adapter.name, repo.checkout);
    return { argv: [found, ...agent.argv], folder: dirname(found), adapter };
  }
  if (adapter && agent.interactive) {
    throw new UserError("no-terminal", `${adapter.name} speaks the Agent Client Protocol, which has no terminal UI.`, [
      "Leave out --interactive.",
    ]);
  }
  const command = agent.shell ?? namedCommand(settings, agent.name as string);
  const program = programOf(adapter ? command.replace(assignments, "") : command);
  const found = program && !shellWords.test(program) ? findProgram(repo, program, ...roots) : undefined;
  const script = agent.argv.length > 0 ? `${command.trimEnd()} "$@"` : command;
  return {
    argv: ["/bin/sh", "-c", script, agent.name ?? "sh", ...agent.argv],
    folder: found && dirname(found),
    adapter,
  };
}
