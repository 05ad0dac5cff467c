import { setTimeout as sleep } from "node:timers/promises";
import type { ErrorCode } from "../../base/error-codes.js";
import { toUserError } from "../../base/errors.js";
import type { Context } from "../../context/context.js";
import type { Output } from "../../context/output.js";
import { outputTo } from "../../context/output.js";
import { describeScope, describeTime } from "../../model/describe/task.js";
import { blockingPath, type Collision } from "../../model/grants.js";
import type { PlanPreview, PlanResult, PlanRow, TaskOutcome } from "../../model/outcome.js";
import type { PlanRequest } from "../../model/requests.js";
import { awaitsParent } from "../../model/stack/facts.js";
import { lendsTo } from "../../model/stack/line.js";
import type { Task } from "../../model/task.js";
import { lapse } from "../../store/claims.js";
import { refusal } from "../claims/refusal.js";
import { pausedUntil } from "../conversation/pause.js";
import { failure, report } from "../proposals/report.js";
import { drive } from "../run/driver.js";
import { taskOption } from "../tasks/options.js";
import { pollPullRequests } from "../tasks/pull-request.js";
import { recover } from "../tasks/recover.js";
import { summaryOf } from "../tasks/summary.js";
import { type Job, Jobs, maxUnderWay } from "../tasks/supervision/jobs.js";
import { isDueInBackground, isRunning, isSupervised } from "../tasks/supervision/supervise.js";
import { admit } from "./admit.js";
import { type Entry, hasLanded, hasSucceeded, resultOf } from "./entry.js";
import { draftItem, earlierTask, type Item, loadPlan, needsScopeDraft } from "./file.js";
import { PendingFile } from "./pending.js";
import { defaultJobs, previewPlan } from "./preview.js";
import { needsDriver, takeAgain } from "./stack.js";

/** How often to look for claims that another process has freed. */
const pollMs = 500;

/** Whether the task failed in an earlier run of a plan, and nothing is running for it. */
function hasFailedInPlan(task: Task): boolean {
  const { planned, supervisor, turn, phase, lastTurn, verdict } = task;
  const hasFailed =
    phase === "held" || lastTurn?.failure !== undefined || (verdict !== undefined && !awaitsParent(task));
  return Boolean(planned) && hasFailed && !supervisor && !turn && phase !== "landing";
}

class PlanRun {
  private readonly ctx: Context;
  private readonly entries: Entry[];
  private readonly jobs: Jobs;
  private readonly maxUnderWay: number;
  /** The entries that have been granted, and have no result yet. */
  private readonly underWay = new Set<Entry>();
  /** With `--stack`, as of this round of the scheduler: the entries whose tasks are frozen. */
  private readonly frozen = new Set<Entry>();
  /** The same for those that have a result, and that nothing is working on. */
  private readonly resting = new Set<Entry>();
  private readonly pending: PendingFile;
  private redraw?: NodeJS.Immediate;
  /** Ends the scheduler's pause early. */
  private wake = new AbortController();

  constructor(ctx: Context, items: Item[], jobs: number) {
    this.ctx = ctx;
    this.pending = new PendingFile(ctx.repo);
    this.maxUnderWay = maxUnderWay(jobs);
    this.jobs = new Jobs(jobs, () => this.wake.abort());
    const { repo, settings, caller, signal } = ctx;
    this.entries = items.map((item) => {
      const notes = new Set<string>();
      const progress: Output["progress"] = ({ kind, text }) => kind === "step" && this.show(entry, { detail: text });
      const entry: Entry = {
        item,
        notes,
        ctx: { repo, settings, caller, output: outputTo(notes, progress), signal },
        row: { name: item.label, state: "pending", detail: "" },
      };
      return entry;
    });
  }

  private show(entry: Entry, change: Partial<PlanRow>): void {
    const row = { ...entry.row, ...change };
    if (row.state === entry.row.state && row.detail === entry.row.detail) return;
    entry.row = row;
    // One landing may change the row of every task that waits.
    this.redraw ??= setImmediate(() => this.draw());
  }

  private draw(): void {
    clearImmediate(this.redraw);
    this.redraw = undefined;
    this.pending.update(this.entries);
    this.ctx.output.progress({ kind: "table", text: "", rows: this.entries.map(({ row }) => row) });
  }

  private finish(entry: Entry, outcome: TaskOutcome, skipped?: boolean): void {
    this.underWay.delete(entry);
    entry.result = {
      ...outcome,
      name: entry.item.label,
      skipped,
      ...(entry.notes.size > 0 && { notes: [...entry.notes] }),
    };
    const detail = `${outcome.outcome}${skipped && outcome.outcome === "landed" ? " earlier" : ""}: ${outcome.task?.state ?? outcome.message}`;
    this.show(entry, { state: hasSucceeded(entry) ? "done" : "failed", task: outcome.task?.id, detail });
    this.wake.abort();
  }

  private skip(entry: Entry, code: ErrorCode, why: string): void {
    const hints = ["Run the plan again. It continues from here."];
    this.finish(entry, failure({ code, message: `Not started, since ${why}.`, hints }), true);
  }

