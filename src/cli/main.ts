import { CommanderError } from "commander";
import { failureFrom } from "../api/exit-codes.js";
import { UserError } from "../base/errors.js";
import { type Invocation, print } from "./invoke.js";
import { createProgram } from "./program.js";

const words = process.argv.slice(2);
const split = words.includes("--") ? words.indexOf("--") : words.length;
const own = words.slice(0, split);
// Read here, so that even a command line that cannot be parsed gets its answer as JSON.
const invocation: Invocation = { json: own.includes("--json"), trailing: words.slice(split + 1) };

/** The help or the version, which `--json` wraps like any other answer. */
const said: string[] = [];

const program = createProgram(invocation, invocation.json ? (text) => void said.push(text) : undefined);

// A reader that has gone, such as `head`, or a closed terminal, must not stop work from being saved.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

async function main(): Promise<void> {
  const args = own.filter((word) => word !== "--json");
  if (args.length === 0 && invocation.json)
    throw new UserError("usage", "No command was given.", ["See the commands with: ambit --help"]);
  await program.parseAsync(args.length > 0 ? args : ["--help"], { from: "user" });
}

main().catch((error) => {
  if (!(error instanceof CommanderError)) {
    if (process.env.AMBIT_DEBUG) console.error(error);
    print(invocation, failureFrom(error));
  } else if (error.exitCode !== 0) {
    const named = own.find((word) => program.commands.some((command) => command.name() === word));
    const message = error.message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase());
    print(
      invocation,
      failureFrom(new UserError("usage", message, [`See the usage with: ambit ${named ? `${named} ` : ""}--help`])),
    );
  } else if (invocation.json) {
    print(invocation, { outcome: "ok", message: said.join("").trimEnd() });
  }
});
