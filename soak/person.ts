import { setTimeout as sleep } from "node:timers/promises";
import { leaseSeconds } from "./chaos.js";
import { Family } from "./family.js";
import type { Job } from "./jobs.js";
import { actDuringTurn } from "./meanwhile.js";
import { agentArguments, maxCommands, offeredBy, type Site, workByHand } from "./people.js";
import { linesOf, type Reply, record, type TaskReply } from "./records.js";
import { Reviewer } from "./reviewer.js";
import type { User } from "./user.js";

/** No job should fail its check or defeat the resolver this often. Each try is slow, so its person stops there. */
const maxSetbacks = 8;

/** The work of these is meant to fail the check, so their people give it up. */
const hopeless = ["breaks", "breaks-unwatched", "clashes", "reviewed-broken"];

type End = "landed" | "released" | "stuck";

/** Simulates a person who finishes one job. Wherever Ambit suggests a command, the person runs that command. */
export class Person {
  private task?: string;
  private hasWorked = false;
  private wasRefused = false;
  private retries = 0;
  /** How often in a row the task was `queued`, and how often with no parent left to wait for. */
  private readonly timesQueued = { all: 0, withoutParent: 0 };
  /** The job's tasks that were released before any work was done. */
  private readonly withdrawn = new Set<string>();
  /** The task that `--after` names. */
  private afterTask?: string;
  /** In the background, a person does nothing but wait until `wait` has given an outcome. */
  private isCalledFor = false;
  private readonly site: Site;
  private readonly folder: string;
  private readonly user: User;
  private readonly job: Job;
  private readonly reviewer: Reviewer;
  private readonly family: Family;

  constructor(site: Site, user: User, job: Job) {
    const { folder, fleet } = site;
    this.site = site;
    this.folder = folder;
    this.user = user;
    this.job = job;
    this.reviewer = new Reviewer(folder, fleet, user.clone, job);
    this.family = new Family(site, user.clone, job);
  }

  /** `planned` is the job's task, if a plan has started it in the background. */
  async runJob(planned?: string): Promise<void> {
    const { job } = this;
    const { progress } = this.site;
    if (planned) this.learn(planned);
    if (job.asksAfter) await progress.of(job.asksAfter).firstTask.value;
    if (job.parent) await progress.of(job.parent).proposedTask.value;
    if (job.after) this.afterTask = await progress.of(job.after)[job.parent ? "proposedTask" : "firstTask"].value;
    if (job.manner === "forces") this.user.keepIgnored(job.paths[0] as string);
    const finishing = planned ? this.finish(["wait", planned]) : this.requestAndFinish();
    const [end] = await Promise.all([finishing, actDuringTurn(this.site, this.user, job, finishing)]);
    if (job.manner === "forces") this.user.dropIgnored(job.paths[0] as string);
    const { task, afterTask } = this;
    for (const step of ["firstTask", "proposedTask", "clearedWorkspace"] as const)
      progress.of(job.name)[step].set(undefined);
    progress.of(job.name).landedTask.set(end === "landed" ? task : undefined);
    const isStuck = job.manner === "undone" && end === "landed" && !(await this.undo());
    record(this.folder, "jobs", {
      job: job.name,
      manner: job.manner,
      task,
      end: isStuck ? "stuck" : end,
      after: job.after,
      afterTask,
    });
  }

  private learn(task: string): void {
    this.task = task;
    this.site.progress.of(this.job.name).firstTask.set(task);
  }

  /** Waits until the earlier job's person has finished. Returns whether the task that `--after` names has landed. */
  private async hasEarlierLanded(): Promise<boolean> {
    const { after, parent } = this.job;
    // A parent's person waits for this one, and keeps the parent frozen until then.
    return !after || parent !== undefined || (await this.site.progress.of(after).landedTask.value) === this.afterTask;
  }

