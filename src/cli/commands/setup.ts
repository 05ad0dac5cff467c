import { type Command, Option } from "commander";
import { type Invocation, invoke, print, signalForInterrupts } from "../invoke.js";
import { doctorView } from "../output/views.js";
import { commandAdder } from "./define.js";
import { parsePort } from "./options.js";

export function addSetupCommands(program: Command, invocation: Invocation): void {
  const add = commandAdder(program, invocation);

  add("demo", "Watch scripted agents use Ambit in a temporary repository", ["ambit demo", "ambit demo --serve"])
    .option("--serve", "show the demo on the web board, and keep serving until Ctrl-C")
    .addOption(
      new Option("--port <number>", "the board's port (default: a free one)")
        .argParser(parsePort)
        .implies({ serve: true }),
    )
    .action(async ({ serve, port = 0 }) => {
      const { playDemo } = await import("../demo/play.js");
      const out = invocation.json ? process.stderr : process.stdout;
      print(invocation, await playDemo(out, signalForInterrupts(), serve ? port : undefined));
    });
  add("init", "Write the detected set-up and checks to ambit.toml", ["ambit init", "ambit init --agent claude"])
    .option("--agent <name>", "instead, add Ambit to this agent's project settings, for sessions that you start")
    .option(
      "--workflow",
      "instead, write a GitHub Actions workflow in which --agent resolves conflicts in pull requests",
    )
    .option("--source <url>", "with --workflow, install Ambit from GIT_URL#COMMIT or TARBALL_URL#sha256=CHECKSUM")
    .option("--remove", "with --agent, remove Ambit from those settings")
    .action((flags) => invoke(invocation, (ambit, o) => ambit.init(flags, o)));
  add("doctor", "Check the tools, the config and the journal", [
    "ambit doctor",
    "ambit doctor --deep",
    "ambit doctor --rebuild",
  ])
    .option("--deep", "also rehearse a task: a workspace, set-up, the checks, and each agent's login and guard")
    .option("--rebuild", "rebuild the store's views from the journal")
    .action((flags) => invoke(invocation, (ambit, o) => ambit.doctor(flags, o), doctorView));
  add("gc", "Remove idle worktrees, old logs and the refs of old landed work", ["ambit gc", "ambit gc --dry-run"], {
    details: "Work that never landed stays saved.",
  })
    .option("--dry-run", "show what would be removed, and remove nothing")
    .option("--older-than <duration>", "delete the refs of tasks that landed longer ago than this (default: 7d)")
    .action((flags) => invoke(invocation, (ambit, o) => ambit.gc(flags, o)));
  add("move-store", "Move this clone's history to the PostgreSQL database in AMBIT_STORE", [
    "AMBIT_STORE=postgres://ambit@db.example.com/ambit ambit move-store",
  ]).action(async () => {
    const { moveOwnStore } = await import("../../api/move-store.js");
    print(invocation, await moveOwnStore(process.cwd(), { signal: signalForInterrupts() }));
  });
}
