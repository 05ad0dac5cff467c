import type { Command } from "commander";
import { type Invocation, invoke } from "../invoke.js";
import { logView, showView, whoView, whyView } from "../output/views.js";
import { commandAdder } from "./define.js";
import { parsePort } from "./options.js";

const defaultPort = 4747;

export function addInspectCommands(program: Command, invocation: Invocation): void {
  const add = commandAdder(program, invocation);

  add("show [task]", "Show a task's scope, requests, checks and history", ["ambit show t-4f7"]).action((task) =>
    invoke(invocation, (ambit, o) => ambit.show({ task }, o), showView),
  );
  add("log [task]", "Show the journal of events", ["ambit log", "ambit log t-4f7 --json"])
    .option("-n, --limit <count>", "how many of the newest events to read (default: 200)", Number)
    .action((task, flags) => invoke(invocation, (ambit, o) => ambit.log({ task, ...flags }, o), logView));
  add("who <path...>", "Show who holds paths, and who waits for them", [
    "ambit who src/billing/tax.ts 'docs/**'",
  ]).action((paths) => invoke(invocation, (ambit, o) => ambit.who({ paths }, o), whoView));
  add("why <path[:line]>", "Show the task that wrote a line, with its intent and checks", [
    "ambit why src/billing/tax.ts:42",
  ]).action((where: string) => {
    const [, path = where, line] = /^(.+):(\d+)$/s.exec(where) ?? [];
    return invoke(
      invocation,
      (ambit, o) => ambit.why({ path, line: line === undefined ? undefined : Number(line) }, o),
      whyView,
    );
  });
  add("serve", "Serve the web board and the conflict editor on localhost", ["ambit serve", "ambit serve --port 0"], {
    details:
      "It prints its address, and then a link that signs a browser in. The token is AMBIT_TOKEN if that is set, and otherwise random.",
  })
    .option("--port <number>", "the port to listen on; 0 picks a free one", parsePort, defaultPort)
    .action(async ({ port }) => (await import("../serve.js")).runServer(invocation, port));
}
