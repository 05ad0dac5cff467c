import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import pMap from "p-map";
import { patched } from "./build.js";
import { gather } from "./checker/evidence.js";
import { checkRule, rules } from "./checker/promises.js";
import { behaviors, planJobs, rivalJobs } from "./jobs.js";
import { type Plant, plants } from "./plants.js";
import { type Settings, soak } from "./soak.js";
import { postgres, sqlite } from "./stores.js";
import { describeFindings, describeRun, wasTried } from "./summary.js";

const stores = { sqlite, postgres };

function positive(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number, 1 or more.");
}

const flags = new Command("npm run soak --")
  .description("Run many tasks under kills, stops and restarts, and check the seven promises. It needs Linux.")
  .addOption(new Option("--store <name>", "the store").choices(Object.keys(stores)).default("sqlite"))
  .option("--tasks <count>", "how many tasks to run", positive, 1000)
  .option("--processes <count>", "how many run at once", positive, 32)
  .option("--folders <count>", "how many folders of four files they compete for; fewer give more stacks", positive)
  .option("--check-jobs <count>", "how many checks run at once; above 1, each takes a second", positive, 1)
  .option("--seed <number>", "decides the tasks and the disruptions; the scheduler decides the rest", positive, 1)
  .addOption(new Option("--only <behavior...>", "give the tasks only these behaviors").choices(behaviors))
  .option(
    "--plants [text...]",
    "instead, plant each fault (with such a text in its name), and fail unless all are caught",
  )
  .option("--check <folder>", "instead, check a run that was kept")
  .option("--keep", "keep the run's folder even if it passes")
  .parse()
  .opts();

async function run(settings: Settings): Promise<string> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "ambit-soak-")));
  if (!settings.patches) console.error(`Running in ${folder}`);
  const backend = await stores[flags.store as keyof typeof stores](folder);
  await soak(folder, backend, settings).finally(backend.stop);
  return folder;
}

function report(folder: string): boolean {
  const evidence = gather(folder);
  const findings = rules.map((rule) => checkRule(rule, evidence));
  console.log([...describeRun(evidence), "", ...describeFindings(findings)].join("\n"));
  return findings.every((finding) => wasTried(finding) && finding.violations.length === 0);
}

async function soakAndCheck(): Promise<boolean> {
  const { store, seed, tasks, processes } = flags;
  const commit = execFileSync("git", ["describe", "--always", "--dirty"], { encoding: "utf8" }).trim();
  console.log(
    `Soak of ${commit} on ${store}: ${tasks} tasks, ${processes} processes, check_jobs = ${flags.checkJobs}, seed ${seed}`,
  );
  const onProgress = (done: number) => done % 50 === 0 && console.error(`${done} tasks have ended`);
  const areas = flags.folders ?? Math.ceil(processes * 0.75);
  const jobs = planJobs(seed, tasks, areas, flags.only);
  const folder = await run({ seed, jobs, processes, areas, checkJobs: flags.checkJobs, chaos: true, onProgress });
  const passed = report(folder);
  if (passed && !flags.keep) rmSync(folder, { recursive: true });
  return passed;
}

async function isCaught({ rule, fault, patches, behaviors, common, processes = 2 }: Plant): Promise<boolean> {
  const began = Date.now();
  const folder = await run({
    seed: 1,
    jobs: rivalJobs(behaviors, common),
    processes,
    areas: 1,
    chaos: false,
    patches,
  });
  const { promise, violations } = checkRule(rule, gather(folder));
  const [found] = violations;
  const seconds = Math.round((Date.now() - began) / 1000);
  console.log(`${promise}. ${rule}: ${fault} (${seconds} s): ${found ? `caught. ${found}` : `MISSED in ${folder}`}`);
  if (found) rmSync(folder, { recursive: true });
  return found !== undefined;
}

async function catchPlants(): Promise<boolean> {
  const chosen = plants.filter(
    ({ fault }) => flags.plants === true || flags.plants.some((text: string) => fault.includes(text)),
  );
  // A plant that no longer fits the source fails before anything runs.
  for (const patch of chosen.flatMap(({ patches }) => patches)) patched(patch);
  const caught = await pMap(chosen, isCaught, { concurrency: Math.min(availableParallelism(), 4) });
  return caught.length > 0 && caught.every(Boolean);
}

// Exit explicitly, so that the "exit" handlers stop the processes that the run has started.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));
const passed = flags.check ? report(flags.check) : await (flags.plants ? catchPlants() : soakAndCheck());
console.log(passed ? "Passed." : "Failed.");
process.exit(passed ? 0 : 1);
