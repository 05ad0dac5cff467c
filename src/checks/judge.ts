import { redact } from "../base/redact.js";
import type { Context } from "../context/context.js";
import type { Commit } from "../git/objects.js";
import { resolveCommit } from "../git/objects.js";
import type { FailedTree, RunFacts, TestCount } from "../model/evidence.js";
import type { CheckResult } from "../model/outcome.js";
import { filesToCopy } from "../workspace/copy.js";
import type { Check } from "./check.js";
import { setupCheck, stageOf } from "./check.js";
import type { Baselines, Comparison } from "./compare.js";
import { compareWithBaselines } from "./compare.js";
import { earlierPasses, isSameFailure } from "./evidence.js";
import { lastResult } from "./last-result.js";
import { applicableChecks } from "./plan.js";
import type { Policy } from "./policy.js";
import type { Run } from "./run.js";
import { hasFailed } from "./run.js";
import type { Recorder } from "./suite.js";
import { runSuite } from "./suite.js";

/** A tree to judge, as a commit that can be checked out. */
export interface Candidate extends Commit {
  /** The paths where it differs from the target. If absent, every check applies, regardless of its `paths`. */
  changed?: string[];
}

export interface Judgement {
  /** `target-red`: a check fails on the target too, and it is unknown whether the candidate adds a failure. */
  kind: "pass" | "fail" | "target-red";
  checks: CheckResult[];
  /** One for each check that ran. */
  comparisons: (Comparison & { check: Check; facts?: RunFacts; run: Run })[];
  /** Some checks that apply were left out, so a pass is not enough to land. */
  isPartial?: boolean;
}

/** What is known or wanted, besides the tree and its baselines. */
export interface Terms {
  /** If the candidate is a repair that changed nothing, this failure stands. */
  repairOf?: FailedTree;
  /** Run this check alone, after the builds. */
  only?: string;
  /** Take a failure for the candidate's fault without a run of the baseline, unless that is known to have failed. */
  isQuick?: boolean;
  /** This check has just failed with the same work, which counts as one try. */
  failedOnce?: string;
  /** These checks have just passed without this work, so the baseline need not be run for them. */
  passesOnBaseline?: string[];
}

/** The runs that judges have made. Judges that work side by side may share one. */
export interface Memory {
  /** Keyed by commit and check name. */
  baselineRuns: Map<string, { failure?: Run }>;
  /** All tries so far, keyed by tree, base and check names. */
  tried: Map<string, Run[][]>;
}

export function newMemory(): Memory {
  return { baselineRuns: new Map(), tried: new Map() };
}

export const nothingToJudge: Judgement = { kind: "pass", checks: [], comparisons: [] };

/** One check, and the builds that it may need. */
function narrowed(checks: Check[], name: string | undefined): Check[] {
  const index = checks.findIndex((check) => check.name === name);
  return checks.filter((check, at) => at === index || (at < index && check.kind === "build"));
}

/** Judges trees against their baselines, and remembers the runs of both. */
export class Judge {
  private readonly ctx: Context<"repo" | "settings" | "output" | "signal">;
  readonly checks: Check[];
  private readonly policy: Policy;
  private readonly recorder: Recorder;
  private readonly memory: Memory;

  constructor(
    ctx: Context<"repo" | "settings" | "output" | "signal">,
    checks: Check[],
    policy: Policy,
    recorder: Recorder,
    memory = newMemory(),
  ) {
    this.memory = memory;
    this.ctx = ctx;
    this.checks = checks;
    this.policy = policy;
    this.recorder = recorder;
  }

  /** A failure counts only after the check has failed `tries` times, each time from a clean start. */
  async judge(candidate: Candidate, baselines: Baselines, tries: 1 | 2, terms: Terms = {}): Promise<Judgement> {
    const { changed } = candidate;
    const base = baselines.commits.at(-1) as string;
    const all = changed ? await applicableChecks(this.ctx, this.checks, base, changed) : this.checks;
    const checks = terms.only === undefined ? all : narrowed(all, terms.only);
    const { kind, comparisons, results } = await this.compare(candidate, baselines, checks, tries, terms);
    const isPartial = checks.length < all.length || undefined;
    const shown = comparisons.map(({ result }) => result);
    return { kind, comparisons, isPartial, checks: results ?? this.listed(all, shown) };
  }

