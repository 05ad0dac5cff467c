import { realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withScratchFolder } from "../../git/objects.js";
import type { Success } from "../../model/outcome.js";
import { playOnBoard } from "./board.js";
import { Stage } from "./stage.js";

async function play(stage: Stage): Promise<void> {
  stage.say("1. A task claims src/billing, and its agent starts.");
  const retries = stage.start("run", "Add invoice retries", "-w", "src/billing/**", "--agent", "retries");
  await stage.until(retries, stage.cue("started"));
  stage.quote(retries.output());

  stage.say("2. A second task wants a file in there. It is refused before any agent starts, and told why.");
  const docs = ["run", "Explain amounts", "-w", "src/billing/invoice.mjs", "-w", "docs", "--agent", "docs"];
  await stage.finish(stage.start(...docs), 10);

  stage.say("3. With --split it starts on what is free, and lands.");
  await stage.finish(stage.start(...docs, "--split"), 0);

  stage.say("4. A third task waits for the file.");
  const rounding = stage.start("run", "Round totals", "-w", "src/billing/invoice.mjs", "--agent", "rounding", "--wait");
  await stage.until(rounding, stage.isWaiting("Round totals"));
  await stage.finish(stage.start("status"), 0);

  stage.say("5. The first agent finishes. Its work is merged, checked and landed.");
  writeFileSync(join(stage.cues, "finish"), "");
  await stage.finish(retries, 0);
  stage.say("6. The waiting task starts by itself, on top of that work.");
  await stage.finish(rounding, 0);

  stage.say("7. An agent strays outside its scope. The task is held until a person answers.");
  const search = "Add first() to search";
  await stage.finish(stage.start("run", search, "-w", "src/search/**", "--agent", "search"), 11);
  await stage.finish(stage.start("trim", (await stage.findTask(search, "held")) ?? ""), 0);

  stage.say("8. The branch has one checked commit for each task.");
  stage.quote(await stage.git("log", "--format=%h %s"));
}

/** With `port`, it plays on the board, and leaves that up until the signal aborts. */
export function playDemo(out: NodeJS.WriteStream, signal: AbortSignal, port?: number): Promise<Success> {
  return withScratchFolder(async (folder) => {
    const stage = new Stage(realpathSync(folder), out, signal);
    try {
      await stage.build();
      await (port === undefined ? play(stage) : playOnBoard(stage, port, play));
    } finally {
      await stage.clear();
    }
    out.write("\n");
    return {
      outcome: "ok",
      message: `That was the real command, with scripted agents. In your own repository:\nambit run "What to do" -w 'src/**' -- your-agent`,
    };
  });
}
