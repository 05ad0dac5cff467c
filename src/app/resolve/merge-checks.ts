import type { Check } from "../../checks/check.js";
import { stageOf } from "../../checks/check.js";
import type { Judgement } from "../../checks/judge.js";
import { Judge } from "../../checks/judge.js";
import { mergePolicy } from "../../checks/policy.js";
import { hasPassed } from "../../checks/run.js";
import type { Parents } from "../../conflicts/worktree/suspects.js";
import type { Commit } from "../../git/objects.js";
import type { CheckResult } from "../../model/outcome.js";
import type { Lease } from "../cards/lease.js";

export interface MergeVerdict {
  checks: CheckResult[];
  failed?: { stage: "build" | "lint" | "tests"; result: CheckResult };
  /** Why the checks are not enough evidence for the merge, although none failed. */
  unchecked?: string;
}

/** A judge for the merges of one card. */
export function mergeJudge(lease: Lease, checks: Check[]): Judge {
  const { ctx, id } = lease;
  return new Judge(ctx, checks, mergePolicy, {
    started: async (name, _, occasion) =>
      ctx.output.progress({
        kind: "step",
        text: `Checking ${occasion === "baseline" ? "a side" : "the merge"}: ${name}`,
      }),
    finished: (evidence) => lease.transact((tx) => tx.append(id, "check.finished", evidence)),
  });
}

function whyUnchecked({ comparisons }: Judgement): string | undefined {
  const unknown = comparisons.filter(({ kind }) => kind === "unknown").map(({ check }) => check.name);
  if (unknown.length > 0) return `${unknown.join(", ")} was already failing, and may hide a new failure`;
  const isProven = comparisons.some(
    ({ check, result, passedSome }) => check.kind !== "lint" && (hasPassed(result) || passedSome),
  );
  return isProven ? undefined : "no build or test passed on the merge";
}

/** Checks a merge. A failure that either side also has does not count against it. */
export async function checkMerge(
  judge: Judge,
  merge: Commit,
  { current, incoming, base }: Parents,
): Promise<MergeVerdict> {
  const judgement = await judge.judge(merge, { commits: [current, incoming], mergeBase: base }, 2);
  const failed = judgement.comparisons.find(({ kind }) => kind === "new");
  return {
    checks: judgement.checks,
    failed: failed && { stage: stageOf(failed.check), result: failed.result },
    unchecked: whyUnchecked(judgement),
  };
}
