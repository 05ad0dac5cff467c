// One drainer's work. Checks run side by side, and all that follows from them happens in this loop, in turn.

import { messageOf, toUserError, UserError } from "../../base/errors.js";
import { redact } from "../../base/redact.js";
import { pause } from "../../base/timing.js";
import { ActivityFile } from "../../context/activity.js";
import type { Context } from "../../context/context.js";
import { isCausedByKill } from "../../git/git.js";
import { isElsewhere } from "../../model/machines.js";
import type { Task, TaskIn } from "../../model/task.js";
import { checksOutsideQueue } from "../check-lease.js";
import { type Drainer, QueueLost } from "../drainer.js";
import type { Step } from "../integrate.js";
import { recoverOpenMove } from "../move.js";
import { beginBatch, requeueUnobstructed } from "./batch.js";
import { Head } from "./head.js";
import { Jobs, type Judged } from "./jobs.js";
import { Line } from "./line.js";
import { type Finding, Search } from "./search.js";
import { Suspects } from "./suspects.js";

const maxErrorsInARow = 3;
const pollMs = 250;

/** Whom a drainer works for. */
export interface Duty {
  /** The caller's tasks. */
  own: string[];
  /** Whether to go on with these queued tasks, or to leave them to another process. */
  isNeeded(queued: Task[]): boolean;
}

class Drain {
  /** The tasks that an error is the verdict of. */
  atStake?: Task[];
  private readonly ctx: Context;
  private readonly drainer: Drainer;
  private readonly duty: Duty;
  private readonly jobs = new Jobs();
  private readonly head: Head;
  private readonly line: Line;
  private readonly suspects: Suspects;
  private searches: Search[] = [];
  /** What was last merged onto the line, so that tasks which do not fit there are not tried at every event. */
  private lastTried = "";
  private tipSeenAt = performance.now();

  constructor(ctx: Context, drainer: Drainer, duty: Duty) {
    this.ctx = ctx;
    this.drainer = drainer;
    this.duty = duty;
    this.head = new Head(ctx, drainer, this.jobs);
    this.line = new Line(this.head, this.jobs);
    this.suspects = new Suspects(this.head, this.jobs, (step, judged) => this.offer([step], judged));
  }

  async run(): Promise<void> {
    const { repo, signal } = this.ctx;
    try {
      for (;;) {
        signal.throwIfAborted();
        await this.jobs.settle();
        const seq = await repo.store.lastSeq();
        const queued = await repo.store.tasksIn(this.drainer.target, "landing");
        await this.followResults(queued);
        const isNeeded = this.duty.isNeeded(queued);
        if (!isNeeded && this.jobs.isIdle && this.searches.length === 0 && !this.suspects.isBusy) return;
        await this.startJobs(isNeeded ? queued : []);
        const wake = AbortSignal.any([signal, this.jobs.hasEnded]);
        // The loop's next turn reports an abort.
        await repo.store.nextChange(seq, wake, pollMs).catch((error) => wake.aborted || Promise.reject(error));
        if (!this.jobs.isIdle) await pause(50, wake).catch(() => {});
      }
    } finally {
      await this.jobs.cancelAll();
    }
  }

  private get busyTasks(): TaskIn<"landing">[] {
    return [...this.line.tasks, ...this.suspects.tasks, ...this.searches.flatMap(({ tasks }) => tasks)];
  }

  private async followResults(queued: TaskIn<"landing">[]): Promise<void> {
    const { head, line } = this;
    await this.watchTip();
    const isQueued = (task: Task) => queued.some(({ id, ticket }) => id === task.id && ticket === task.ticket);
    line.prune(isQueued);
    const failure = line.takeFailure();
    if (failure) this.searches.push(await Search.begin(head, this.jobs, failure, this.suspects.mayNarrow));
    for (const search of [...this.searches]) {
      const isValid = search.tasks.every(isQueued);
      if (isValid && !search.finding) continue;
      search.cancel();
      this.searches = this.searches.filter((it) => it !== search);
      if (isValid && search.finding) await this.conclude(search, search.finding);
    }
    this.suspects.prune(queued, isQueued);
  }

  /** A commit by someone else makes the running checks useless. A failure to look shows at the next move. */
  private async watchTip(): Promise<void> {
    const { head } = this;
    if (this.jobs.count === 0) this.tipSeenAt = performance.now();
    if (this.jobs.count === 0 || performance.now() - this.tipSeenAt < head.batch.target.watchEveryMs) return;
    const tip = await head.batch.target.tip().catch(() => head.batch.tip);
    this.tipSeenAt = performance.now();
    if (tip.commit !== head.batch.tip.commit) await head.read();
  }

