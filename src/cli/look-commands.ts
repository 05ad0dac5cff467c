import { type Command, Option } from "commander";
import { define } from "./define.js";
import { type Invocation, invoke, print, signalForInterrupts } from "./invoke.js";
import { parsePort } from "./serve-command.js";
import { cardsView, diffView, doctorView, logView, showView, statusView, whoView, whyView } from "./views.js";

export function addLookCommands(program: Command, invocation: Invocation): void {
  const add = (usage: string, summary: string, examples: string[], parent = program) =>
    define(parent, invocation, { usage, summary, examples });

  program.commandsGroup("Look:");
  add("status", "List the tasks, the queue and what waits for a person", ["ambit status", "ambit status --all --json"])
    .option("--all", "list every task that has ended, not just the last ten")
    .action((flags) => invoke(invocation, (ambit, o) => ambit.status(flags, o), statusView));
  add("show [task]", "Show a task: its scope, who asked for it, its checks and history", ["ambit show t-4f7"]).action(
    (task) => invoke(invocation, (ambit, o) => ambit.show({ task }, o), showView),
  );
  add("diff [task]", "Show what a task has changed", ["ambit diff t-4f7"]).action((task) =>
    invoke(invocation, (ambit, o) => ambit.diff({ task }, o), diffView),
  );
  add("log [task]", "Show the journal", ["ambit log", "ambit log t-4f7 --json"])
    .option("-n, --limit <count>", "how many of the newest events to read (default: 200)", Number)
    .action((task, flags) => invoke(invocation, (ambit, o) => ambit.log({ task, ...flags }, o), logView));
  add("who <path...>", "Show who holds paths, and who waits for them", [
    "ambit who src/billing/tax.ts 'docs/**'",
  ]).action((paths) => invoke(invocation, (ambit, o) => ambit.who({ paths }, o), whoView));
  add("why <path[:line]>", "Show the task, intent and checks behind a line", [
    "ambit why src/billing/tax.ts:42",
  ]).action((where: string) => {
    const [, path = where, line] = /^(.+):(\d+)$/s.exec(where) ?? [];
    return invoke(
      invocation,
      (ambit, o) => ambit.why({ path, line: line === undefined ? undefined : Number(line) }, o),
      whyView,
    );
  });
  const cards = add("cards", "List the conflicts and the checkpoints that wait for a person, with their answers", [
    "ambit cards",
  ]).action(() => invoke(invocation, (ambit, o) => ambit.cards({}, o), cardsView));
  add("show <card>", "Show one card", ["ambit cards show K-8d2"], cards).action((card) =>
    invoke(invocation, (ambit, o) => ambit.cards({ card }, o), cardsView),
  );
  add(
    "retry <card> [hint]",
    "Return a conflict's card to the backlog, for a new round",
    ['ambit cards retry K-8d2 "Keep the new name"'],
    cards,
  ).action((card, hint) => invoke(invocation, (ambit, o) => ambit.retryCard({ card, hint }, o)));
  add(
    "clear <card> [commit]",
    "Let the code of a fork's commit be run, to resolve its conflict",
    ["ambit cards clear K-8d2 5af45fff"],
    cards,
  ).action((card, commit) => invoke(invocation, (ambit, o) => ambit.clearCard({ card, commit }, o)));
  add("accept <card>", "Take a resolved merge that could not be checked", ["ambit cards accept K-8d2"], cards).action(
    (card) => invoke(invocation, (ambit, o) => ambit.acceptCard({ card }, o)),
  );
  add("close <card>", "Close a conflict's card, or a lost hand-over's", ["ambit cards close K-8d2"], cards).action(
    (card) => invoke(invocation, (ambit, o) => ambit.closeCard({ card }, o)),
  );

  program.commandsGroup("Upkeep:");
  add("init", "Write the detected set-up and checks to ambit.toml", ["ambit init", "ambit init --agent claude"])
    .option(
      "--agent <name>",
      "instead, add Ambit to the project's settings for this agent, for sessions that you start",
    )
    .option("--workflow", "instead, write a GitHub Actions workflow in which --agent resolves pull requests' conflicts")
    .option("--remove", "with --agent, take it out again")
    .action((flags) => invoke(invocation, (ambit, o) => ambit.init(flags, o)));
  add("mcp", "Serve an agent's commands over MCP, on stdin and stdout", ["ambit mcp"]).action(async () =>
    (await import("../mcp/main.js")).startMcp(),
  );
  add("hook [agent]", "Answer a hook of an agent CLI: the write guard", ["ambit hook claude < payload.json"]).action(
    async (agent) => (await import("../hook/hook.js")).answerHook(agent),
  );
  add("doctor", "Check the tools, the config and the journal", ["ambit doctor", "ambit doctor --rebuild"])
    .option("--rebuild", "rebuild the views from the journal")
    .action((flags) => invoke(invocation, (ambit, o) => ambit.doctor(flags, o), doctorView));
  add("gc", "Remove idle worktrees, after saving what they hold", ["ambit gc"]).action(() =>
    invoke(invocation, (ambit, o) => ambit.gc({}, o)),
  );
  add("move-store", "Move this clone's history to the PostgreSQL database that AMBIT_STORE names", [
    "AMBIT_STORE=postgres://ambit@db.example.com/ambit ambit move-store",
  ]).action(async () => {
    const { moveOwnStore } = await import("../api/move-store.js");
    print(invocation, await moveOwnStore(process.cwd(), { signal: signalForInterrupts() }));
  });
  add("demo", "Watch scripted agents collide and land, in a scratch repository", ["ambit demo", "ambit demo --serve"])
    .option("--serve", "play it on the board, and leave that up until Ctrl-C")
    .addOption(
      new Option("--port <number>", "the board's port (default: a free one)")
        .argParser(parsePort)
        .implies({ serve: true }),
    )
    .action(async ({ serve, port = 0 }) => {
      const { playDemo } = await import("./demo.js");
      const out = invocation.json ? process.stderr : process.stdout;
      print(invocation, await playDemo(out, signalForInterrupts(), serve ? port : undefined));
    });
}
