import { Judge, type Judgement, type Memory, nothingToJudge, type Terms } from "../../checks/judge.js";
import { landingPolicy } from "../../checks/policy.js";
import type { Recorder } from "../../checks/suite.js";
import { describeQueueCheck } from "../../model/describe/check.js";
import type { Batch, Step } from "../integrate.js";

/** One judgement to make: of the last of `steps`, against the tip of `batch`. */
export interface Order {
  batch: Batch;
  steps: Step[];
  memory: Memory;
  tries: 1 | 2;
  terms: Terms;
  /** During a bisect: how many tasks failed together. */
  bisectOf?: number;
}

/** A judgement, and the batch whose gate and tip it was made with. */
export interface Judged {
  batch: Batch;
  memory: Memory;
  judgement: Judgement;
}

export interface Job {
  /** Ends its checks. Its result is dropped, even if it has one by now. */
  cancel(): void;
}

type Subject = Pick<Order, "batch" | "steps" | "memory" | "bisectOf">;

/** Runs `work` with a judge that records its runs in the queue's journal. */
async function withJudge<T>(
  { batch, steps, memory, bisectOf }: Subject,
  number: number,
  signal: AbortSignal,
  work: (judge: Judge) => Promise<T>,
): Promise<T> {
  const { ctx, drainer, checks } = batch;
  const job = batch.jobs > 1 || number > 1 ? number : undefined;
  let hasStarted = false;
  const recorder: Recorder = {
    started(name, process, reason, log) {
      const check = { name, process, reason, tasks: steps.map(({ task }) => task.id), bisectOf, job };
      ctx.output.progress({ kind: "step", text: describeQueueCheck(check), log });
      hasStarted = true;
      return drainer.transact((tx) => tx.append(drainer.subject, "check.started", check));
    },
    finished: (evidence) =>
      drainer.transact((tx) => tx.append(drainer.subject, "check.finished", { ...evidence, job })),
  };
  try {
    const own = { ...ctx, signal: AbortSignal.any([ctx.signal, signal]) };
    return await work(new Judge(own, checks, landingPolicy, recorder, memory));
  } finally {
    if (job && hasStarted) await drainer.transact((tx) => tx.append(drainer.subject, "job.ended", { job }));
  }
}

/** The judgements that are being made side by side. What follows from each is done in `settle`, one at a time. */
export class Jobs {
  private readonly running = new Map<number, { job: Job; cancelled: AbortSignal; ended: Promise<void> }>();
  private readonly results: (() => Promise<void>)[] = [];
  private wake = new AbortController();

  /** One that has ended counts until it is settled, because what follows may need its place. */
  get count(): number {
    return this.running.size + this.results.length;
  }

  get isIdle(): boolean {
    return this.count === 0;
  }

  /** Whether a job is about to be free: it was cancelled, or its result has not been followed yet. */
  get isFreeing(): boolean {
    return this.results.length > 0 || [...this.running.values()].some(({ cancelled }) => cancelled.aborted);
  }

  /** Aborts when a job has ended since the last `settle`. */
  get hasEnded(): AbortSignal {
    return this.wake.signal;
  }

  start(order: Order, then: (judged: Judged) => Promise<void>): Job {
    const { batch, steps, memory, tries, terms } = order;
    const [last, number, controller] = [steps.at(-1) as Step, this.freeNumber(), new AbortController()];
    const job = { cancel: () => controller.abort() };
    const onEnd = (next: () => Promise<void>) => {
      this.results.push(async () => (controller.signal.aborted ? undefined : next()));
      this.running.delete(number);
      this.wake.abort();
    };
    const ended = withJudge(order, number, controller.signal, async (judge) =>
      last.changed.length > 0 ? judge.judge(last, { commits: [batch.tip.commit] }, tries, terms) : nothingToJudge,
    ).then(
      (judgement) => onEnd(() => then({ batch, memory, judgement })),
      (error) => onEnd(() => Promise.reject(error)),
    );
    this.running.set(number, { job, cancelled: controller.signal, ended });
    return job;
  }

  /** Lends a judge during `settle`, in place of the job that has just ended. */
  borrow<T>(subject: Subject, work: (judge: Judge) => Promise<T>): Promise<T> {
    return withJudge(subject, this.freeNumber(), subject.batch.ctx.signal, work);
  }

  /** Does what follows from each job that has ended. Throws what a job threw. */
  async settle(): Promise<void> {
    for (let next = this.results.shift(); next; next = this.results.shift()) await next();
    this.wake = new AbortController();
  }

  async cancelAll(): Promise<void> {
    const all = [...this.running.values()];
    for (const { job } of all) job.cancel();
    await Promise.all(all.map(({ ended }) => ended));
    this.results.length = 0;
  }

  private freeNumber(): number {
    let number = 1;
    while (this.running.has(number)) number++;
    return number;
  }
}
