import { setupCheck } from "../../checks/check.js";
import type { Judgement } from "../../checks/judge.js";
import { lastResult } from "../../checks/last-result.js";
import { hasPassed, type Run } from "../../checks/run.js";
import type { TaskIn } from "../../model/task.js";
import type { Step } from "../integrate.js";
import type { Head } from "./head.js";
import type { Job, Jobs, Judged, Order } from "./jobs.js";
import type { Failure } from "./line.js";
import { Range } from "./range.js";
import { suspectWeight, weigh } from "./suspicion.js";

export interface Finding {
  /** The longest start of the batch that passed. */
  passed?: Judged & { steps: Step[] };
  /** The first step that fails. It has failed once, so it may still be innocent. */
  culprit?: Step;
  /** The target fails too, so a search proves nothing. */
  isTargetRed?: boolean;
}

/** With several jobs, a failed batch up to this long gets no second try as a whole. */
const fewSteps = 8;

/** The cut of no steps. */
const onTarget = 0;

interface Known {
  weights: number[];
  hasTargetPassed: boolean;
  mayNarrow: boolean;
}

/** The checks stop at the first failure that counts. */
function failureOf({ comparisons }: Judgement): Run {
  const { run, result } = comparisons.findLast(
    ({ kind }) => kind === "new" || kind === "unknown",
  ) as Judgement["comparisons"][0];
  return { ...run, result };
}

/** The bisect of one failed batch. It runs only the check that failed, on as many cuts at once as there are jobs. */
export class Search {
  readonly failure: Failure;
  readonly failed: Run;
  finding?: Finding;
  /** `Head.changes` when it began. */
  private readonly beganAt: number;
  private readonly range: Range;
  private readonly head: Head;
  private readonly jobs: Jobs;
  private readonly isNarrowed: boolean;
  private readonly running = new Map<number, Job>();
  private roundSize = 0;
  private passed?: Finding["passed"];
  private isRetried = false;
  private isTargetInDoubt: boolean;

  private constructor(head: Head, jobs: Jobs, failure: Failure, known: Known) {
    this.head = head;
    this.jobs = jobs;
    this.failure = failure;
    this.failed = failureOf(failure.judgement);
    this.beganAt = head.changes;
    this.range = new Range(known.weights);
    this.isNarrowed = known.mayNarrow && this.failed.check.name !== setupCheck;
    this.isTargetInDoubt = !known.hasTargetPassed;
    if (failure.judgement.kind === "target-red" && failure.steps.length > 1) this.finding = { isTargetRed: true };
    else this.conclude();
  }

  static async begin(head: Head, jobs: Jobs, failure: Failure, mayNarrow: boolean): Promise<Search> {
    const { ctx, checks } = failure.batch;
    const failed = failureOf(failure.judgement);
    const weights = await weigh(ctx.repo.store, failure.steps, failed);
    const applied = failure.judgement.comparisons.map(({ check }) => check);
    const last = await lastResult(ctx, head.batch.tip, [applied, checks], failed.check);
    const hasTargetPassed = last !== undefined && hasPassed(last);
    return new Search(head, jobs, failure, { weights, hasTargetPassed, mayNarrow });
  }

  /** The tasks that may be the culprit. The others are free to be checked without them. */
  get tasks(): TaskIn<"landing">[] {
    return this.failure.steps.slice(this.range.good, this.range.bad).map(({ task }) => task);
  }

  /** The jobs of this round that have ended. They are kept for the next. */
  get reservedJobs(): number {
    return this.running.size > 0 ? Math.min(this.roundSize - this.running.size, this.range.size - 1) : 0;
  }

  /** The check to run in place of all. */
  private get only(): string | undefined {
    return this.isNarrowed ? this.failed.check.name : undefined;
  }

  /** Starts the next round, if the last has ended. */
  check(freeJobs: number): void {
    const { range } = this;
    if (this.finding || this.running.size > 0 || freeJobs < 1) return;
    const isWhole = range.bad === this.failure.steps.length;
    // Where few cuts are left, they tell as soon as a second try would.
    const mayBeFlaky = isWhole && !this.isRetried && (this.head.maxJobs === 1 || range.size > fewSteps);
    const hasSuspect = range.greatestWeight >= suspectWeight;
    if (range.good === 0 && this.isTargetInDoubt && (freeJobs >= range.size || !(hasSuspect || mayBeFlaky))) {
      this.isTargetInDoubt = false;
      // This cut has failed already, so all that is left to run is the check on the target.
      this.start(range.bad, { tries: 1, terms: isWhole ? {} : { only: this.only } }, onTarget);
    } else if (mayBeFlaky && !hasSuspect) {
      this.isRetried = true;
      this.start(range.bad, { tries: 2, terms: { isQuick: true } });
    }
    for (const cut of range.cuts(freeJobs - this.running.size))
      this.start(cut, { tries: 1, terms: { isQuick: true, only: this.only } });
    this.roundSize = this.running.size;
  }

  cancel(isUseless: (cut: number) => boolean = () => true): void {
    for (const [cut, job] of this.running) {
      if (!isUseless(cut)) continue;
      job.cancel();
      this.running.delete(cut);
    }
  }

  private start(cut: number, how: Pick<Order, "tries" | "terms">, key = cut): void {
    const { batch, memory, steps: all } = this.failure;
    const steps = all.slice(0, cut);
    const bisectOf = cut < all.length ? all.length : undefined;
    const job = this.jobs.start({ batch, memory, steps, bisectOf, ...how }, async (judged) => {
      this.running.delete(key);
      this.record(steps, judged);
    });
    this.running.set(key, job);
  }

  private record(steps: Step[], judged: Judged): void {
    const { range, head } = this;
    const { kind } = judged.judgement;
    if (kind === "pass") {
      this.passed = { ...judged, steps };
      if (head.changes === this.beganAt) head.notePasses(judged.judgement);
    }
    // The failure was a flaky one, or one that the target has too.
    if (kind === "pass" && steps.length >= range.bad) this.finding = { passed: this.passed };
    else if (kind === "target-red" && range.good === 0) this.finding = { isTargetRed: true };
    else {
      range.record(steps.length, kind === "pass");
      this.conclude();
    }
    this.cancel((cut) => this.finding !== undefined || (range.good > 0 && cut <= range.good) || cut > range.bad);
  }

  private conclude(): void {
    const { range, passed } = this;
    if (range.size === 1 && (passed || !this.running.has(onTarget)))
      this.finding = { passed, culprit: this.failure.steps[range.good] };
  }
}