  /** A request that is interrupted while it waits is released, and then the person asks again. */
  private async requestAndFinish(): Promise<End> {
    const end = await this.finish(this.request());
    const { task = "", withdrawn } = this;
    const hasBegun = () => linesOf(this.folder, "agents").some((line) => line.startsWith(task));
    if (end !== "released" || hasBegun() || withdrawn.size === maxSetbacks) return end;
    withdrawn.add(task);
    this.task = undefined;
    return this.requestAndFinish();
  }

  /** Finishes a task that a plan began, and reported on. */
  async takeOver(reply: Reply): Promise<void> {
    this.task = reply.task?.id;
    await this.finish((await this.answer(reply)) ?? (await this.inspectAndContinue()));
  }

  private async finish(first: string[] | End): Promise<End> {
    let next = first;
    for (let count = 0, setbacks = 0; Array.isArray(next) && count < maxCommands && setbacks < maxSetbacks; count++) {
      const command = await this.reviewer.prepare(await this.family.prepare(next, this.task), this.task);
      const reply = command && (await this.ambit(command));
      if (reply?.task?.intent === this.job.name) this.learn(reply.task.id);
      // An error of the command itself names no task.
      this.isCalledFor = command?.[0] === "wait" && reply?.task !== undefined;
      if (reply) this.reviewer.read(reply);
      if (reply?.outcome !== "queued") Object.assign(this.timesQueued, { all: 0, withoutParent: 0 });
      if (reply?.outcome === "check-failed" || reply?.card?.kind === "merge-conflict") setbacks++;
      next = (reply && (await this.answer(reply))) ?? (await this.inspectAndContinue());
    }
    return Array.isArray(next) ? "stuck" : next;
  }

  /** `undo` is safe to repeat, so that is the answer to everything but a conflict. Returns whether it ended. */
  private async undo(): Promise<boolean> {
    for (let count = 0; count < maxCommands; count++) {
      const reply = await this.ambit(["undo", this.task as string]);
      if (reply?.outcome === "landed" || reply?.outcome === "unchanged") return true;
      if (reply?.reconciliation && reply.task) {
        const { workspace } = reply.reconciliation;
        await workByHand(this.folder, this.user.clone, reply.task.id, workspace, agentArguments(this.job, "undoes"));
        await this.ambit(offeredBy(reply, "check") ?? []);
      } else await this.backOff();
    }
    return false;
  }

  private ambit(args: string[]): Promise<Reply | undefined> {
    return this.site.fleet.ambit(this.user.clone, args, this.job.name);
  }

  private get isByHand(): boolean {
    return this.job.manner === "by-hand";
  }

  private request(): string[] {
    const { name, manner, scope, onRefusal } = this.job;
    const flags = [
      ...scope,
      ...["--target", "main", "--lease", `${leaseSeconds}s`],
      ...(manner.startsWith("reviewed") ? ["--land", "review"] : []),
      ...(this.afterTask ? ["--after", this.afterTask] : []),
    ];
    const agent = ["--agent", "soak", "--", ...agentArguments(this.job)];
    if (this.job.isBackground) return ["start", name, ...flags, ...agent];
    // Of the others, about one in three starts without --wait. If it is refused, it uses an option from the refusal.
    if (this.job.stacks) flags.push("--stack");
    else if (this.wasRefused || (onRefusal === "wait" && this.job.anchor > 0)) flags.push("--wait");
    return this.isByHand ? ["claim", name, ...flags] : ["run", name, ...flags, ...agent];
  }

  private async workByHand(cwd: string): Promise<boolean> {
    this.hasWorked = await workByHand(this.folder, this.user.clone, this.task as string, cwd, agentArguments(this.job));
    return this.hasWorked;
  }

  private backOff(): Promise<void> {
    return sleep(Math.min(1000 * 2 ** this.retries++, 30_000));
  }

  /** A cleared child lands by itself, so its person only looks now and then, and never lands it again. */
  private async awaitParents({ id, workspace, parents }: TaskReply): Promise<string[] | End> {
    this.site.progress.of(this.job.name).clearedWorkspace.set(workspace ?? undefined);
    if (!parents?.length && ++this.timesQueued.withoutParent === 3) return "stuck";
    await sleep(Math.min(500 * 2 ** this.timesQueued.all++, 8000));
    return ["wait", id];
  }