  private async compare(
    candidate: Candidate,
    baselines: Baselines,
    checks: Check[],
    tries: 1 | 2,
    { repairOf, isQuick, failedOnce, passesOnBaseline }: Terms,
  ): Promise<Pick<Judgement, "kind" | "comparisons"> & { results?: CheckResult[] }> {
    const { ctx, policy, recorder, memory } = this;
    if (checks.length === 0) return { kind: "pass", comparisons: [] };

    const base = baselines.commits.at(-1) as string;
    const suite = { at: candidate, base, checks, copies: await filesToCopy(ctx), recorder };
    const mayReuse = policy.reusePassesOf === "candidate";
    const reused = mayReuse && (await earlierPasses(ctx, suite));
    if (reused) return { kind: "pass", comparisons: reused.map((run) => ({ ...run, kind: "passed", run })) };

    if (repairOf && (await isSameFailure(ctx, suite, repairOf))) {
      const results = repairOf.checks.map((it) => (it.durationMs === undefined ? it : { ...it, reused: true }));
      return { kind: "fail", comparisons: [], results };
    }

    // Different checks may apply to two candidates that have the same tree. The forge's statuses belong to a commit.
    const subject = checks.some(({ stagedFor }) => stagedFor) ? candidate.commit : candidate.tree;
    const key = JSON.stringify([subject, base, checks.map(({ name }) => name)]);
    const history = (mayReuse && memory.tried.get(key)) || [];
    memory.tried.set(key, history);
    const failedElsewhere = history.length === 0 ? failedOnce : undefined;
    const compare = (run: Run) => ({
      ...compareWithBaselines(run, baselines, policy, (at) => memory.baselineRuns.get(`${at} ${run.check.name}`)),
      check: run.check,
      facts: run.facts,
      run,
    });
    const counts = (run: Run) => this.countsAgainst(compare(run));
    // Compare again each time: once a baseline is known to have the same failure, that run no longer counts as a try.
    const failuresOf = ({ name }: Check) =>
      history.flat().filter((run) => run.check.name === name && counts(run)).length;
    const mayRetry = (check: Check) =>
      failuresOf(check) + Number(check.name === failedElsewhere) < tries &&
      (policy.retry === "any-check" || stageOf(check) === "tests");
    const baselineToRun = async (failed: Run) => {
      const { needsRun } = compare(failed);
      if (!needsRun || !(isQuick || passesOnBaseline?.includes(failed.check.name))) return needsRun;
      const at = (await resolveCommit(ctx.repo.git, needsRun)) as Commit;
      const last = await lastResult(ctx, at, [checks, this.checks], failed.check);
      return last && hasFailed(last) ? needsRun : undefined;
    };

    for (;;) {
      const runs = history.at(-1) ?? [];
      const failed = runs.find(counts);
      const needsRun = failed && (await baselineToRun(failed));
      const isComplete = runs.length === checks.length || runs.at(-1)?.check.name === setupCheck;
      const runsAgain = failed ? mayRetry(failed.check) : !isComplete;
      if (needsRun && (policy.baselinesFirst || !runsAgain)) {
        const upToFailure = checks.slice(0, checks.indexOf(failed.check) + 1);
        await (policy.wholeBaselines
          ? this.runBaseline(needsRun)
          : this.runBaseline(needsRun, upToFailure, [failed.check.name]));
      } else if (runsAgain) {
        // A baseline needs its own worktree, so the suite stops at a failure and restarts if the failure is excused.
        const failedBefore = (check: Check) => failuresOf(check) > 0;
        history.push(await runSuite(ctx, { ...suite, failedBefore, stopsAt: counts }));
      } else {
        const comparisons = runs.map(compare);
        const kind = !failed ? "pass" : compare(failed).kind === "new" ? "fail" : "target-red";
        return { kind, comparisons };
      }
    }
  }

  /** Runs `checks` on a baseline, unless the results of the checks in `wanted` are already known. */
  async runBaseline(
    commit: string,
    checks = this.checks,
    wanted = [setupCheck, ...checks.map(({ name }) => name)],
  ): Promise<void> {
    const { ctx, policy, recorder } = this;
    const { baselineRuns } = this.memory;
    if (this.checks.length === 0 || wanted.every((name) => baselineRuns.has(`${commit} ${name}`))) return;
    const at = (await resolveCommit(ctx.repo.git, commit)) as Commit;
    const suite = { at, base: commit, checks, copies: await filesToCopy(ctx), recorder, isBaseline: true };
    const runs =
      (policy.reusePassesOf === "baselines" && (await earlierPasses(ctx, suite))) ||
      (await runSuite(ctx, { ...suite, failedBefore: () => false, stopsAt: () => false }));
    for (const name of wanted) {
      // If a baseline's set-up fails, that failure is recorded for every check.
      const failure = runs.find(({ check, result }) => hasFailed(result) && [name, setupCheck].includes(check.name));
      baselineRuns.set(`${commit} ${name}`, { failure });
    }
  }

  /** How many tests a check has on a baseline. Only if no evidence tells, and `isWorthARun`, is the check run there. */
  async testsOn(
    at: Commit,
    check: Check,
    { comparisons }: Judgement,
    isWorthARun: () => Promise<boolean>,
  ): Promise<TestCount | undefined> {
    const applied = comparisons.map((comparison) => comparison.check);
    const known = (await lastResult(this.ctx, at, [applied, this.checks], check))?.facts;
    if (known || !(await isWorthARun())) return known?.tests;
    await this.runBaseline(at.commit, applied.slice(0, applied.indexOf(check) + 1), [check.name]);
    return (await lastResult(this.ctx, at, [applied], check))?.facts?.tests;
  }

  private countsAgainst({ kind }: Comparison): boolean {
    return kind === "new" || (kind === "unknown" && this.policy.whenUnknown === "refuse");
  }

  private listed(applicable: Check[], results: CheckResult[]): CheckResult[] {
    if (!this.policy.listAllChecks) return results;
    const listed = this.checks.map((check): CheckResult => {
      const [status, output] = !applicable.includes(check)
        ? (["skipped", "none of its paths changed"] as const)
        : (["not-run", "an earlier step failed"] as const);
      const notRun = { name: check.name, command: redact(check.command), status, output };
      return results.find(({ name }) => name === check.name) ?? notRun;
    });
    return [...results.filter(({ name }) => name === setupCheck), ...listed];
  }
}
