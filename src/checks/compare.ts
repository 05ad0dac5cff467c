// Decides whether a failed check is the candidate's fault, from the same check's runs on its baselines.

import { count, listSome } from "../base/words.js";
import type { CheckResult } from "../model/outcome.js";
import { stageOf } from "./check.js";
import { lostTests, newFailures } from "./junit.js";
import type { Policy } from "./policy.js";
import type { Run } from "./run.js";
import { describeFailures, hasFailed } from "./run.js";

/** The commits that a candidate is compared with. */
export interface Baselines {
  /** The target's tip, or the two sides of a merge. A later one is run only if the earlier leave a failure unexplained. */
  commits: string[];
  /** With two sides: their merge base. */
  mergeBase?: string;
}

export interface Comparison {
  /**
   * `new` is the candidate's fault, and `excused` is not. With `unknown`, the check fails on a baseline too, and a new
   * failure would not show.
   */
  kind: "passed" | "new" | "excused" | "unknown";
  result: CheckResult;
  /** With `excused`: some tests of the failing suite passed. */
  passedSome?: boolean;
  /** With `new`: this commit has not been run yet, and may still excuse the failure. */
  needsRun?: string;
}

/** How a check failed on a commit, or how the set-up did. Undefined if the commit has not been run. */
export type RunOn = (commit: string) => { failure?: Run } | undefined;

const commandNotFound = 127;

function excused({ result }: Run, output: string): Comparison {
  return { kind: "excused", result: { ...result, status: "already-failing", output } };
}

function unknown({ result }: Run, policy: Policy, why: string, detail = ""): Comparison {
  return policy.whenUnknown === "refuse"
    ? { kind: "unknown", result: { ...result, output: result.output + detail } }
    : { kind: "unknown", result: { ...result, status: "not-run", output: why } };
}

function compareTests(run: Run, sides: Run[], policy: Policy): Comparison {
  const { result, report } = run;
  const why = "it was red already, and gives no result for each test";
  const reports = sides.flatMap((side) => (side.report?.failed.length ? [side.report] : []));
  // A failed run whose report lists no failure has failed for a reason that the report does not show.
  if (!report?.failed.length || reports.length < sides.length) return unknown(run, policy, why);

  const fresh = reports.reduce((failed, baseline) => newFailures({ ...report, failed }, baseline), report.failed);
  if (fresh.length > 0) {
    const output = `${count(fresh.length, "new failure")}:\n${describeFailures(fresh)}`;
    return { kind: "new", result: { ...result, output } };
  }
  // If every baseline ran a test and the candidate did not, its run died half-way.
  const lost = reports.map((side) => lostTests(report, side)).reduce((a, b) => a.filter((id) => b.includes(id)));
  if (lost.length > 0)
    return unknown(
      run,
      policy,
      why,
      `\nIts report lacks ${count(lost.length, "test")} that passed ${policy.onBaseline}.`,
    );
  return {
    ...excused(run, `${count(report.failed.length, "failure")} seen ${policy.onBaseline} too, and none new`),
    passedSome: report.passed.length > 0,
  };
}

function tally({ findings = [] }: Pick<Run, "findings">, key: string): number {
  return findings.filter((finding) => finding === key).length;
}

/** Each side excuses its own findings. Those that both have from their merge base count once. */
function compareFindings(run: Run, sides: Run[], { mergeBase }: Baselines, runOn: RunOn): Comparison {
  const { findings, result } = run;
  // The linter got as far as findings on the sides, so it is the merge that has broken it.
  if (!findings?.length) return { kind: "new", result };

  let fresh = [...new Set(findings)].filter((key) => sides.every((side) => tally(run, key) > tally(side, key)));
  if (fresh.length > 0 && sides.length === 2 && mergeBase) {
    const shared = runOn(mergeBase);
    if (!shared) return { kind: "new", result, needsRun: mergeBase };
    const onSides = (key: string) => sides.reduce((sum, side) => sum + tally(side, key), 0);
    fresh = fresh.filter((key) => tally(run, key) > onSides(key) - tally(shared.failure ?? {}, key));
  }
  return fresh.length > 0
    ? { kind: "new", result: { ...result, output: `New findings: ${listSome(fresh, 10)}\n${result.output}` } }
    : excused(run, `${count(findings.length, "finding")} that the sides have too`);
}

export function compareWithBaselines(run: Run, baselines: Baselines, policy: Policy, runOn: RunOn): Comparison {
  const { check, result } = run;
  if (!hasFailed(result)) return { kind: "passed", result };

  const failsToo = excused(run, `it fails ${policy.onBaseline} too, so it does not count`);
  const compareWith = (sides: Run[], last: Run): Comparison => {
    if (last.check.name !== check.name) return unknown(run, policy, "it fails, and the set-up of a side did too");
    if (policy.excuseMissingTool && run.exitCode === commandNotFound && last.exitCode === commandNotFound)
      return { kind: "excused", result: { ...result, status: "not-run", output: "its tool is not installed" } };
    if (check.kind === "lint" && policy.lint === "compare-findings")
      return sides.every(({ findings }) => findings?.length) ? compareFindings(run, sides, baselines, runOn) : failsToo;
    if (check.kind === "lint" && check.detected) return failsToo;
    return policy.excuseBuild && stageOf(check) === "build" ? failsToo : compareTests(run, sides, policy);
  };

  let comparison: Comparison = { kind: "new", result };
  const sides: Run[] = [];
  for (const commit of baselines.commits) {
    const side = runOn(commit);
    if (!side) return { ...comparison, needsRun: commit };
    if (!side.failure) continue;
    sides.push(side.failure);
    comparison = compareWith(sides, side.failure);
    if (comparison.kind !== "new") break;
  }
  return comparison;
}
