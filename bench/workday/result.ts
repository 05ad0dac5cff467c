// What a case leaves behind. The figures are worked out from this, so that a report can combine several runs.

import { readFileSync } from "node:fs";
import type { Event } from "../../src/model/events.js";
import type { Method } from "./agent.js";
import type { PlannedTask, Variant } from "./model.js";

export interface CaseResult extends Variant {
  project: string;
  /** The project's id of the last commit. */
  lastCommit: string;
  /** The seconds that stand for one minute. */
  scale: number;
  /** `id` is Ambit's id of the task. */
  tasks: (PlannedTask & { id: string })[];
  /** When the first command was started, by the journal's clock. */
  startedAt: number;
  events: Event[];
  /** One entry for each turn. */
  methods: Method[];
  /** The commits that the target gained. */
  commits: number;
  /** The paths in which the target differs from the real last commit. */
  differs: string[];
  /** Of the commands, the supervisor and their children. Outside Linux, only of the commands. */
  cpuSeconds: number;
}

export function labelOf({ project, grain, mode, review }: Variant & { project: string }): string {
  return `${project}, ${grain}, ${mode}, ${review ? "review" : "no review"}`;
}

/** Each line of a file is one result. Of two results for one case, the later counts. */
export function readResults(files: string[]): CaseResult[] {
  const results = files.flatMap((file): CaseResult[] => {
    const lines = readFileSync(file, "utf8").split("\n").filter(Boolean);
    if (!lines.every((line) => /^\{"grain":.*\}$/s.test(line))) throw new Error(`${file} was not written by --save.`);
    return lines.map((line) => JSON.parse(line));
  });
  return [...new Map(results.map((result) => [labelOf(result), result])).values()];
}
