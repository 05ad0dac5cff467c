/**
 * Replays the conflicted merges of real histories through the resolver's checks for markers, duplicates and dropped
 * work, with simulated resolvers: one answers as the project did, and the others silently lose work.
 */
import { readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { AgentRun } from "./conflicts-agent.js";
import { Clone } from "./conflicts-clone.js";
import { Replay } from "./conflicts-replay.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { agent: { type: "string" }, merges: { type: "string" }, verbose: { type: "boolean" } },
});
if (positionals.length === 0) {
  console.error("Usage: npm run bench:conflicts -- [--agent NAME] [--merges FILE] [--verbose] REPO…");
  console.error("--agent has a real agent resolve each merge, at its usual cost, instead of the simulated resolvers.");
  console.error("--merges looks only at the commits whose full ids are in that file.");
  console.error("--verbose names each merge on which the checks and a simulated resolver disagree.");
  process.exit(2);
}

const only = values.merges ? new Set(readFileSync(values.merges, "utf8").match(/\b[0-9a-f]{40,64}\b/g)) : undefined;
const bench = values.agent ? new AgentRun(values.agent) : new Replay(values.verbose ?? false);
for (const path of positionals) {
  const clone = new Clone(path);
  process.env.AMBIT_HOME = join(clone.scratch, "home");
  bench.table.startColumn(basename(resolve(path)));
  try {
    await bench.run(clone, clone.conflictedMerges(only));
  } finally {
    clone.close();
  }
}
bench.report();
