import type { Command } from "commander";
import { UserError } from "../../base/errors.js";
import { listSome } from "../../base/words.js";
import type { Invocation } from "../invoke.js";

interface Definition {
  /** The name and the arguments, such as `widen [task]`. */
  usage: string;
  summary: string;
  details?: string;
  examples: string[];
  /** Whether the command accepts arguments after `--`. */
  trailing?: boolean;
}

function unexpectedArguments(command: Command, unexpected: string[]): UserError {
  const hints = command.options.some(({ long }) => long === "--write")
    ? [
        "If a shell expanded a glob, quote it: -w 'src/**'. Each pattern needs its own -w.",
        "Quote the intent too, and put the agent's command after --.",
      ]
    : [
        ...(command.registeredArguments.at(-1)?.name() === "message" ? ["Put the message in quotes."] : []),
        `See the usage with: ambit ${command.name()} --help`,
      ];
  return new UserError("usage", `\`ambit ${command.name()}\` did not expect ${listSome(unexpected)}.`, hints);
}

function define(parent: Command, { trailing }: Invocation, definition: Definition): Command {
  const { usage, summary, details, examples } = definition;
  return parent
    .command(usage)
    .summary(summary)
    .description([`${summary}.`, details].filter(Boolean).join(" "))
    .option("--json", "print exactly one JSON object on stdout")
    .addHelpText("after", `\nExamples:\n${examples.map((example) => `  ${example}`).join("\n")}`)
    .allowExcessArguments()
    .hook("preAction", (command, actionCommand) => {
      if (command !== actionCommand) return;
      const expected = command.registeredArguments;
      const unexpected = [
        ...(expected.at(-1)?.variadic ? [] : command.args.slice(expected.length)),
        ...(definition.trailing ? [] : trailing),
      ];
      if (unexpected.length > 0) throw unexpectedArguments(command, unexpected);
    });
}

/** Returns a short form of `define` for the commands under `parent`. */
export function commandAdder(parent: Command, invocation: Invocation) {
  return (usage: string, summary: string, examples: string[], more: Pick<Definition, "details" | "trailing"> = {}) =>
    define(parent, invocation, { usage, summary, examples, ...more });
}