  /** Chooses the next command. Returns undefined if the reply does not show the task's state. */
  private async answer(reply: Reply): Promise<string[] | End | undefined> {
    const { manner, paths, onRefusal } = this.job;
    const offered = (...names: string[]) => offeredBy(reply, ...names);
    const id = this.task as string;
    const phase = reply.task?.id === id ? reply.task?.phase : undefined;
    if (phase === "landed" || phase === "released") return phase;

    switch (reply.outcome) {
      case "started":
        return ["wait", id];
      case "granted":
        if (!this.isByHand) return ["resume", id];
        return (await this.workByHand(reply.task?.workspace as string)) ? offered("land") : undefined;
      case "proposed":
        return offered("land");
      case "queued":
        return this.awaitParents(reply.task as TaskReply);
      case "not-granted":
        if (!this.task) {
          this.wasRefused = true;
          return offered(onRefusal, "wait");
        }
        await this.backOff();
        return offered("wait", "land", this.retries > 4 ? "trim" : "allow");
      case "lease-lost":
        await this.backOff();
        return this.isByHand && !this.hasWorked ? undefined : offered("resume", "land");
      case "scope-violation":
        return offered(manner === "strays-allowed" || manner === "strays-again" ? "allow" : "trim");
      case "agent-failed":
        return offered(manner === "fails" ? "release" : "resume");
      case "conflict":
        if (!this.isByHand) return offered("resume");
        await this.workByHand(reply.reconciliation?.workspace as string);
        await this.ambit(offered("check") ?? []);
        return offered("land");
      case "check-failed":
        return hopeless.includes(manner) ? ["release", id] : offered("resume", "land");
      case "root-diverged":
        if (manner === "forces") this.user.dropIgnored(paths[0] as string);
        await this.backOff();
        return offered("land");
      case "needs-person":
        if (manner === "walks-away") return ["release", id];
        if (reply.card?.kind === "concern") return offered("land");
        return reply.card?.kind === "merge-conflict" && hopeless.includes(manner) ? ["release", id] : ["resume", id];
      case "unchanged":
        return manner === "walks-away" ? offered("release") : undefined;
      case "error":
        if (reply.error?.code === "dependency-failed") {
          if (this.task) return (await this.hasEarlierLanded()) ? ["wait", id] : ["resume", id, "--detach"];
          this.afterTask = undefined;
          return this.request();
        }
        await this.backOff();
        return undefined;
      default:
        return undefined;
    }
  }

  /** After a kill or an error, a person looks up the task's state and continues from there. */
  private async inspectAndContinue(): Promise<string[] | "landed" | "released"> {
    const look = this.task ? ["show", this.task] : ["status", "--all"];
    let reply = await this.ambit(look);
    for (let tries = 0; reply?.outcome !== "ok"; tries++) {
      if (tries === maxCommands) return look;
      await this.backOff();
      reply = await this.ambit(look);
    }
    const task = this.task
      ? reply.task
      : reply.tasks?.find(({ id, intent }) => intent === this.job.name && !this.withdrawn.has(id));
    if (!task) return this.request();
    const { id, phase, workspace } = task;
    this.learn(id);
    if (phase === "landed" || phase === "released") return phase;
    if ((this.job.isBackground || this.family.wasNoted) && !this.isCalledFor) return ["wait", id];
    // `resume` would start it without an earlier task that needs a person just now.
    if (phase === "waiting") await this.hasEarlierLanded();
    if (
      phase === "waiting" ||
      reply.cards?.some(({ kind, task }) => kind === "escalation" && task === id && phase === "held")
    )
      return ["resume", id, "--wait"];
    if (phase === "working" && this.isByHand)
      return workspace && (await this.workByHand(workspace)) ? ["land", id] : ["resume", id];
    return phase === "working" ? ["resume", id] : ["land", id];
  }
}
