// Runs this clone's background tasks. A task that waits is only a row in the store.

import { dirname } from "node:path";
import { messageOf } from "../../base/errors.js";
import { statOf } from "../../base/files.js";
import { redact } from "../../base/redact.js";
import { pause } from "../../base/timing.js";
import type { Context } from "../../context/context.js";
import { onTargetIfValid } from "../../landing/target-settings.js";
import { nextStep, stepsWithAgent } from "../../model/phases.js";
import { canStart, Line } from "../../model/stack/line.js";
import { hasEnded, type Task } from "../../model/task.js";
import { renewWaiterLease } from "../../store/claims.js";
import { pausedUntil } from "../conversation/pause.js";
import { pollPullRequests } from "../tasks/pull-request.js";
import { recover } from "../tasks/recover.js";
import { isSetAside, type Job, Jobs, joinJobs, maxUnderWay } from "../tasks/supervision/jobs.js";
import { backgroundTasks, isTheSupervisor } from "../tasks/supervision/supervisor.js";
import type { Asker, HandOff } from "./channel.js";
import { type Need, needOf } from "./need.js";
import { Post } from "./post.js";
import { onlyFollows, runStretch } from "./run-task.js";
import { tendStacks } from "./stacks.js";

/** Makes a context for one task, as the command that asked for it would have had. */
export type CallAs = <T>(
  asker: Asker,
  task: Task,
  signal: AbortSignal,
  work: (ctx: Context, notes: Set<string>) => Promise<T>,
) => Promise<T>;

/** No event is written when a lease expires, a process dies or an obstacle goes. */
const pollMs = 2000;
/** The shortest time between two looks at a busy journal. */
const minPassMs = 50;
const renewEveryMs = 10_000;

/** What was handed over with a task. It exists only in this process. */
interface Memory extends Asker {
  instructions: HandOff["tasks"][string];
}

export class Supervisor {
  private ctx: Context;
  private readonly callAs: CallAs;
  private readonly memories = new Map<string, Memory>();
  /** The latest person's command. A task whose environment was lost takes this one's. */
  private reviver?: Asker;
  private readonly running = new Map<string, { done: Promise<void>; controller: AbortController; job: Job }>();
  /** When to try again a task that could not even be taken. */
  private readonly retryAt = new Map<string, number>();
  private readonly jobs = new Jobs(0, () => this.wake.abort());
  private readonly planJobs = new Map<string, Jobs>();
  private wake = new AbortController();
  private renewedAt = 0;

  constructor(ctx: Context, callAs: CallAs) {
    this.ctx = ctx;
    this.callAs = callAs;
  }

  private receive({ actor, env, tasks }: HandOff): void {
    if (actor.kind === "person") this.reviver = { actor, env };
    for (const [id, given] of Object.entries(tasks)) {
      const earlier = this.memories.get(id)?.instructions;
      const instructions = { intent: earlier?.intent, agent: earlier?.agent, ...given };
      this.memories.set(id, { actor, env, instructions });
    }
    this.wake.abort();
  }

  private limitsOf({ background }: Task): Jobs[] {
    if (!background?.plan) return [this.jobs];
    const { id, jobs } = background.plan;
    if (!this.planJobs.has(id)) this.planJobs.set(id, new Jobs(jobs, () => this.wake.abort()));
    return [this.planJobs.get(id) as Jobs, this.jobs];
  }

  private begin(task: Task, need: Need, needsJob: boolean): void {
    const { id, requestedBy } = task;
    const known = this.memories.get(id);
    const memory = known ?? (this.reviver && { actor: requestedBy, env: this.reviver.env, instructions: {} });
    if (!memory) return;
    const job = joinJobs(this.limitsOf(task).map((limit) => limit.job()));
    if (needsJob) void job.acquire();
    const controller = new AbortController();
    const stretch = { task, need, instructions: { ...memory.instructions, job }, hasLostEnvironment: !known };
    const work = async (ctx: Context, notes: Set<string>) => {
      if (!(await runStretch(ctx, { ...stretch, notes }))) return void this.retryAt.set(id, Date.now() + minPassMs);
      const hadTurn = (await ctx.repo.store.task(id)).turns > task.turns;
      if (!this.memories.has(id) && (hadTurn || !onlyFollows(task))) this.memories.set(id, memory);
      if (hadTurn) memory.instructions.message = undefined;
    };
    const done = this.callAs(memory, task, controller.signal, work)
      .catch((error) => {
        if (!controller.signal.aborted) console.error(`${new Date().toISOString()} ${id}: ${redact(messageOf(error))}`);
        this.retryAt.set(id, Date.now() + pollMs);
      })
      .finally(() => {
        job.release();
        this.running.delete(id);
        this.wake.abort();
      });
    this.running.set(id, { done, controller, job });
  }

