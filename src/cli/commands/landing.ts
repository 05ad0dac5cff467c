import type { Command } from "commander";
import { type Invocation, invoke } from "../invoke.js";
import { commandAdder } from "./define.js";
import { message, sandbox, seen, timeout } from "./options.js";

export function addLandingCommands(program: Command, invocation: Invocation): void {
  const add = commandAdder(program, invocation);
  const command = invocation.trailing;

  add(
    "check [task]",
    "Run the checks on the task's work, merged with the target",
    ["ambit check", "ambit check t-4f7 -- npm test -- billing"],
    { trailing: true },
  ).action((task) => invoke(invocation, (ambit, o) => ambit.check({ task, command }, o)));
  add("propose [task]", "Commit the work and compare it with the scope, without landing", ["ambit propose t-4f7"])
    .addOption(message)
    .action((task, flags) => invoke(invocation, (ambit, o) => ambit.propose({ task, ...flags }, o)));
  add(
    "allow [task] [path...]",
    "Land a task's work, even what is outside its scope",
    ["ambit allow t-4f7", "ambit allow t-4f7 test/retry.test.ts"],
    { details: "With paths, only those are allowed. The other undeclared changes are trimmed, and stay saved." },
  )
    .addOption(seen)
    .action((task, paths: string[], flags) =>
      invoke(invocation, (ambit, o) => ambit.allow({ task, paths: paths.length > 0 ? paths : undefined, ...flags }, o)),
    );
  add("trim [task]", "Land only the work that is inside the task's scope", ["ambit trim t-4f7"])
    .addOption(seen)
    .action((task, flags) => invoke(invocation, (ambit, o) => ambit.trim({ task, ...flags }, o)));
  add(
    "resolve [task]",
    "Have an agent resolve a conflict, and verify the result",
    ["ambit resolve t-4f7", "ambit resolve --branch feature --base main --agent claude", "ambit resolve --pr 42"],
    { details: "The agent gets five attempts. After that, Ambit asks a person.", trailing: true },
  )
    .option("--branch <branch>", "resolve a local branch instead of a task")
    .option("--pr <number>", "resolve a pull request instead of a task", (text) => Number(text.replace(/^#/, "")))
    .option("--base <branch>", "the incoming branch, to merge into --branch (default: the target)")
    .option("--agent <name>", "the agent that resolves (default: the task's agent, else the one in ambit.toml)")
    .addOption(sandbox)
    .addOption(timeout)
    .action((task, flags) => invoke(invocation, (ambit, o) => ambit.resolve({ task, ...flags, command }, o)));
  add(
    "worker",
    "Keep resolving the conflicts in the backlog",
    ["ambit worker", "ambit worker --poll", "ambit worker --once --jobs 2 --agent codex"],
    { trailing: true },
  )
    .option("--once", "stop when the backlog is empty")
    .option("--poll", "also poll the forge for pull requests that conflict, fail in CI, have comments or were merged")
    .option("--interval <duration>", "how often to poll (default: 60s)")
    .option("--skip-forks", "skip pull requests from forks, even those that a person has cleared")
    .option("-j, --jobs <count>", "how many conflicts to resolve at once (default: 1)", Number)
    .option("--agent <name>", "the agent that resolves")
    .addOption(sandbox)
    .addOption(timeout)
    .action((flags) => invoke(invocation, (ambit, o) => ambit.worker({ ...flags, command }, o)));
  add("undo <task>", "Revert a landed task, if the checks pass without it", ["ambit undo t-4f7"]).action((task) =>
    invoke(invocation, (ambit, o) => ambit.undo({ task }, o)),
  );
}
