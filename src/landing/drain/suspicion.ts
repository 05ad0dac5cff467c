// Guesses which task of a batch broke a check. A guess only orders the search: it never gives a verdict.

import { posix } from "node:path";
import type { Run } from "../../checks/run.js";
import { hasFailed } from "../../checks/run.js";
import type { Reader } from "../../store/reader.js";
import type { Step } from "../integrate.js";

/** A task with this weight is tried before the failure is taken for a flaky one. An ordinary task has 1. */
export const suspectWeight = 10;

const commonStems = /^(index|main|mod|lib|test|tests|init|src|app|package)$/;

/** `tax` for `src/tax.ts`, `tax.test.ts` and `test_tax.py`. */
function stemOf(path: string): string {
  return (posix.basename(path).split(".")[0] ?? "").replace(/^(test)?_+|_+(test|spec)?$/g, "").toLowerCase();
}

/** Returns a function that weighs a change by how exactly the output of a failure names one of its files. */
export function namingIn(output: string): (paths: string[]) => number {
  const words = output.match(/[\p{L}\p{N}_.@+/-]+/gu)?.map((word) => word.replace(/\.+$/, "")) ?? [];
  const tails = new Set(
    words.flatMap((word) => word.split("/").map((_, index, parts) => parts.slice(index).join("/"))),
  );
  const stems = new Set(words.filter((word) => /\w\.\w|\//.test(word)).map(stemOf));
  const weightOf = (path: string) => {
    if (tails.has(path) || (/\s/.test(path) && output.includes(path))) return 10 * suspectWeight;
    const stem = stemOf(path);
    if (!stem || commonStems.test(stem)) return 1;
    return tails.has(posix.basename(path)) ? 3 * suspectWeight : stems.has(stem) ? suspectWeight : 1;
  };
  return (paths) => paths.reduce((most, path) => Math.max(most, weightOf(path)), 1);
}

/** What the task's own last run of this check says, as from `ambit check` or before a review. */
async function byOwnEvidence(store: Reader, { task }: Step, name: string): Promise<number> {
  if (task.repairOf) return 4;
  const events = await store.events({ subject: task.id, type: "check.finished", last: 20 });
  const results = events.flatMap(({ type, data }) => (type === "check.finished" ? data.result : []));
  // After a failure, the last run is that of the target.
  const latest = results.filter((result) => result.name === name).slice(-2);
  if (latest.length === 0 || latest.at(-1)?.status === "flaky") return 1;
  return latest.some(hasFailed) ? suspectWeight : 0.25;
}

/** How likely each step is to have caused the failure, relative to the others. */
export function weigh(store: Reader, steps: Step[], { check, result }: Run): Promise<number[]> {
  const byName = namingIn(result.output);
  return Promise.all(
    steps.map(
      async (step) => byName(step.own.map(({ path }) => path)) * (await byOwnEvidence(store, step, check.name)),
    ),
  );
}
