import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { addCompletionCommand } from "./completion-command.js";
import type { Invocation } from "./invoke.js";
import { addLookCommands } from "./look-commands.js";
import { addServeCommand } from "./serve-command.js";
import { addTaskCommands } from "./task-commands.js";

/** `onHelp` gets the help or the version, which otherwise go to stdout. */
export function createProgram(invocation: Invocation, onHelp?: (text: string) => void): Command {
  const program = new Command("ambit")
    .description("Run many coding agents on one git repository. A task claims its paths before its agent starts.")
    .version(manifest.version)
    .exitOverride()
    .configureOutput({ outputError: () => {}, ...(onHelp && { writeOut: onHelp }) })
    .addHelpText(
      "after",
      `\nExamples:\n  ambit demo\n  ambit run "Add invoice retries" -w 'src/billing/**' -- my-agent\n  ambit run --help`,
    );
  addTaskCommands(program, invocation);
  addLookCommands(program, invocation);
  addServeCommand(program, invocation);
  addCompletionCommand(program, invocation);
  return program;
}
