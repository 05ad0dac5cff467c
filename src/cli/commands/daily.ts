import { type Command, Option } from "commander";
import { knownAgents } from "../../agents/dialects.js";
import { type Invocation, invoke } from "../invoke.js";
import { cardsView, diffView, statusView } from "../output/views.js";
import { argumentOrStdin } from "../stdin.js";
import { commandAdder } from "./define.js";
import {
  detach,
  interactive,
  message as messageOption,
  sandbox,
  seen,
  timeout,
  withClaimOptions,
  withNewTaskOptions,
} from "./options.js";

export function addDailyCommands(program: Command, invocation: Invocation): void {
  const add = commandAdder(program, invocation);
  const command = invocation.trailing;

  const agent = `${knownAgents.join(", ")}, or an agent from ambit.toml; arguments after -- are passed to it`;

  withNewTaskOptions(
    add(
      "start <intent>",
      "Start a task in the background, and return at once",
      [
        `ambit start "Add invoice retries" --agent claude --name retries`,
        `ambit start "Document retries" -w docs --after retries --land review -- my-agent`,
      ],
      {
        details:
          "It is `run --stack --detach`: if its paths are taken, it starts on top of that work as soon as it is proposed. It goes on when this terminal has closed. An intent of - is read from stdin.",
        trailing: true,
      },
    ),
  )
    .usage("<intent> [options] [-- command...]")
    .option("--agent <name>", agent)
    .addOption(new Option("--stack").hideHelp())
    .addOption(sandbox)
    .addOption(timeout)
    .action(async (given, flags) => {
      const intent = await argumentOrStdin(given, "intent");
      return invoke(invocation, (ambit, o) => ambit.start({ intent, ...flags, command }, o));
    });
  add(
    "wait [task...]",
    "Wait until tasks have ended or need a person",
    ["ambit wait", "ambit wait retries docs --any"],
    {
      details:
        "With no task, it waits for all that are running or in the background. After a kill or a reboot, it also continues them.",
    },
  )
    .option("--any", "return as soon as one of them has")
    .action((tasks, flags) => invoke(invocation, (ambit, o) => ambit.wait({ tasks, ...flags }, o)));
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
          "The agent runs in its own worktree, and gets the prompt on stdin and in $AMBIT_PROMPT_FILE. If you give no scope, a built-in or acp agent drafts one first. An intent of - is read from stdin.",
        trailing: true,
      },
    ),
  )
    .usage("<intent> [options] [-- command...]")
    .option("--agent <name>", agent)
    .addOption(detach)
    .option("--dry-run", "draft the scope, then stop without claiming anything")
    .addOption(interactive)
    .addOption(sandbox)
    .addOption(timeout)
    .action(async (given, flags) => {
      const intent = await argumentOrStdin(given, "intent");
      return invoke(invocation, (ambit, o) => ambit.run({ intent, ...flags, command }, o));
    });
  add("status", "List the tasks, the queue and what waits for a person", [
    "ambit status",
    "ambit status --watch",
    "ambit status --all --json",
  ])
    .option("--all", "list every task that has ended, not just the last ten")
    .option("--watch", "keep showing what each task is doing; with --json, print a line for each change")
    .action(async ({ watch, ...flags }) =>
      watch
        ? (await import("../watch/commands.js")).watchStatus(invocation, flags)
        : invoke(invocation, (ambit, o) => ambit.status(flags, o), statusView),
    );
  add("logs [task]", "Show what a task's agent, set-up and checks said", ["ambit logs retries -f", "ambit logs"], {
    details: "Without a task, it shows this workspace's task, or else all open tasks.",
  })
    .option("-f, --follow", "keep printing until the task has ended or needs a person")
    .action(async (task, flags) => (await import("../watch/commands.js")).showLogs(invocation, { task, ...flags }));
  add(
    "tell <task> <message>",
    "Say something to a task's agent, and return at once",
    [`ambit tell retries "Use the existing backoff helper"`, "ambit tell retries - < notes.md"],
    {
      details:
        "A running agent hears it as soon as it can. Any other gets a turn for it, in the background. A landed task gets a follow-up task. A message of - is read from stdin.",
    },
  ).action(async (task, given) => {
    const message = await argumentOrStdin(given, "message");
    return invoke(invocation, (ambit, o) => ambit.tell({ task, message }, o));
  });
  add(
    "diff [task]",
    "Show what a task has changed",
    ["ambit diff t-4f7", "ambit diff t-4f7 --stat", "ambit diff t-4f7 --since-review -- src/billing"],
    { details: "Paths after -- limit it to those files, folders or globs.", trailing: true },
  )
    .usage("[task] [options] [-- path...]")
    .option("--stat", "count the changed lines of each file")
    .option("--since-review", "only what has changed since you last read it, or sent a note on it")
    .action((task, flags) =>
      invoke(invocation, (ambit, o) => ambit.diff({ task, ...flags, paths: invocation.trailing }, o), diffView),
    );
  add(
    "land [task...]",
    "Merge work with the target, check the result and land it",
    ["ambit land", "ambit land t-4f7 t-9c2", "ambit land --all"],
    { details: "It is safe to run it again." },
  )
    .addOption(seen)
    .addOption(messageOption)
    .option("--all", "land every task that is ready, and say why the others are not")
    .action((tasks, flags) => invoke(invocation, (ambit, o) => ambit.land({ tasks, ...flags }, o)));
  add(
    "resume <task> [message]",
    "Run a task's agent again in its workspace",
    [`ambit resume t-4f7 "Keep the old name as an alias"`, "ambit resume t-4f7 -- other-agent"],
    {
      details: "The agent is told why it runs again. This command also starts a task that was escalated.",
      trailing: true,
    },
  )
    .option("--agent <name>", "use this agent instead")
    .addOption(detach)
    .addOption(interactive)
    .addOption(sandbox)
    .addOption(timeout)
    .option("--wait", "if the task was never granted, start when its paths are free")
    .action((task, message, flags) =>
      invoke(invocation, (ambit, o) => ambit.resume({ task, message, ...flags, command }, o)),
    );
  const cards = add("cards", "List open conflicts and questions, and how to answer each", ["ambit cards"]).action(() =>
    invoke(invocation, (ambit, o) => ambit.cards({}, o), cardsView),
  );
  addCardCommands(cards, invocation);
}

function addCardCommands(cards: Command, invocation: Invocation): void {
  const add = commandAdder(cards, invocation);

  add("show <card>", "Show one card", ["ambit cards show K-8d2"]).action((card) =>
    invoke(invocation, (ambit, o) => ambit.cards({ card }, o), cardsView),
  );
  add("retry <card> [hint]", "Put a conflict back in the backlog, for the resolver to try again", [
    'ambit cards retry K-8d2 "Keep the new name"',
  ]).action((card, hint) => invoke(invocation, (ambit, o) => ambit.retryCard({ card, hint }, o)));
  add("clear <card> [commit]", "Allow Ambit to run the code of a fork's commit, to resolve its conflict", [
    "ambit cards clear K-8d2 5af45fff",
  ]).action((card, commit) => invoke(invocation, (ambit, o) => ambit.clearCard({ card, commit }, o)));
  add("accept <card> [commit]", "Accept a resolved merge that could not be checked", [
    "ambit cards accept K-8d2",
  ]).action((card, commit) => invoke(invocation, (ambit, o) => ambit.acceptCard({ card, commit }, o)));
  add("close <card>", "Close the card of a conflict or of a lost hand-over", ["ambit cards close K-8d2"]).action(
    (card) => invoke(invocation, (ambit, o) => ambit.closeCard({ card }, o)),
  );
}
