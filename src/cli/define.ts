import type { Command } from "commander";
import { UserError } from "../base/errors.js";
import { listSome } from "../base/words.js";
import type { Invocation } from "./invoke.js";

export interface Definition {
  /** As in `widen [task]`. */
  usage: string;
  summary: string;
  details?: string;
  examples: string[];
  /** Whether it takes a command after `--`. */
  trailing?: boolean;
}

function strayError(command: Command, strays: string[]): UserError {
  const hints = command.options.some(({ long }) => long === "--write")
    ? [
        "If a shell expanded a glob, quote it: -w 'src/**'. Each pattern needs its own -w.",
        "Quote the intent too, and put the agent's command after --.",
      ]
    : [`See the usage with: ambit ${command.name()} --help`];
  return new UserError("usage", `\`ambit ${command.name()}\` did not expect ${listSome(strays)}.`, hints);
}

export function define(parent: Command, { trailing }: Invocation, definition: Definition): Command {
  const { usage, summary, details, examples } = definition;
  return parent
    .command(usage)
    .summary(summary)
    .description([`${summary}.`, details].filter(Boolean).join(" "))
    .option("--json", "print exactly one JSON object on stdout")
    .addHelpText("after", `\nExamples:\n${examples.map((example) => `  ${example}`).join("\n")}`)
    .allowExcessArguments()
    .hook("preAction", (command, acting) => {
      if (command !== acting) return;
      const expected = command.registeredArguments;
      const strays = [
        ...(expected.at(-1)?.variadic ? [] : command.args.slice(expected.length)),
        ...(definition.trailing ? [] : trailing),
      ];
      if (strays.length > 0) throw strayError(command, strays);
    });
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function withScope(command: Command): Command {
  return command
    .option("-w, --write <pattern>", "paths that only this task may change (repeatable)", collect)
    .option("-s, --share <pattern>", "paths that it may change while others do too", collect)
    .option("-r, --read <pattern>", "paths that it relies on and will not change", collect);
}
