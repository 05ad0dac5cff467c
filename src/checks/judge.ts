import { redact } from "../base/redact.js";
import type { Context } from "../context/context.js";
import type { Commit } from "../git/objects.js";
import { resolveCommit } from "../git/objects.js";
import type { FailedTree, RunFacts, TestCount } from "../model/evidence.js";
import type { CheckResult } from "../model/outcome.js";
import { type Copies, filesToCopy } from "../workspace/copy.js";
import type { Check } from "./check.js";
import { setupCheck, stageOf } from "./check.js";
import type { Baselines, Comparison } from "./compare.js";
import { compareWithBaselines } from "./compare.js";
import { earlierPasses, evidenceKey, isSameFailure } from "./evidence.js";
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
  comparisons: (Comparison & { check: Check; facts?: RunFacts })[];
}

export const nothingToJudge: Judgement = { kind: "pass", checks: [], comparisons: [] };

/** Judges trees against their baselines, and remembers the runs of both. */
export class Judge {
  private readonly ctx: Context<"repo" | "settings" | "output" | "signal">;
  readonly checks: Check[];
  private readonly policy: Policy;
  private readonly recorder: Recorder;
  /** Keyed by commit and check name. */
  private readonly baselineRuns = new Map<string, { failure?: Run }>();
  /** All tries so far, keyed by tree, base and check names. */
  private readonly tried = new Map<string, Run[][]>();
  /** The `copy` files of the last candidate. */
  private copies?: Copies;

  constructor(
    ctx: Context<"repo" | "settings" | "output" | "signal">,
    checks: Check[],
    policy: Policy,
    recorder: Recorder,
  ) {
    this.ctx = ctx;
    this.checks = checks;
    this.policy = policy;
    this.recorder = recorder;
  }

  /**
   * A failure counts only after the check has failed `tries` times on the tree, each time from a clean start. If the
   * candidate is a repair that changed nothing, the failure in `repairOf` stands.
   */
  async judge(candidate: Candidate, baselines: Baselines, tries: 1 | 2, repairOf?: FailedTree): Promise<Judgement> {
    const { ctx, policy, recorder } = this;
    const base = baselines.commits.at(-1) as string;
    const { changed } = candidate;
    const checks = changed ? await applicableChecks(ctx, this.checks, base, changed) : this.checks;
    if (checks.length === 0) return this.judgement(checks, []);

    this.copies = await filesToCopy(ctx);
    const suite = { at: candidate, base, checks, copies: this.copies, recorder };
    const mayReuse = policy.reusePassesOf === "candidate";
    const reused = mayReuse && (await earlierPasses(ctx, suite));
    if (reused)
      return this.judgement(
        checks,
        reused.map((run) => ({ ...run, kind: "passed" })),
      );

    if (repairOf && (await isSameFailure(ctx, suite, repairOf))) {
      const results = repairOf.checks.map((result) =>
        result.durationMs === undefined ? result : { ...result, reused: true },
      );
      return { kind: "fail", checks: results, comparisons: [] };
    }

    // Different checks may apply to two candidates that have the same tree.
    const key = JSON.stringify([candidate.tree, base, checks.map(({ name }) => name)]);
    const history = (mayReuse && this.tried.get(key)) || [];
    this.tried.set(key, history);
    const compare = (run: Run) => ({
      ...compareWithBaselines(run, baselines, policy, (commit) => this.baselineRuns.get(`${commit} ${run.check.name}`)),
      check: run.check,
      facts: run.facts,
    });
    const counts = (run: Run) => this.countsAgainst(compare(run));
    // Compare again each time: once a baseline is known to have the same failure, that run no longer counts as a try.
    const failuresOf = ({ name }: Check) =>
      history.flat().filter((run) => run.check.name === name && counts(run)).length;
    const mayRetry = (check: Check) =>
      failuresOf(check) < tries && (policy.retry === "any-check" || stageOf(check) === "tests");

    for (;;) {
      const runs = history.at(-1) ?? [];
      const failed = runs.find(counts);
      const needsRun = failed && compare(failed).needsRun;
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
        return this.judgement(checks, runs.map(compare));
      }
    }
  }

  /** Runs `checks` on a baseline, unless the results of the checks in `wanted` are already known. */
  async runBaseline(
    commit: string,
    checks = this.checks,
    wanted = [setupCheck, ...checks.map(({ name }) => name)],
  ): Promise<void> {
    const { ctx, policy, recorder, baselineRuns } = this;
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
    const { repo, settings } = this.ctx;
    const applied = comparisons.map((comparison) => comparison.check);
    const copies = this.copies ?? (await filesToCopy(this.ctx));
    const factsAfter = async (checks: Check[]) =>
      (await repo.store.get("evidence", evidenceKey(settings, { at, checks, copies }, check)))?.facts;
    const known = (await factsAfter(applied)) ?? (await factsAfter(this.checks));
    if (known || !(await isWorthARun())) return known?.tests;
    await this.runBaseline(at.commit, applied.slice(0, applied.indexOf(check) + 1), [check.name]);
    return (await factsAfter(applied))?.tests;
  }

  private countsAgainst({ kind }: Comparison): boolean {
    return kind === "new" || (kind === "unknown" && this.policy.whenUnknown === "refuse");
  }

  private judgement(applicable: Check[], comparisons: Judgement["comparisons"]): Judgement {
    const failed = comparisons.find((comparison) => this.countsAgainst(comparison));
    const kind = !failed ? "pass" : failed.kind === "new" ? "fail" : "target-red";
    const results = comparisons.map(({ result }) => result);
    if (!this.policy.listAllChecks) return { kind, checks: results, comparisons };

    const listed = this.checks.map((check): CheckResult => {
      const [status, output] = applicable.includes(check)
        ? (["not-run", "an earlier step failed"] as const)
        : (["skipped", "none of its paths changed"] as const);
      const notRun = { name: check.name, command: redact(check.command), status, output };
      return results.find(({ name }) => name === check.name) ?? notRun;
    });
    return { kind, checks: [...results.filter(({ name }) => name === setupCheck), ...listed], comparisons };
  }
}
