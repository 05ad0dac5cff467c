import { realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withScratchFolder } from "../../git/objects.js";
import type { Success } from "../../model/outcome.js";
import { playOnBoard } from "./board.js";
import { DemoRunner } from "./runner.js";

async function play(demo: DemoRunner): Promise<void> {
  demo.heading("1. A task claims src/billing, and its agent starts.");
  const reviewed = ["--name", "retries", "--land", "review"];
  const retries = demo.start("run", "Add invoice retries", "-w", "src/billing/**", "--agent", "retries", ...reviewed);
  await demo.until(retries, demo.hasSignalled("started"));
  demo.quote(retries.output());

  demo.heading("2. A second task wants a file in there. It is refused before any agent starts, and told why.");
  const docs = ["run", "Explain amounts", "-w", "src/billing/invoice.mjs", "-w", "docs", "--agent", "docs"];
  await demo.finish(demo.start(...docs), 10);

  demo.heading("3. With --split it starts on what is free, and lands.");
  await demo.finish(demo.start(...docs, "--split"), 0);

  demo.heading("4. With --stack, a third task waits only until the first agent has finished.");
  const stacked = ["--agent", "rounding", "--name", "rounding", "--stack"];
  const rounding = demo.start("run", "Round totals", "-w", "src/billing/invoice.mjs", ...stacked);
  await demo.until(rounding, demo.isWaiting("Round totals"));
  writeFileSync(join(demo.signalFolder, "finish"), "");
  await demo.finish(rounding, 0);
  await retries.exit;

  demo.heading("5. It has worked on top of the first task, which still waits for review.");
  await demo.finish(demo.start("status"), 0);

  demo.heading("6. You land the first task. Both are merged, checked and landed.");
  await demo.finish(demo.start("land", "retries"), 0);

  demo.heading("7. An agent writes outside its scope. The task is held until a person answers.");
  const search = "Add first() to search";
  await demo.finish(demo.start("run", search, "-w", "src/search/**", "--agent", "search"), 11);
  await demo.finish(demo.start("trim", (await demo.findTask(search, "held")) ?? ""), 0);

  demo.heading("8. The branch has one checked commit for each task.");
  demo.quote(await demo.git("log", "--format=%h %s"));
}

/** Runs the demo. With `port`, it also serves the board, until the signal aborts. */
export function playDemo(out: NodeJS.WriteStream, signal: AbortSignal, port?: number): Promise<Success> {
  return withScratchFolder(async (folder) => {
    const demo = new DemoRunner(realpathSync(folder), out, signal);
    try {
      await demo.createRepository();
      await (port === undefined ? play(demo) : playOnBoard(demo, port, play));
    } finally {
      await demo.stopAll();
    }
    out.write("\n");
    return {
      outcome: "ok",
      message: `That was the real command, with scripted agents. In your own repository:\nambit run "What to do" -w 'src/**' -- your-agent`,
    };
  });
}
