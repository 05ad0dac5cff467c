import { count } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import type { PlanResult, PlanRow } from "../../model/outcome.js";
import type { Item } from "./file.js";

/** An item in one run of a plan in the foreground. */
export interface Entry {
  item: Item;
  /** The caller's project, with this task's own notes and progress. */
  ctx: Context;
  notes: Set<string>;
  row: PlanRow;
  result?: PlanResult["results"][number];
  /** In a stack, the state of the task that `result` describes. */
  reported?: string;
}

export function hasLanded({ result }: Entry): boolean {
  return result?.outcome === "landed" || result?.outcome === "unchanged";
}

export function hasSucceeded(entry: Entry): boolean {
  return hasLanded(entry) || ["proposed", "queued", "in-review"].includes(entry.result?.outcome ?? "");
}

export function resultOf(entries: Entry[]): PlanResult {
  const results = entries.flatMap(({ result }) => result ?? []);
  const tally = (what: string, counts: (entry: Entry) => boolean) =>
    entries.some(counts) ? [`${entries.filter(counts).length} ${what}`] : [];
  const parts = [
    ...tally("landed", ({ result }) => result?.outcome === "landed" && !result.skipped),
    ...tally("had landed earlier", ({ result }) => result?.outcome === "landed" && result.skipped === true),
    ...tally("changed nothing", ({ result }) => result?.outcome === "unchanged"),
    ...tally("in review", ({ result }) => result?.outcome === "in-review"),
    ...tally("proposed for review", ({ result }) => result?.outcome === "proposed"),
    ...tally("cleared, and waiting for a parent", ({ result }) => result?.outcome === "queued"),
    ...tally("failed", (entry) => !hasSucceeded(entry) && !entry.result?.skipped),
    ...tally("not started", (entry) => !hasSucceeded(entry) && entry.result?.skipped === true),
  ];
  const outcome = !entries.every(hasSucceeded)
    ? "partial"
    : results.every((result) => result.outcome === "landed")
      ? "landed"
      : "ok";
  const again = outcome === "partial" ? " Running the plan again continues from here." : "";
  return { outcome, results, message: `${count(entries.length, "task")}: ${parts.join(", ")}.${again}` };
}