  /** Whether the entry has ended with nothing that another could start on. */
  private isDeadEnd(entry: Entry): boolean {
    if (!entry.result || hasLanded(entry) || this.frozen.has(entry)) return false;
    return !entry.item.request.stack || !hasSucceeded(entry) || this.resting.has(entry);
  }

  /**
   * A task of this plan that ended without landing does not free its paths by itself. If it failed, its claim is made
   * to lapse, because a failure should stop only the tasks that depend on it. If it waits for review, it keeps its
   * paths, so the blocked task is skipped.
   */
  private async blocked(entry: Entry, found: Collision[]): Promise<void> {
    const { ctx } = entry;
    await pollPullRequests(
      ctx,
      found.map(({ task }) => task).filter(({ id }) => !this.entries.some(({ row }) => row.task === id)),
    );
    const ended = this.entries.filter(
      (other) =>
        this.isDeadEnd(other) && found.some(({ task }) => task.id === other.result?.task?.id && !task.supervisor),
    );
    const [unlanded] = ended.filter(hasSucceeded);
    if (unlanded) {
      const pull = unlanded.result?.task?.pull;
      const first = pull ? `Merge ${pull.url}, record that` : "Review and land it";
      const options = [taskOption("land", unlanded.row.task ?? "", `${first}, then run the plan again`)];
      return this.finish(entry, await refusal(ctx, "Not started.", entry.item.request.scope, found, options), true);
    }
    const failed = found
      .map(({ task }) => task)
      .filter(
        (task) => ended.some(({ row }) => row.task === task.id) || (hasFailedInPlan(task) && !needsDriver(ctx, task)),
      );
    for (const { id } of failed) {
      await ctx.repo.transact(async (tx) => lapse(tx, await tx.task(id), "it failed, and a plan needs its paths"));
      this.wake.abort();
    }
    const [{ task, path }] = found as [Collision];
    const holder =
      this.entries.find(({ row }) => row.task === task.id)?.item.label ?? `${task.id} (${task.phase}: ${task.intent})`;
    this.show(entry, { detail: `waits for ${holder}, which has ${path}` });
  }

  /** Drafting uses a job. It starts only after the `after` tasks have landed or are frozen, so that the agent sees their work. */
  private async draft(entry: Entry): Promise<void> {
    const job = this.jobs.job();
    void job.acquire();
    this.show(entry, { state: "running", detail: "drafting its scope" });
    const failed = await draftItem(entry.ctx, entry.item).catch((error) => failure(toUserError(error)));
    if (failed && "resetsAt" in failed && failed.resetsAt) this.show(entry, { state: "pending" });
    else if (failed) this.finish(entry, failed);
    else this.show(entry, { state: "pending", detail: `drafted ${describeScope(entry.item.request.scope)}` });
    job.release();
  }

  /** Finds the task under way that holds an entry's paths. This saves a transaction for each task that waits for it. */
  private async holderUnderWay({ item }: Entry, claims: Map<Entry, Promise<Task>>): Promise<string | undefined> {
    for (const other of this.underWay) {
      const reading = claims.get(other) ?? this.ctx.repo.store.task(other.row.task as string);
      claims.set(other, reading);
      const task = await reading;
      const holds = task.claim === "live" && !(item.request.stack && lendsTo(task, item.request));
      const path = holds && blockingPath(task.scope, item.request.scope, this.ctx.settings.rules);
      if (path) return `${other.item.label}, which has ${path}`;
    }
    return undefined;
  }

  private async tryToStart(entry: Entry, claims: Map<Entry, Promise<Task>>): Promise<void> {
    const before = entry.item.after.map((index) => this.entries[index] as Entry);
    const failed = before.find((other) => this.isDeadEnd(other));
    const lack = entry.item.request.stack ? "has no work to build on" : "did not land";
    if (failed) return this.skip(entry, "dependency-failed", `"${failed.item.label}" ${lack}`);
    const pending = before.find((other) => !hasLanded(other) && !this.frozen.has(other));
    if (pending) return this.show(entry, { detail: `comes after ${pending.item.label}` });
    entry.item.stacksOn = before.filter((other) => !hasLanded(other)).map(({ row }) => row.task as string);
    if (!this.jobs.hasFreeSlot) return;
    const until = await pausedUntil(this.ctx.repo, entry.item.request.agent);
    if (until) return this.show(entry, { detail: `paused until ${describeTime(until)} by a usage limit` });
    if (this.underWay.size >= this.maxUnderWay) return this.show(entry, { detail: "waits for earlier tasks to land" });
    const holder = await this.holderUnderWay(entry, claims);
    if (holder) return this.show(entry, { detail: `waits for ${holder}` });

    if (await needsScopeDraft(this.ctx.repo.store, entry.item)) return void this.draft(entry);

    const admission = await admit(entry.ctx, entry.item);
    if (admission.kind === "blocked") return this.blocked(entry, admission.found);
    if (admission.kind === "cannot-stack") return this.cannotStack(entry, admission.below, admission.text);
    if (admission.kind === "changed") return;
    const job = this.jobs.job();
    void job.acquire();
    this.launch(entry, admission.id, "granted", job, admission.run);
  }

