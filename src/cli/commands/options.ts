// Options that several commands share.
import { type Command, Option } from "commander";
import { UserError } from "../../base/errors.js";

export const interactive = new Option("--interactive", "run the agent's own terminal UI");
export const sandbox = new Option(
  "--sandbox",
  "let the agent write only to its workspace, its own state and a private temporary folder",
);
export const detach = new Option("--detach", "return at once, and run in the background");
export const timeout = new Option("--timeout <duration>", "stop the agent if one turn takes longer than this");
export const message = new Option(
  "-m, --message <message>",
  "the commit message (default: the agent's, else the intent)",
);
export const seen = new Option(
  "--seen <version>",
  "go on only if the work is still this version (default: the one that you were last shown)",
);

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function withScope(command: Command): Command {
  return command
    .option("-w, --write <pattern>", "paths that only this task may change (repeatable)", collect)
    .option("-s, --share <pattern>", "paths that this task and others may change at the same time", collect)
    .option("-r, --read <pattern>", "paths that this task relies on and will not change", collect);
}

export function withTaskOptions(command: Command): Command {
  return command
    .option("--lease <duration>", "how long the claim lasts after the task's last activity (default: 30m)")
    .option("--target <branch>", "the branch to land on (default: the one checked out)")
    .option("--land <mode>", "auto (land at once), review (wait for a person) or pr (open a pull request)");
}

/** The options that describe one new task. */
export function withNewTaskOptions(command: Command): Command {
  return withTaskOptions(withScope(command))
    .option("--name <name>", "a name that works wherever the task's id does (default: made from the intent)")
    .addOption(message)
    .option(
      "--after <task>",
      "start only when this task has landed, or if stacking, is proposed (repeatable)",
      collect,
    );
}

export function withClaimOptions(command: Command): Command {
  return withNewTaskOptions(command)
    .option("--stack", "if paths are taken, start on top of their work as soon as it is proposed")
    .option("--split", "if paths are taken, start on those that are free")
    .option("--wait", "if paths are taken, start when they are free")
    .option("--hand-over", "if paths are taken, add this intent to the task that holds them")
    .option("--escalate", "if paths are taken, ask a person");
}

export function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new UserError("usage", "The port must be a number from 0 to 65535.", ["With --port 0, Ambit picks one."]);
}