  private async conclude(search: Search, { passed, culprit, isTargetRed }: Finding): Promise<void> {
    const { steps, batch, memory, since } = search.failure;
    const known = { checks: batch.checks, memory };
    // Each is tried alone, in case it mends the target.
    for (const { task } of isTargetRed ? steps : [])
      this.suspects.add({ task, ahead: [], clues: known, redTip: steps[0]?.onto });
    if (passed) await this.offer(passed.steps, passed);
    if (!culprit) return;
    const before = steps.slice(0, steps.indexOf(culprit));
    this.suspects.add({
      task: culprit.task,
      ahead: before.map(({ task }) => task.id),
      clues: { ...known, step: culprit, failed: { name: search.failed.check.name, since } },
      isUnconfirmed: !passed && steps.length > 1,
    });
  }

  /** Lands steps that passed outside the line, unless that would end checks of the line. Otherwise they join it. */
  private async offer(steps: Step[], judged: Judged): Promise<void> {
    if (this.line.tasks.length === 0) await this.head.land(steps, judged);
  }

  private async startJobs(queued: TaskIn<"landing">[]): Promise<void> {
    const { head, line, jobs } = this;
    const outside = await checksOutsideQueue(this.ctx.repo);
    const free = () => head.maxJobs - outside - jobs.count;
    await this.suspects.check(free());
    // A round of a bisect takes a whole check, so it waits a moment for all the jobs that it can get.
    if (this.searches.length > 0 && jobs.isFreeing) return;
    for (const search of this.searches) search.check(free());
    const spare = () => free() - this.searches.reduce((sum, { reservedJobs }) => sum + reservedJobs, 0);
    if (spare() < 1) return;

    const waiting = this.notBusy(queued);
    const attempt = JSON.stringify([line.end, waiting.map(({ id, ticket }) => [id, ticket])]);
    if (waiting.length > 0 && line.isOpen && (jobs.isIdle || attempt !== this.lastTried)) {
      this.lastTried = attempt;
      await this.admit(spare());
    }
    await this.suspects.check(free());
    line.check(spare());
  }

  private notBusy(queued: TaskIn<"landing">[]): TaskIn<"landing">[] {
    const busy = new Set(this.busyTasks.map(({ id }) => id));
    return queued.filter(({ id }) => !busy.has(id));
  }

  private async admit(freeJobs: number): Promise<void> {
    const { head, line } = this;
    await head.read();
    line.prune(() => true);
    // Only once: an obstacle that shows only when git tries would bring a task back for ever.
    if (!this.atStake) await requeueUnobstructed(head.batch);
    const queued = await beginBatch(head.batch);
    this.atStake = queued;
    const tasks: TaskIn<"landing">[] = [];
    for (const task of this.notBusy(queued)) if (!(await this.suspects.addIfUnchanged(task))) tasks.push(task);
    await line.extend(tasks, freeJobs);
  }
}

/** Judges and lands queued proposals for as long as it is needed. Those that get no verdict stay in the queue. */
export async function drainQueue(given: Context, drainer: Drainer, duty: Duty): Promise<void> {
  const { repo } = given;
  const signal = AbortSignal.any([given.signal, drainer.lost]);
  const queued = () => repo.store.tasksIn(drainer.target, "landing");
  for (let errorsInARow = 0; duty.isNeeded(await queued()); ) {
    const activity = new ActivityFile(repo, drainer.subject);
    const drain = new Drain({ ...given, signal, output: activity.feeding(given.output) }, drainer, duty);
    const began = await queued();
    try {
      await drain.run();
    } catch (error) {
      if (error instanceof QueueLost || signal.aborted) throw error;
      await recoverOpenMove(given, drainer);
      // An unexpected error, such as a killed git, is not a task's fault. It is reported only if it keeps happening.
      const hasProgressed = !(await queued()).some(
        ({ id, ticket }) => id === began[0]?.id && ticket === began[0].ticket,
      );
      errorsInARow = hasProgressed ? 1 : errorsInARow + 1;
      if ((!(error instanceof UserError) || isCausedByKill(error)) && errorsInARow < maxErrorsInARow) continue;
      // A broken config or an unreachable remote on this machine must not fail tasks that another machine can land.
      const tasks =
        drain.atStake ?? began.filter((task) => duty.own.includes(task.id) || !isElsewhere(task, repo.team));
      const { code, hints } = toUserError(error);
      await drainer.returnWithVerdict(tasks, { kind: "error", code, message: redact(messageOf(error)), hints });
      if (!drain.atStake && tasks.length < began.length) return;
    } finally {
      activity.close();
    }
  }
}