  /** A plan does not wait for the review of its own tasks. */
  private cannotStack(entry: Entry, below: string[], text: string): void {
    const own = this.entries.filter(({ row }) => below.includes(row.task ?? ""));
    const hints = [`Land ${own[0]?.row.task}, then run the plan again. It continues from here.`];
    if (own.length === 0 || !own.every((other) => this.resting.has(other))) this.show(entry, { detail: text });
    else this.finish(entry, failure({ code: "dependency-failed", message: `Not started. ${text}`, hints }), true);
  }

  private launch(entry: Entry, id: string, detail: string, job: Job, run: (job: Job) => Promise<TaskOutcome>): void {
    this.underWay.add(entry);
    this.show(entry, { state: "running", task: id, detail });
    const asFailure = async (error: unknown) => failure(toUserError(error), await summaryOf(this.ctx.repo.store, id));
    void run(job)
      .catch(asFailure)
      .then((outcome) => this.finish(entry, outcome))
      .finally(job.release);
  }

  /**
   * In a stack, a task that is proposed or cleared goes on when its parent changes or lands. This takes such tasks up
   * again, and brings their results up to date. Returns whether all of them are at rest.
   */
  private async followStacks(): Promise<boolean> {
    const { ctx, frozen, resting } = this;
    frozen.clear();
    resting.clear();
    const stacked = this.entries.filter((entry) => entry.item.request.stack && entry.row.task && !hasLanded(entry));
    if (stacked.length === 0 || ctx.signal.aborted) return true;
    const finished = new Set(stacked.filter(({ result }) => result));
    const open = new Map((await ctx.repo.store.openTasks()).map((task) => [task.id, task]));
    let isAtRest = true;
    for (const entry of stacked) {
      const id = entry.row.task as string;
      const task = open.get(id) ?? (await ctx.repo.store.task(id));
      if (lendsTo(task, entry.item.request)) frozen.add(entry);
      if (!finished.has(entry)) continue;
      const state = JSON.stringify([task.updatedAt, task.phase, task.verdict?.kind]);
      if (!hasSucceeded(entry)) resting.add(entry);
      else if (needsDriver(ctx, task) || isSupervised(task) || isRunning(task) || isDueInBackground(task)) {
        isAtRest = false;
        if (!needsDriver(ctx, task) || !(await takeAgain(ctx, id))) continue;
        const { intent, agent } = entry.item;
        [entry.result, entry.reported] = [undefined, undefined];
        this.launch(entry, id, "following its parents", this.jobs.job(), (job) =>
          drive(entry.ctx, id, { intent, agent, job }),
        );
      } else {
        resting.add(entry);
        const canReport = task.phase !== "landing" && (task.phase !== "working" || task.lastTurn?.failure);
        if (canReport && state !== entry.reported) this.finish(entry, await report(entry.ctx, task));
        entry.reported = state;
      }
    }
    return isAtRest;
  }

  private async schedule(): Promise<void> {
    const { ctx, entries } = this;
    for (let recoveredAt = Date.now(); ; ) {
      this.wake = new AbortController();
      const hasAllResults = entries.every(({ result }) => result);
      if ((await this.followStacks()) && hasAllResults) return;
      const claims = new Map<Entry, Promise<Task>>();
      for (const entry of entries.filter(({ row }) => row.state === "pending")) {
        if (ctx.signal.aborted) this.skip(entry, "interrupted", "the plan was interrupted");
        else await this.tryToStart(entry, claims);
      }
      await sleep(pollMs, undefined, { signal: this.wake.signal }).catch(() => {});
      if (Date.now() - recoveredAt < pollMs) continue;
      await recover(ctx);
      recoveredAt = Date.now();
    }
  }

  async run(): Promise<PlanResult> {
    const { ctx, entries } = this;
    for (const entry of entries) {
      const earlier = await earlierTask(ctx.repo.store, entry.item);
      if (earlier?.phase === "landed")
        this.finish(entry, await report(entry.ctx, { ...earlier, undoneBy: undefined }), true);
    }
    await this.schedule().finally(() => {
      this.draw();
      this.pending.close();
    });
    return resultOf(entries);
  }
}

/** Runs each task of a plan as soon as its paths are free, its `after` tasks have landed, and a job is available. */
export async function plan(ctx: Context, request: PlanRequest): Promise<PlanResult | PlanPreview> {
  const items = await loadPlan(ctx, request);
  const jobs = request.jobs ?? (request.detach ? ctx.settings.config.jobs : defaultJobs);
  if (request.detach && !request.dryRun) return (await import("./detach.js")).detachPlan(ctx, items, request.jobs);
  return request.dryRun ? previewPlan(ctx, items, jobs) : new PlanRun(ctx, items, jobs).run();
}
