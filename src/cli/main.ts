import { CommanderError } from "commander";
import { failureFrom } from "../api/exit-codes.js";
import { UserError } from "../base/errors.js";
import { type Invocation, print, signalForInterrupts } from "./invoke.js";
import { createProgram } from "./program.js";

const words = process.argv.slice(2);
const split = words.includes("--") ? words.indexOf("--") : words.length;
const ownArgs = words.slice(0, split);
// `--json` is read before parsing, so that even an invalid command line gets a JSON reply.
const invocation: Invocation = { json: ownArgs.includes("--json"), trailing: words.slice(split + 1) };

/** Collects the help or version text, which `--json` wraps like any other reply. */
const helpText: string[] = [];

const program = createProgram(invocation, invocation.json ? (text) => void helpText.push(text) : undefined);

// Ignore a closed pipe or terminal, as after `| head`, so that the command can still save its work.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

// Some seconds after a process falls idle, V8 shrinks its heap by about 5 MB. That takes as much CPU time as three minutes
// of waiting, and many commands may wait at once. Without incremental marking, V8 collects only when it needs room.
if (ownArgs.includes("--wait") || ownArgs.includes("--stack"))
  setTimeout(async () => (await import("node:v8")).setFlagsFromString("--no-incremental-marking"), 4000).unref();

async function main(): Promise<void> {
  // Only Ambit starts these two, so they are not among the commands.
  if (words[0] === "drain")
    return (await import("../api/drainer.js")).drain(process.cwd(), words.slice(1), signalForInterrupts());
  if (words[0] === "supervise")
    return (await import("../api/supervisor.js")).supervise(process.cwd(), process.stdin, signalForInterrupts());
  const args = ownArgs.filter((word) => word !== "--json");
  if (args.length === 0 && invocation.json)
    throw new UserError("usage", "No command was given.", ["See the commands with: ambit --help"]);
  await program.parseAsync(args.length > 0 ? args : ["--help"], { from: "user" });
}

main().catch((error) => {
  if (!(error instanceof CommanderError)) {
    if (process.env.AMBIT_DEBUG) console.error(error);
    print(invocation, failureFrom(error));
  } else if (error.exitCode !== 0) {
    const named = ownArgs.find((word) => program.commands.some((command) => command.name() === word));
    const message = error.message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase());
    print(
      invocation,
      failureFrom(new UserError("usage", message, [`See the usage with: ambit ${named ? `${named} ` : ""}--help`])),
    );
  } else if (invocation.json) {
    print(invocation, { outcome: "ok", message: helpText.join("").trimEnd() });
  }
});
