/** Runs real commits as tasks through the real CLI, on a scaled clock. docs/benchmarks.md has the method. */
import { setMaxListeners } from "node:events";
import { appendFileSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import pMap from "p-map";
import { messageOf } from "../../src/base/errors.js";
import { Day } from "./day.js";
import { figuresOf } from "./figures.js";
import { grains, modes, reviewMinutes } from "./model.js";
import { type Project, readProject } from "./project.js";
import { printReport } from "./report.js";
import { type CaseResult, labelOf, readResults } from "./result.js";

const usage = `Usage: npm run bench:workday -- [OPTION…] REPO…
  --grain LIST     of folders, files, symbols (default: all)
  --mode LIST      of wait, stack (default: both)
  --review LIST    of no, yes (default: both)
  --run NUMBER     which 40 commits: 1 for the newest, 2 for those before them (default: 1)
  --scale SECONDS  the real time that stands for one minute (default: 5)
  --at-once COUNT  how many cases run at the same time (default: 15)
  --save FILE      add each result to this file as soon as its case ends
  --load FILE      report these saved results too, and do not run their cases again (repeatable; REPO is then optional)
  --json           print the figures as JSON`;

function listOf<Item extends string>(flag: string, text: string | undefined, all: readonly Item[]): Item[] {
  const chosen = text?.split(",") ?? all;
  const unknown = chosen.find((item) => !all.includes(item as Item));
  if (unknown !== undefined) throw new Error(`--${flag} takes ${all.join(", ")}, and not "${unknown}".`);
  return all.filter((item) => chosen.includes(item));
}

function numberOf(flag: string, text: string, kind: "number" | "whole number"): number {
  const value = Number(text);
  if (value > 0 && (kind === "number" ? Number.isFinite(value) : Number.isInteger(value))) return value;
  throw new Error(`--${flag} takes a ${kind} above 0, and not "${text}".`);
}

function readOptions() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      grain: { type: "string" },
      mode: { type: "string" },
      review: { type: "string" },
      run: { type: "string", default: "1" },
      scale: { type: "string", default: "5" },
      "at-once": { type: "string", default: "15" },
      save: { type: "string" },
      load: { type: "string", multiple: true, default: [] },
      json: { type: "boolean", default: false },
    },
  });
  if (positionals.length + values.load.length === 0) throw new Error("Name a repository, or a file to load.");
  // The longest cases come first, so that few run alone at the end.
  const variants = listOf("review", values.review, ["yes", "no"]).flatMap((review) =>
    listOf("mode", values.mode, modes).flatMap((mode) =>
      listOf("grain", values.grain, grains).map((grain) => ({
        grain,
        mode,
        review: review === "yes" ? reviewMinutes : 0,
      })),
    ),
  );
  const absent = [...positionals, ...values.load].find((path) => !existsSync(path));
  if (absent !== undefined) throw new Error(`${absent} does not exist.`);
  if (values.save) appendFileSync(values.save, "");
  return {
    paths: positionals,
    variants,
    run: numberOf("run", values.run, "whole number"),
    scale: numberOf("scale", values.scale, "number"),
    concurrency: numberOf("at-once", values["at-once"], "whole number"),
    save: values.save,
    loaded: readResults(values.load),
    json: values.json,
  };
}

async function runCases(options: ReturnType<typeof readOptions>, scratch: string): Promise<CaseResult[]> {
  const projects: Project[] = [];
  for (const [index, path] of options.paths.entries()) {
    const project = await readProject(path, options.run, join(scratch, String(index)));
    if (projects.some(({ name }) => name === project.name)) throw new Error(`Two projects are called ${project.name}.`);
    projects.push(project);
  }
  const done = new Set(options.loaded.map(labelOf));
  const cases = options.variants
    .flatMap((variant) =>
      projects.map((it) => ({ project: it, variant, label: labelOf({ ...variant, project: it.name }) })),
    )
    .filter(({ label }) => !done.has(label));

  const interrupt = new AbortController();
  setMaxListeners(options.concurrency, interrupt.signal);
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interrupt.abort());
  const results: CaseResult[] = [];
  await pMap(
    cases,
    async ({ project, variant, label }) => {
      try {
        interrupt.signal.throwIfAborted();
        const result = await new Day(project, variant, options.scale, interrupt.signal).run();
        results.push(result);
        if (options.save) appendFileSync(options.save, `${JSON.stringify(result)}\n`);
        console.error(`${results.length} of ${cases.length}: ${label}`);
      } catch (error) {
        process.exitCode = 1;
        if (!interrupt.signal.aborted) console.error(`FAILED: ${label}: ${messageOf(error)}`);
      }
    },
    { concurrency: options.concurrency },
  );
  return results;
}

const scratch = mkdtempSync(join(tmpdir(), "ambit-bench-"));
try {
  const options = readOptions();
  const figures = figuresOf([...options.loaded, ...(await runCases(options, scratch))]);
  if (options.json) console.log(JSON.stringify(figures));
  else printReport(figures);
  if (figures.goals.some(({ isMet }) => isMet === false)) process.exitCode = 1;
} catch (error) {
  console.error(`${messageOf(error)}\n\n${usage}`);
  process.exitCode = 2;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
