import type { Command } from "commander";
import { type Invocation, invoke } from "../invoke.js";
import { planView } from "../output/plan-view.js";
import { argumentOrStdin } from "../stdin.js";
import { commandAdder } from "./define.js";
import { invokeDraftPlan, requirePlanFile } from "./draft-plan.js";
import { detach, sandbox, timeout, withClaimOptions, withTaskOptions } from "./options.js";

export function addTaskCommands(program: Command, invocation: Invocation): void {
  const add = commandAdder(program, invocation);
  const command = invocation.trailing;

  withTaskOptions(
    add(
      "plan [file]",
      "Run many tasks, scheduled by their claims",
      [
        "ambit plan tasks.toml --dry-run",
        "ambit plan tasks.toml --jobs 8 --agent mine",
        "ambit plan tasks.toml --stack --land review",
        'ambit plan tasks.toml --draft "Add invoice retries" --agent claude',
      ],
      {
        details:
          "The file is TOML or JSON. Each [[tasks]] entry has intent and write, and may have share, read, name, after, and agent or command. A second run skips the tasks that have landed.",
        trailing: true,
      },
    ),
  )
    .option("-j, --jobs <count>", "how many agents may run at once (default: 4)", Number)
    .option("--stack", "start a task on top of the work that it waits for, as soon as that is proposed")
    .option("--dry-run", "show what would run together and what would wait, and start nothing")
    .option(
      "--draft <goal>",
      "have a built-in or acp agent split the goal into the file (default: plan.toml), and start nothing",
    )
    .option("--overwrite", "with --draft, replace the file if it exists")
    .option("--agent <name>", "the agent for tasks that do not name one")
    .addOption(detach)
    .addOption(sandbox)
    .addOption(timeout)
    .action((given, flags) => {
      if (flags.draft !== undefined) return invokeDraftPlan(invocation, given, flags);
      const file = requirePlanFile(given, flags);
      return invoke(invocation, (ambit, o) => ambit.plan({ file, ...flags, command }, o), planView);
    });
  withClaimOptions(
    add("claim <intent>", "Claim paths and get a workspace, for an agent that you start", [
      `ambit claim "Fix the login form" -w src/login -w 'test/login*'`,
      "ambit claim - -w src/login --name login < intent.md",
    ]),
  ).action(async (given, flags) => {
    const intent = await argumentOrStdin(given, "intent");
    return invoke(invocation, (ambit, o) => ambit.claim({ intent, ...flags }, o));
  });
  add("ask <question>", "For an agent: stop, and ask a person to decide", [
    'ambit ask "Main now drops retries on purpose. Should I still add them?"',
  ])
    .option("--task <task>", "the task that asks, if you are outside its workspace")
    .action((question, flags) => invoke(invocation, (ambit, o) => ambit.ask({ question, ...flags }, o)));
  add("stop <task...>", "Stop a task's agent or its landing, and keep the work", ["ambit stop t-4f7"]).action((tasks) =>
    invoke(invocation, (ambit, o) => ambit.stop({ tasks }, o)),
  );
  add("release [task...]", "End a task without landing it, and save its work under a ref", [
    "ambit release t-4f7",
    "ambit release t-4f7 t-9c2",
  ]).action((tasks: string[]) =>
    invoke(invocation, (ambit, o) =>
      tasks.length > 1 ? ambit.release({ tasks }, o) : ambit.release({ task: tasks[0] }, o),
    ),
  );
}
