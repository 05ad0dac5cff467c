import { count, listSome } from "../../base/words.js";
import type { Check } from "../../checks/check.js";
import { lostTests, newFailures } from "../../checks/junit.js";
import { describeFailures, hasFailed, hasPassed, type Run } from "../../checks/run.js";
import { earlierPasses, runSuite, setupCheck } from "../../checks/suite.js";
import type { Parents } from "../../conflicts/worktree/suspects.js";
import { type Commit, resolveCommit } from "../../git/objects.js";
import type { CheckResult } from "../../model/outcome.js";
import { filesToCopy } from "../../workspace/copy.js";
import type { Lease } from "../cards/lease.js";

interface Weighed {
  result: CheckResult;
  /** A suite that was red already gave no results for each test, so a new failure would not show. */
  mayHide?: boolean;
  /** A red suite has no new failure, and some of its tests passed. */
  passedSome?: boolean;
}

export interface Verdict {
  checks: CheckResult[];
  failed?: { kind: "build" | "lint" | "tests"; result: CheckResult };
  /** Why passing proves too little. */
  unchecked?: string;
}

function tally(findings: string[] | undefined, key: string): number {
  return findings?.filter((finding) => finding === key).length ?? 0;
}

/** The shell's status for a command that it cannot find. */
function lacksTool({ result }: Run): boolean {
  return /^It exited with status 127\.$/m.test(result.output);
}

/** Runs checks on merges, and lays nothing at a merge's door that fails on one of its sides too. */
export class Baseline {
  private readonly lease: Lease;
  private readonly checks: Check[];
  private readonly known = new Map<string, Run[]>();

  constructor(lease: Lease, checks: Check[]) {
    this.lease = lease;
    this.checks = checks;
  }

  private async suiteAt(commit: string, base: string) {
    const { project, id } = this.lease;
    const recorder: Parameters<typeof runSuite>[1]["recorder"] = {
      started: async (name) =>
        project.progress({
          kind: "step",
          text: `Checking ${this.known.has(commit) ? "a side" : "the merge"}: ${name}`,
        }),
      finished: (evidence) => this.lease.transact((tx) => tx.append(id, "check.finished", evidence)),
    };
    const at = (await resolveCommit(project.git, commit)) as Commit;
    return { at, base, checks: this.checks, copies: await filesToCopy(project), recorder, failedBefore: () => false };
  }

  /** What fails on one side. It is taken once for each commit. */
  async of(commit: string): Promise<Run[]> {
    const known = this.known.get(commit);
    if (known || this.checks.length === 0) return known ?? [];
    this.known.set(commit, []);
    const suite = await this.suiteAt(commit, commit);
    const runs = (await earlierPasses(this.lease.project, suite))
      ? []
      : await runSuite(this.lease.project, { ...suite, stopsAt: () => false });
    this.known.set(commit, runs);
    return runs;
  }

  /** A side whose set-up fails has shown nothing of any check. */
  private async failureOn(commit: string, { name }: Check): Promise<Run | undefined> {
    return (await this.of(commit)).find(
      ({ check, result }) => hasFailed(result) && [name, setupCheck].includes(check.name),
    );
  }

  /** Each side explains its own findings, and those that they have in common count once. */
  private async weighLint(run: Run, sides: Run[], { base }: Parents): Promise<Weighed | undefined> {
    const { findings, result } = run;
    if (sides.some((side) => !side.findings?.length)) return undefined;
    // The linter got as far as findings on the sides, so it is the merge that has broken it.
    if (!findings?.length) return { result };
    const beyond = (explained: (key: string) => number) =>
      [...new Set(findings)].filter((key) => tally(findings, key) > explained(key));
    let fresh = beyond((key) => Math.max(...sides.map((side) => tally(side.findings, key))));
    if (fresh.length > 0 && sides.length === 2) {
      const shared = (await this.failureOn(base, run.check))?.findings;
      fresh = beyond(
        (key) => sides.reduce((sum, side) => sum + tally(side.findings, key), 0) - tally(shared, key),
      ).filter((key) => fresh.includes(key));
    }
    if (fresh.length > 0)
      return { result: { ...result, output: `New findings: ${listSome(fresh, 10)}\n${result.output}` } };
    return {
      result: {
        ...result,
        status: "already-failing",
        output: `${count(findings.length, "finding")} that the sides have too`,
      },
    };
  }

