// `npm run bench` runs all of these, and `npm run bench -- NAME…` some.

import { availableParallelism } from "node:os";
import { background } from "./background.js";
import { arrivals, culprits, keepingUp } from "./check-jobs.js";
import { postgresClients, serveAsClient, sqliteClients } from "./clients.js";
import { installs } from "./installs.js";
import { largeRepository } from "./large.js";
import { plans } from "./plans.js";
import { pulls } from "./pulls.js";
import { batches, manyTasks } from "./queue.js";
import { attempts } from "./resolver.js";
import { board, editor, output, review } from "./serve.js";
import { guard, startUp } from "./start-up.js";
import { decisions, history } from "./store.js";
import { symbolClaims } from "./symbols.js";
import { teamCosts, waiters } from "./team.js";

const benchmarks: Record<string, () => Promise<void>> = {
  "start-up": startUp,
  guard,
  decisions,
  journal: history,
  "sqlite-clients": sqliteClients,
  "postgres-clients": postgresClients,
  waiters,
  team: teamCosts,
  batches,
  culprits,
  arrivals,
  "keeping-up": keepingUp,
  tasks: manyTasks,
  symbols: symbolClaims,
  plans,
  background,
  installs,
  attempts,
  pulls,
  board,
  output,
  editor,
  review,
  large: largeRepository,
};

async function main(): Promise<void> {
  const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(benchmarks);
  console.log(`Node ${process.version}, ${process.platform}, ${availableParallelism()} cores`);
  for (const name of names) {
    const benchmark = benchmarks[name];
    if (!benchmark)
      throw new Error(`There is no benchmark "${name}". There are: ${Object.keys(benchmarks).join(", ")}`);
    console.log(name);
    await benchmark();
  }
}

if (process.send) serveAsClient();
else await main();
