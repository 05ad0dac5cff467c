import { type Argument, Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { addClaimCommands } from "./commands/claims.js";
import { addDailyCommands } from "./commands/daily.js";
import { addInspectCommands } from "./commands/inspect.js";
import { addLandingCommands } from "./commands/landing.js";
import { addSetupCommands } from "./commands/setup.js";
import { addTaskCommands } from "./commands/tasks.js";
import { addToolCommands } from "./commands/tools.js";
import type { Invocation } from "./invoke.js";

/** The groups of commands, by their headings in `ambit --help`. */
const groups = {
  "Everyday commands:": addDailyCommands,
  "Start and end tasks:": addTaskCommands,
  "Change a claim:": addClaimCommands,
  "Check, resolve and undo work:": addLandingCommands,
  "Inspect:": addInspectCommands,
  "Set up and maintain:": addSetupCommands,
  "For agent CLIs and shells:": addToolCommands,
};

function argumentTerm(argument: Argument): string {
  const name = argument.name() + (argument.variadic ? "..." : "");
  return argument.required ? `<${name}>` : `[${name}]`;
}

/** Builds the command-line parser. If `onHelp` is given, it receives the help or version text instead of stdout. */
export function createProgram(invocation: Invocation, onHelp?: (text: string) => void): Command {
  const program = new Command("ambit")
    .description("Run many coding agents on one git repository. A task claims its paths before its agent starts.")
    .version(manifest.version)
    .exitOverride()
    // Every command has options, so saying that in the list of commands only takes up room.
    .configureHelp({
      subcommandTerm: (command) => [command.name(), ...command.registeredArguments.map(argumentTerm)].join(" "),
    })
    .configureOutput({ outputError: () => {}, ...(onHelp && { writeOut: onHelp }) })
    .addHelpText(
      "after",
      `\nExamples:\n  ambit demo\n  ambit start "Add invoice retries" --name retries --agent claude\n  ambit status --watch\n  ambit start --help`,
    );
  for (const [heading, addCommands] of Object.entries(groups)) addCommands(program.commandsGroup(heading), invocation);
  return program.commandsGroup("Help:").helpCommand("help [command]", "Show the help for a command");
}
