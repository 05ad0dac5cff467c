import { redact } from "../base/redact.js";
import { count } from "../base/words.js";
import type { Project } from "../context/project.js";
import type { Commit } from "../git/objects.js";
import type { CheckResult } from "../model/outcome.js";
import { type Copies, filesToCopy } from "../workspace/copy.js";
import type { Check } from "./check.js";
import { lostTests, newFailures } from "./junit.js";
import { deniedBy } from "./permissions.js";
import { appliesTo } from "./plan.js";
import { describeFailures, hasFailed, type Run } from "./run.js";
import { earlierPasses, type Recorder, runSuite, setupCheck } from "./suite.js";

export interface Judgement {
  /** `target-red`: a check fails on the target too, and nothing shows whether the change adds to that. */
  kind: "pass" | "fail" | "target-red";
  checks: CheckResult[];
}

export interface Candidate extends Commit {
  /** The paths in which it differs from the target. */
  changed: string[];
}

/** What a failure means, given the same check's run on the target. */
export function compareWithTarget(
  run: Run,
  onTarget: Run | undefined,
): { kind: Judgement["kind"]; result: CheckResult } {
  const { check, result, report } = run;
  if (!onTarget || !hasFailed(onTarget.result)) return { kind: "fail", result };
  const excused = (output: string) => ({
    kind: "pass" as const,
    result: { ...result, status: "already-failing" as const, output },
  });
  const sameCheck = onTarget.check.name === check.name;
  if (sameCheck && check.detected && check.kind === "lint")
    return excused("it fails on the target too, so it does not gate");

  const baseline = sameCheck ? onTarget.report : undefined;
  // A failed run whose report lists no failure has failed for a reason that the report does not show.
  if (!report?.failed.length || !baseline?.failed.length) return { kind: "target-red", result };
  const fresh = newFailures(report, baseline);
  if (fresh.length > 0)
    return {
      kind: "fail",
      result: { ...result, output: `${count(fresh.length, "new failure")}:\n${describeFailures(fresh)}` },
    };
  const lost = lostTests(report, baseline);
  if (lost.length === 0)
    return excused(`${count(report.failed.length, "failure")} that the target has too, and none new`);
  return {
    kind: "target-red",
    result: {
      ...result,
      output: `${result.output}\nIts report lacks ${count(lost.length, "test")} that passed on the target.`,
    },
  };
}

/** Judges candidates against one tip of the target, and remembers what it has learnt of both. */
export class Gate {
  private readonly project: Project;
  private readonly tip: Commit;
  private readonly checks: Check[];
  private readonly recorder: Recorder;
  private readonly onTarget = new Map<string, Run | undefined>();
  /** For each tree, every try on it so far. */
  private readonly tried = new Map<string, Run[][]>();
  private copies?: Copies;

  constructor(project: Project, tip: Commit, checks: Check[], recorder: Recorder) {
    this.project = project;
    this.tip = tip;
    this.checks = checks;
    this.recorder = recorder;
  }

  private async applicable(changed: string[]): Promise<Check[]> {
    const applies = await Promise.all(
      this.checks.map((check) => appliesTo(this.project, check, this.tip.commit, changed)),
    );
    return this.checks.filter((_, index) => applies[index]);
  }

  /** The first check for these paths that `[permissions]` forbids. */
  async denial(changed: string[]): Promise<{ check: string; command: string; rule: string } | undefined> {
    for (const { name, command } of await this.applicable(changed)) {
      const rule = deniedBy(command, this.project.config.deny);
      if (rule) return { check: name, command: redact(command), rule };
    }
    return undefined;
  }

  /** A check must fail `tries` times on a tree, each from a clean start, before that counts. */
  async judge(candidate: Candidate, tries: 1 | 2): Promise<Judgement> {
    const checks = await this.applicable(candidate.changed);
    if (checks.length === 0) return this.judgement("pass", checks, []);
    this.copies ??= await filesToCopy(this.project);
    const suite = { at: candidate, base: this.tip.commit, checks, copies: this.copies, recorder: this.recorder };
    const reused = await earlierPasses(this.project, suite);
    if (reused) return this.judgement("pass", checks, reused);

    // Prefixes with one tree may differ in the checks that apply to them.
    const key = JSON.stringify([candidate.tree, checks.map(({ name }) => name)]);
    const history = this.tried.get(key) ?? [];
    this.tried.set(key, history);
    const gates = (run: Run) => this.weigh(run).kind !== "pass";
    // Weighed anew each time: a failure that the target turns out to share is no longer one of the tries.
    const failuresOf = ({ name }: Check) =>
      history.flat().filter((run) => run.check.name === name && gates(run)).length;
    for (;;) {
      const runs = history.at(-1) ?? [];
      const failed = runs.find(gates);
      if (failed ? failuresOf(failed.check) < tries : runs.length < checks.length) {
        const failedBefore = (check: Check) => failuresOf(check) > 0;
        history.push(await runSuite(this.project, { ...suite, failedBefore, stopsAt: gates }));
      } else if (failed && !this.onTarget.has(failed.check.name)) {
        await this.checkTarget(failed.check, { ...suite, at: this.tip, isTarget: true });
      } else {
        const results = runs.map((run) => this.weigh(run).result);
        return this.judgement(failed ? this.weigh(failed).kind : "pass", checks, results);
      }
    }
  }

  private weigh(run: Run): ReturnType<typeof compareWithTarget> {
    return hasFailed(run.result)
      ? compareWithTarget(run, this.onTarget.get(run.check.name))
      : { kind: "pass", result: run.result };
  }

  /** It is run even if it passed before: what broke may be the machine, and then no task is to blame. */
  private async checkTarget(
    failed: Check,
    suite: Omit<Parameters<typeof runSuite>[1], "failedBefore" | "stopsAt">,
  ): Promise<void> {
    const checks = suite.checks.slice(0, suite.checks.indexOf(failed) + 1);
    const runs = await runSuite(this.project, { ...suite, checks, failedBefore: () => false, stopsAt: () => false });
    this.onTarget.set(
      failed.name,
      runs.find(({ check }) => check.name === failed.name || check.name === setupCheck),
    );
  }

  /** Every check is named, whether or not it ran. */
  private judgement(kind: Judgement["kind"], applicable: Check[], results: CheckResult[]): Judgement {
    const named = this.checks.map((check): CheckResult => {
      const [status, output] = applicable.includes(check)
        ? (["not-run", "an earlier step failed"] as const)
        : (["skipped", "none of its paths changed"] as const);
      return (
        results.find(({ name }) => name === check.name) ?? {
          name: check.name,
          command: redact(check.command),
          status,
          output,
        }
      );
    });
    return { kind, checks: [...results.filter(({ name }) => name === setupCheck), ...named] };
  }
}
