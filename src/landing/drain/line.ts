import { newMemory } from "../../checks/judge.js";
import type { TaskIn } from "../../model/task.js";
import { integrate, type Step } from "../integrate.js";
import { countableTogether } from "../weakened-gate.js";
import type { Head } from "./head.js";
import type { Job, Jobs, Judged } from "./jobs.js";

/** Spare jobs check parts of a long batch at once, so that a failure is half found when it shows. */
const minStepsPerJob = 4;

/**
 * One job takes all that wait. With several, a job that took a long backlog would probably fail, and so waste the jobs
 * on top of it. Each then takes about a third of the tasks that have landed between two failures.
 */
function strideFor(jobs: number, waiting: number, { landed, failures }: Line["counts"]): number {
  if (jobs === 1) return Infinity;
  const usual = Math.max(minStepsPerJob, Math.round((landed + 16) / (failures + 1) / 3));
  return failures > 0 ? usual : Math.max(usual, Math.ceil(waiting / jobs));
}

/** Steps that begin at the tip, and failed together. `since` is when that check began. */
export interface Failure extends Judged {
  steps: Step[];
  since: number;
}

/** The candidates that are expected to land: each step is merged on the one before, and checks run on some of them. */
export class Line {
  private steps: Step[] = [];
  private readonly running = new Map<Step, Job>();
  /** A failure of the last step. It waits for the checks before it, which may show that an earlier step is the cause. */
  private failed?: Omit<Failure, "steps">;
  /** No step may be added until these have landed or left. */
  private isClosed = false;
  /** `Head.changes` when the first step was merged. */
  private builtAt = 0;
  /** The most steps that one job adds to those that are being checked. */
  private stride = Infinity;
  private readonly counts = { landed: 0, failures: 0 };
  private readonly head: Head;
  private readonly jobs: Jobs;

  constructor(head: Head, jobs: Jobs) {
    this.head = head;
    this.jobs = jobs;
  }

  get tasks(): TaskIn<"landing">[] {
    return this.steps.map(({ task }) => task);
  }

  get isOpen(): boolean {
    return this.steps.length === 0 || !(this.isClosed || this.failed);
  }

  /** The commit that the next step would be merged on, unless that is the tip. */
  get end(): string | undefined {
    return this.steps.at(-1)?.commit;
  }

  /** Drops the steps that can no longer land. */
  prune(isQueued: (task: TaskIn<"landing">) => boolean): void {
    const gone = this.builtAt === this.head.changes ? this.steps.findIndex(({ task }) => !isQueued(task)) : 0;
    if (gone >= 0) this.keep(gone);
  }

  /** Merges as many of these tasks as the free jobs can check. */
  async extend(tasks: TaskIn<"landing">[], freeJobs: number): Promise<void> {
    const { head, steps: before } = this;
    this.stride = strideFor(head.maxJobs, tasks.length, this.counts);
    const all = await integrate(head.batch, tasks, { after: before, most: this.covered + freeJobs * this.stride });
    if (all.length === before.length || (await head.refuseObstructed(all))) return;
    this.steps = await countableTogether(head.batch, all);
    this.isClosed = this.steps.length < all.length;
    this.builtAt = head.changes;
  }

  /** Starts checks on the steps that none covers yet. */
  check(freeJobs: number): void {
    this.prune(() => true);
    const { covered } = this;
    const open = this.failed || freeJobs < 1 ? 0 : Math.min(this.steps.length - covered, freeJobs * this.stride);
    const count = Math.min(freeJobs, Math.ceil(open / minStepsPerJob));
    for (let part = 1; part <= count; part++) this.start(covered + Math.ceil((open * part) / count));
  }

  /** Takes all steps out of the line, once they are known to fail together. */
  takeFailure(): Failure | undefined {
    const { failed, steps } = this;
    if (!failed || this.running.size > 0) return undefined;
    this.keep(0);
    this.counts.failures++;
    return { ...failed, steps };
  }

  private get covered(): number {
    return this.steps.findLastIndex((step) => this.running.has(step)) + 1;
  }

  private start(count: number): void {
    const [steps, since] = [this.steps.slice(0, count), performance.now()];
    const last = steps.at(-1) as Step;
    const order = { batch: this.head.batch, steps, memory: newMemory(), tries: 1, terms: { isQuick: true } } as const;
    const job = this.jobs.start(order, async (judged) => {
      this.running.delete(last);
      const length = this.steps.indexOf(last) + 1;
      if (judged.judgement.kind === "pass") return this.land(length, judged);
      this.keep(length);
      this.failed = { ...judged, since };
    });
    this.running.set(last, job);
  }

  private async land(count: number, judged: Judged): Promise<void> {
    const { head } = this;
    const steps = this.steps.slice(0, count);
    head.notePasses(judged.judgement);
    const landing = await head.land(steps, judged);
    if (landing.kind === "unproven") return this.start(count);
    if (landing.kind !== "landed") {
      this.keep(landing.kind === "split" ? landing.count : 0);
      this.isClosed = true;
      return;
    }
    this.cancel(steps);
    this.counts.landed += count;
    this.steps = this.steps.slice(count);
    const changed = new Set<string>();
    for (const step of this.steps) {
      for (const { path } of step.own) changed.add(path);
      step.changed = [...changed];
    }
    // What has landed may have changed the gate.
    if (this.steps.length > 0) await head.read();
    this.prune(() => true);
  }

  private keep(count: number): void {
    if (count >= this.steps.length) return;
    this.cancel(this.steps.slice(count));
    this.steps = this.steps.slice(0, count);
    this.failed = undefined;
  }

  private cancel(steps: Step[]): void {
    for (const step of steps) {
      this.running.get(step)?.cancel();
      this.running.delete(step);
    }
  }
}
