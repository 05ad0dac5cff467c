import { type Command, Option } from "commander";
import { define, withScope } from "./define.js";
import { type Invocation, invoke } from "./invoke.js";
import { planView } from "./plan-view.js";

const interactive = new Option("--interactive", "run the agent's own terminal UI");
const sandbox = new Option(
  "--sandbox",
  "let the agent write only its workspace, its own state and a private temporary folder",
);
const timeout = new Option("--timeout <duration>", "end a turn of the agent's after this long");

function withClaimOptions(command: Command): Command {
  return withTaskOptions(withScope(command))
    .option("--split", "if paths are taken, start on those that are free")
    .option("--wait", "if paths are taken, start when they are free")
    .option("--hand-over", "if paths are taken, add this intent to the holder's task")
    .option("--escalate", "if paths are taken, ask a person");
}

function withTaskOptions(command: Command): Command {
  return command
    .option("--lease <duration>", "how long the claim outlasts its last sign of life (default: 30m)")
    .option("--target <branch>", "the branch to land on (default: the one checked out)")
    .option("--land <mode>", "auto, review to stop until a person lands it, or pr to open a pull request");
}

export function addTaskCommands(program: Command, invocation: Invocation): void {
  const add = (
    usage: string,
    summary: string,
    examples: string[],
    more: { details?: string; trailing?: boolean } = {},
  ) => define(program, invocation, { usage, summary, examples, ...more });
  const command = invocation.trailing;

  program.commandsGroup("Start work:");
  withClaimOptions(
    add(
      "run <intent>",
      "Claim paths, run an agent, check its work and land it",
      [
        `ambit run "Add invoice retries" --agent claude`,
        `ambit run "Add invoice retries" -w 'src/billing/**' -- my-agent`,
        `ambit run "Document the API" -w docs -r src/api --wait --agent mine`,
      ],
      {
        details:
          "The agent runs in a worktree of its own, with the prompt on stdin and in $AMBIT_PROMPT_FILE. With no scope, one of the four known agents drafts it first.",
        trailing: true,
      },
    ),
  )
    .usage("<intent> [options] [-- command...]")
    .option("--agent <name>", "claude, codex, gemini, opencode, or one from ambit.toml; words after -- go to it")
    .option("--dry-run", "stop once the scope is drafted, and claim nothing")
    .addOption(interactive)
    .addOption(sandbox)
    .addOption(timeout)
    .action((intent, flags) => invoke(invocation, (ambit, o) => ambit.run({ intent, ...flags, command }, o)));
  withClaimOptions(
    add("claim <intent>", "Claim paths and get a workspace, for an agent that you start", [
      `ambit claim "Fix the login form" -w src/login -w 'test/login*'`,
    ]),
  ).action((intent, flags) => invoke(invocation, (ambit, o) => ambit.claim({ intent, ...flags }, o)));
  withTaskOptions(
    add(
      "plan <file>",
      "Run many tasks, scheduled by their claims",
      ["ambit plan tasks.toml --dry-run", "ambit plan tasks.toml --jobs 8 --agent mine"],
      {
        details:
          "The file is TOML or JSON: [[tasks]] with intent and write, and if needed share, read, name, after, and agent or command. Running it again skips what has landed.",
        trailing: true,
      },
    ),
  )
    .option("-j, --jobs <count>", "how many agents may run at once (default: 4)", Number)
    .option("--dry-run", "show what would run together and what would wait, and start nothing")
    .option("--agent <name>", "the agent for tasks that name none")
    .addOption(sandbox)
    .addOption(timeout)
    .action((file, flags) => invoke(invocation, (ambit, o) => ambit.plan({ file, ...flags, command }, o), planView));
  add(
    "resume <task> [message]",
    "Run a task's agent again in its workspace",
    [`ambit resume t-4f7 "Keep the old name as an alias"`, "ambit resume t-4f7 -- other-agent"],
    {
      details: "It is told why the task came back. This also starts a task that was escalated.",
      trailing: true,
    },
  )
    .option("--agent <name>", "use this agent instead")
    .addOption(interactive)
    .addOption(sandbox)
    .addOption(timeout)
    .option("--wait", "if the task was never granted, start when its paths are free")
    .action((task, message, flags) =>
      invoke(invocation, (ambit, o) => ambit.resume({ task, message, ...flags, command }, o)),
    );
  add("ask <question>", "For an agent: stop, and ask a person to decide", [
    'ambit ask "Main now drops retries on purpose. Should I still add them?"',
  ])
    .option("--task <task>", "the task that asks, when outside its workspace")
    .action((question, flags) => invoke(invocation, (ambit, o) => ambit.ask({ question, ...flags }, o)));
  add("stop <task...>", "End a task's agent or its landing, and keep the work", ["ambit stop t-4f7"]).action((tasks) =>
    invoke(invocation, (ambit, o) => ambit.stop({ tasks }, o)),
  );

  program.commandsGroup("Change a claim:");
  withScope(
    add("widen [task]", "Add paths to a claim, before changing them", [
      `ambit widen -w src/tax.ts --why "The rate table lives there"`,
    ]),
  )
    .requiredOption("--why <text>", "the reason, which other holders see")
    .action((task, flags) => invoke(invocation, (ambit, o) => ambit.widen({ task, ...flags }, o)));
  add("narrow <pattern...>", "Give up paths of a claim, and keep the rest", [
    "ambit narrow t-4f7 src/billing/tax.ts",
    "ambit narrow t-4f7 'src/**' '!src/billing/**'",
  ])
    .usage("[task] <pattern...>")
    .action(([first = "", ...rest]: string[]) => {
      const named = /^t-[0-9a-z]{1,6}$/i.test(first);
      return invoke(invocation, (ambit, o) =>
        ambit.narrow(named ? { task: first, patterns: rest } : { patterns: [first, ...rest] }, o),
      );
    });
  add("renew [task]", "Extend a lease, or take a lapsed claim back", ["ambit renew t-4f7"]).action((task) =>
    invoke(invocation, (ambit, o) => ambit.renew({ task }, o)),
  );
  add("release [task]", "End a task without landing it; its work is saved under a ref", ["ambit release t-4f7"]).action(
    (task) => invoke(invocation, (ambit, o) => ambit.release({ task }, o)),
  );

  program.commandsGroup("Land work:");
  add(
    "check [task]",
    "Run the checks on the task's work, merged with the target",
    ["ambit check", "ambit check t-4f7 -- npm test -- billing"],
    { trailing: true },
  ).action((task) => invoke(invocation, (ambit, o) => ambit.check({ task, command }, o)));
  add("propose [task]", "Freeze the work and hold it against the scope, without landing", [
    "ambit propose t-4f7",
  ]).action((task) => invoke(invocation, (ambit, o) => ambit.propose({ task }, o)));
  add(
    "land [task...]",
    "Merge work with the target, check the result and land it",
    ["ambit land", "ambit land t-4f7 t-9c2"],
    { details: "It is safe to repeat." },
  ).action((tasks) => invoke(invocation, (ambit, o) => ambit.land({ tasks }, o)));
  add("allow [task]", "Answer a scope violation: land all of the work", ["ambit allow t-4f7"]).action((task) =>
    invoke(invocation, (ambit, o) => ambit.allow({ task }, o)),
  );
  add("trim [task]", "Answer a scope violation: land only what was declared", ["ambit trim t-4f7"]).action((task) =>
    invoke(invocation, (ambit, o) => ambit.trim({ task }, o)),
  );
  add(
    "resolve [task]",
    "Have an agent resolve a conflict, in a loop that Ambit checks",
    ["ambit resolve t-4f7", "ambit resolve --branch feature --base main --agent claude", "ambit resolve --pr 42"],
    { details: "It gets five attempts, and then a person is asked.", trailing: true },
  )
    .option("--branch <branch>", "a local branch, in place of a task")
    .option("--pr <number>", "a pull request, in place of a task", (text) => Number(text.replace(/^#/, "")))
    .option("--base <branch>", "what to merge into that branch (default: the target)")
    .option("--agent <name>", "the agent that resolves (default: the task's, else the config's)")
    .addOption(sandbox)
    .addOption(timeout)
    .action((task, flags) => invoke(invocation, (ambit, o) => ambit.resolve({ task, ...flags, command }, o)));
  add(
    "worker",
    "Work the backlog of conflict cards",
    ["ambit worker", "ambit worker --poll", "ambit worker --once --jobs 2 --agent codex"],
    {
      trailing: true,
    },
  )
    .option("--once", "stop when no card is left to take")
    .option("--poll", "also ask the forge for pull requests that conflict, or have been merged")
    .option("--interval <duration>", "how often to ask (default: 60s)")
    .option("--skip-forks", "work no fork's card, even if it has been cleared")
    .option("-j, --jobs <count>", "how many cards to work at once (default: 1)", Number)
    .option("--agent <name>", "the agent that resolves")
    .addOption(sandbox)
    .addOption(timeout)
    .action((flags) => invoke(invocation, (ambit, o) => ambit.worker({ ...flags, command }, o)));
  add("undo <task>", "Revert one landed task, through the same checks", ["ambit undo t-4f7"]).action((task) =>
    invoke(invocation, (ambit, o) => ambit.undo({ task }, o)),
  );
}