  private weighTests({ result, report }: Run, sides: Run[]): Weighed {
    const reports = sides.flatMap((side) => (side.report?.failed.length ? [side.report] : []));
    const hidden: Weighed = {
      mayHide: true,
      result: { ...result, status: "not-run", output: "it was red already, and gives no result for each test" },
    };
    if (!report?.failed.length || reports.length < sides.length) return hidden;
    const fresh = reports.reduce((failed, baseline) => newFailures({ ...report, failed }, baseline), report.failed);
    if (fresh.length > 0)
      return { result: { ...result, output: `${count(fresh.length, "new failure")}:\n${describeFailures(fresh)}` } };
    // A test that both sides ran, and the merge did not, tells of a run that died half-way.
    const [first = [], ...others] = reports.map((baseline) => lostTests(report, baseline));
    if (first.some((id) => others.every((lost) => lost.includes(id)))) return hidden;
    return {
      passedSome: report.passed.length > 0,
      result: {
        ...result,
        status: "already-failing",
        output: `${count(report.failed.length, "failure")} from before the merge, and none new`,
      },
    };
  }

  /** The incoming side is checked only if the head does not explain a failure. */
  private async weigh(run: Run, parents: Parents): Promise<Weighed> {
    const { check, result } = run;
    let weighed: Weighed = { result };
    const sides: Run[] = [];
    for (const commit of [parents.current, parents.incoming]) {
      if (!hasFailed(weighed.result)) break;
      const side = await this.failureOn(commit, check);
      if (!side) continue;
      sides.push(side);
      const excused: Weighed = {
        result: { ...result, status: "already-failing", output: "it failed before the merge too" },
      };
      if (check.name !== setupCheck && side.check.name === setupCheck)
        weighed = {
          mayHide: true,
          result: { ...result, status: "not-run", output: "it fails, and the set-up of a side did too" },
        };
      else if (check.name !== setupCheck && lacksTool(run) && lacksTool(side))
        weighed = { result: { ...result, status: "not-run", output: "its tool is not installed" } };
      else if (check.kind === "lint") weighed = (await this.weighLint(run, sides, parents)) ?? excused;
      else weighed = check.kind === "build" || check.name === setupCheck ? excused : this.weighTests(run, sides);
    }
    return weighed;
  }

  /** Build, lint and tests, in that order, stopping at the first failure that is the merge's own. */
  async judge(commit: string, parents: Parents): Promise<Verdict> {
    const weighed = new Map<string, Weighed>();
    const failedOnce = new Set<string>();
    const suite = this.checks.length > 0 ? await this.suiteAt(commit, parents.incoming) : undefined;
    const excused = new Set<string>();
    let failed: Verdict["failed"];
    // Weighing may need a worktree of its own, so a suite stops at each failure, and starts again if that is excused.
    for (let isComplete = !suite; suite && !isComplete; ) {
      const stopsAt = ({ check, result }: Run) => hasFailed(result) && !excused.has(check.name);
      const runs = await runSuite(this.lease.project, {
        ...suite,
        stopsAt,
        failedBefore: ({ name }) => failedOnce.has(name),
      });
      weighed.clear();
      for (const run of runs) weighed.set(run.check.name, await this.weigh(run, parents));
      const own = runs.find(({ check }) => hasFailed((weighed.get(check.name) as Weighed).result));
      const last = (runs.at(-1) as Run).check;
      if (!own) {
        excused.add(last.name);
        isComplete = runs.length === this.checks.length || last.name === setupCheck;
        continue;
      }
      const { kind, name } = own.check;
      const stage = name === setupCheck || kind === "build" ? "build" : kind === "lint" ? "lint" : "tests";
      // A flaky test would otherwise burn an attempt, and rule out the right plan for good.
      isComplete = stage !== "tests" || failedOnce.has(name);
      failedOnce.add(name);
      if (isComplete) failed = { kind: stage, result: (weighed.get(name) as Weighed).result };
    }

    const proves = ({ name, kind }: Check) => {
      const found = weighed.get(name);
      return found && kind !== "lint" && (hasPassed(found.result) || found.passedSome);
    };
    const hiding = [...weighed].filter(([, { mayHide }]) => mayHide).map(([name]) => name);
    const unchecked =
      hiding.length > 0
        ? `${hiding.join(", ")} was red already, and may hide a new failure`
        : this.checks.some(proves)
          ? undefined
          : "no build or test passed on the merge";
    return { checks: [...weighed.values()].map(({ result }) => result), failed, unchecked };
  }
}