  /** Waiters join the wait queue as soon as they may, whether or not a job is free. */
  private async tendWaiters(waiters: Task[]): Promise<void> {
    const { repo } = this.ctx;
    const mustRenew = repo.team !== undefined && Date.now() - this.renewedAt > renewEveryMs;
    const due = waiters.filter(({ claim }) => mustRenew || claim !== "waiting");
    if (due.length === 0) return;
    if (mustRenew) this.renewedAt = Date.now();
    await repo.transact(async (tx) => {
      for (const { id } of due) {
        const task = await tx.task(id);
        if (nextStep(task) !== "wait") continue;
        if (task.claim !== "waiting") await tx.append(id, "claim.waiting", {});
        await renewWaiterLease(tx, task);
      }
    });
  }

  /** `stop` and `release` end an agent's turn themselves. A draft, a set-up or a wait for a job is ended here. */
  private async cancelStopped(): Promise<void> {
    for (const [id, { controller, job }] of this.running) {
      const { stopped, phase, turn, base } = await this.ctx.repo.store.task(id);
      if (!(stopped || phase === "released") || turn) continue;
      job.stopWaiting();
      if (base === undefined) controller.abort();
    }
  }

  private hasRoomFor(task: Task, asideCount: number): boolean {
    const { jobs } = this.ctx.settings.config;
    const underWay = this.running.size - asideCount;
    return underWay < maxUnderWay(jobs) && this.limitsOf(task).every((limit) => limit.hasFreeSlot);
  }

  /** Starts what can start. Returns whether any task may still need this process. */
  private async pass(post: Post): Promise<boolean> {
    const { repo } = this.ctx;
    await this.cancelStopped();
    if (!(await isTheSupervisor(repo, repo.store))) return false;
    await tendStacks(this.ctx, { carriesAll: false });
    const tasks = await backgroundTasks(repo, repo.store);
    const setLimit = () => this.jobs.setLimit(Math.max(0, this.ctx.settings.config.jobs - post.countLeftBehind(tasks)));
    setLimit();
    const contexts = new Map<string, Context>();
    const waiters: Task[] = [];
    const lines = new Map<string, Line>();
    let open: Task[] | undefined;
    let hasWork = this.running.size > 0;
    const asideCount = tasks.filter((it) => this.running.has(it.id) && isSetAside(it)).length;
    for (const task of tasks.filter(({ id }) => !this.running.has(id))) {
      const { id, target } = task;
      if (!contexts.has(target)) {
        this.ctx = await onTargetIfValid(this.ctx, target);
        contexts.set(target, this.ctx);
        setLimit();
      }
      const ctx = contexts.get(target) as Context;
      const need = await needOf(ctx, task);
      const canRun = this.memories.has(id) || this.reviver !== undefined;
      hasWork ||= need === "taken" || (need !== "nothing" && canRun);
      if (need === "grant") waiters.push(task);
      if (need === "grant" || need === "later") open ??= await repo.store.openTasks();
      if (!["grant", "drive", "retry"].includes(need) || Date.now() < (this.retryAt.get(id) ?? 0)) continue;

      const needsJob = stepsWithAgent.includes(nextStep(task));
      if (needsJob && (!this.hasRoomFor(task, asideCount) || (await pausedUntil(repo, task.agent)))) continue;
      if (need === "grant") {
        const line = lines.get(target) ?? new Line(open ?? [], ctx.settings.rules);
        lines.set(target, line);
        if (task.claim !== "waiting" || !canStart(line.placeOf(task))) continue;
      }
      this.begin(task, need, needsJob);
    }
    await this.tendWaiters(waiters);
    if (open) await pollPullRequests(this.ctx, open);
    return hasWork;
  }

  private async forgetEnded(): Promise<void> {
    for (const id of this.memories.keys()) {
      if (!hasEnded(await this.ctx.repo.store.task(id))) continue;
      this.memories.delete(id);
      this.retryAt.delete(id);
    }
  }

  private async serve(post: Post): Promise<void> {
    const { repo, signal } = this.ctx;
    // The repository may be deleted under a supervisor that only waits.
    for (let polledAt = 0; !signal.aborted && statOf(dirname(repo.stateDir)); ) {
      this.wake = new AbortController();
      if (Date.now() - polledAt >= pollMs) {
        polledAt = Date.now();
        await Promise.all([recover(this.ctx), post.keep(), this.forgetEnded()]);
      }
      const seq = await repo.store.lastSeq();
      if (!(await this.pass(post)) && this.running.size === 0 && (await post.leave(seq))) return;
      await pause(minPassMs);
      const isRetrying = [...this.retryAt.values()].some((at) => at > Date.now() - minPassMs);
      const woken = AbortSignal.any([signal, this.wake.signal]);
      await repo.store
        .nextChange(seq, woken, isRetrying ? minPassMs : pollMs)
        .catch((error) => (woken.aborted ? undefined : Promise.reject(error)));
    }
  }

  /** Returns when no task has anything left to do, or at once if another supervisor runs. */
  async run(first: HandOff): Promise<void> {
    const post = await Post.take(this.ctx.repo, first, (handOff) => this.receive(handOff));
    if (!post) return;
    try {
      await this.serve(post);
    } finally {
      for (const { controller } of this.running.values()) controller.abort();
      await Promise.all([...this.running.values()].map(({ done }) => done));
      post.close();
    }
  }
}
