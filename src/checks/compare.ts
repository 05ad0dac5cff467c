// Decides whether a failed check is the candidate's fault, from the same check's runs on its baselines.

import { count, listSome } from "../base/words.js";
import type { CheckResult } from "../model/outcome.js";
import { stageOf } from "./check.js";
import { lostTests, newFailures } from "./junit.js";
import type { Policy } from "./policy.js";
import type { Run } from "./run.js";
import { describeFailures, hasFailed } from "./run.js";
import { describeEarlyStop } from "./stopped-early.js";

/** The commits that a candidate is compared with. */
export interface Baselines {
  /**
   * The target's tip, or the two sides of a merge. A later one is run only if the earlier ones do not excuse a failure.
   */
  commits: string[];
  /** With two sides: their merge base. */
  mergeBase?: string;
}

export interface Comparison {
  /**
   * `new`: the failure is the candidate's fault. `excused`: it is not. `unknown`: the check fails on a baseline too, so
   * a new failure cannot be detected.
   */
  kind: "passed" | "new" | "excused" | "unknown";
  result: CheckResult;
  /** With `excused`: some tests of the failing suite passed. */
  passedSome?: boolean;
  /** With `new`: a commit that has not been checked yet, and may still excuse the failure. */
  needsRun?: string;
}

/** Returns how the check or the set-up failed on a commit, or undefined if the commit has not been checked. */
export type RunOn = (commit: string) => { failure?: Run } | undefined;

const commandNotFound = 127;

function excused({ result }: Run, output: string): Comparison {
  return { kind: "excused", result: { ...result, status: "already-failing", output } };
}

function unknown({ check, result }: Run, policy: Policy, why: string, detail = ""): Comparison {
  if (check.isTentative) {
    const output = `it was detected, and fails ${policy.onBaseline} too${result.log ? `. See ${result.log}` : ""}`;
    return { kind: "excused", result: { ...result, status: "not-run", output } };
  }
  return policy.whenUnknown === "refuse"
    ? { kind: "unknown", result: { ...result, output: result.output + detail } }
    : { kind: "unknown", result: { ...result, status: "not-run", output: why } };
}

function compareTests(run: Run, sides: Run[], policy: Policy): Comparison {
  const { result, report } = run;
  const why = "it was already failing, and does not report a result for each test";
  const reports = sides.flatMap((side) => (side.report?.failed.length ? [side.report] : []));
  // If a run failed but its report lists no failure, the report does not show the cause.
  if (!report?.failed.length || reports.length < sides.length) return unknown(run, policy, why);

  const added = reports.reduce((failed, baseline) => newFailures({ ...report, failed }, baseline), report.failed);
  if (added.length > 0) {
    const output = `${count(added.length, "new failure")}:\n${describeFailures(added)}`;
    return { kind: "new", result: { ...result, output } };
  }
  if (run.earlyStop)
    return unknown(run, policy, "it was already failing, and stopped early", `\n${describeEarlyStop(run.earlyStop)}`);
  // If every baseline ran a test that the candidate did not run, the candidate's run stopped early.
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

function countOf({ findings = [] }: Pick<Run, "findings">, key: string): number {
  return findings.filter((finding) => finding === key).length;
}

/** Each side excuses its own findings. A finding that both sides inherited from the merge base counts once. */
function compareFindings(run: Run, sides: Run[], { mergeBase }: Baselines, runOn: RunOn): Comparison {
  const { findings, result } = run;
  // The linter reported findings on the sides and none here, so the merge broke the linter itself.
  if (!findings?.length) return { kind: "new", result };

  let added = [...new Set(findings)].filter((key) => sides.every((side) => countOf(run, key) > countOf(side, key)));
  if (added.length > 0 && sides.length === 2 && mergeBase) {
    const shared = runOn(mergeBase);
    if (!shared) return { kind: "new", result, needsRun: mergeBase };
    const onSides = (key: string) => sides.reduce((sum, side) => sum + countOf(side, key), 0);
    added = added.filter((key) => countOf(run, key) > onSides(key) - countOf(shared.failure ?? {}, key));
  }
  return added.length > 0
    ? { kind: "new", result: { ...result, output: `New findings: ${listSome(added, 10)}\n${result.output}` } }
    : excused(run, `${count(findings.length, "finding")} that the sides have too`);
}

export function compareWithBaselines(run: Run, baselines: Baselines, policy: Policy, runOn: RunOn): Comparison {
  const { check, result } = run;
  if (!hasFailed(result)) return { kind: "passed", result };

  const failsToo = excused(run, `it fails ${policy.onBaseline} too, so it does not count`);
  const compareWith = (sides: Run[], last: Run): Comparison => {
    if (last.check.name !== check.name)
      return unknown(run, policy, "it fails, and the set-up failed on one side of the merge");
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
