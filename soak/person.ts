import { execFile } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { split } from "shlex";
import { leaseSeconds } from "./chaos.js";
import type { Fleet } from "./fleet.js";
import type { Job } from "./jobs.js";
import { type Reply, record } from "./records.js";
import type { User } from "./user.js";

const maxCommands = 80;

/** Simulates a person who finishes one job. Wherever Ambit suggests a command, the person runs that command. */
export class Person {
  private task?: string;
  private hasWorked = false;
  private wasRefused = false;
  private retries = 0;
  private readonly folder: string;
  private readonly fleet: Fleet;
  private readonly user: User;
  private readonly job: Job;

  constructor(folder: string, fleet: Fleet, user: User, job: Job) {
    this.folder = folder;
    this.fleet = fleet;
    this.user = user;
    this.job = job;
  }

  async runJob(): Promise<void> {
    const { job } = this;
    if (job.manner === "forces") this.user.keepIgnored(job.paths[0] as string);
    let next: string[] | "landed" | "released" = this.request();
    for (let count = 0; Array.isArray(next) && count < maxCommands; count++) {
      const reply = await this.ambit(next);
      if (reply?.task?.intent === job.name) this.task = reply.task.id;
      next = (reply && (await this.answer(reply))) ?? (await this.inspectAndContinue());
    }
    if (job.manner === "forces") this.user.dropIgnored(job.paths[0] as string);
    record(this.folder, "jobs", {
      job: job.name,
      manner: job.manner,
      task: this.task,
      end: Array.isArray(next) ? "stuck" : next,
    });
  }

  private ambit(args: string[]): Promise<Reply | undefined> {
    return this.fleet.ambit(this.user.clone, args, this.job.name);
  }

  private get isByHand(): boolean {
    return this.job.manner === "by-hand";
  }

  private agentArguments(): string[] {
    const { name, manner, anchor, extra, paths } = this.job;
    return [name, manner, String(anchor), extra, ...paths];
  }

  private request(): string[] {
    const { name, manner, scope, onRefusal } = this.job;
    const flags = [
      ...scope,
      ...["--lease", `${leaseSeconds}s`],
      ...(manner === "reviewed" ? ["--land", "review"] : []),
      // About one job in three starts without --wait. If it is refused, it uses an option from the refusal.
      ...(this.wasRefused || (onRefusal === "wait" && this.job.anchor > 0) ? ["--wait"] : []),
    ];
    return this.isByHand
      ? ["claim", name, ...flags]
      : ["run", name, ...flags, "--agent", "soak", "--", ...this.agentArguments()];
  }

  private async workByHand(cwd: string): Promise<boolean> {
    const env = { ...this.user.clone.env, AMBIT_TASK: this.task, SOAK_BY_HAND: "1" };
    const args = [join(this.folder, "agent.sh"), ...this.agentArguments()];
    this.hasWorked = await new Promise((resolve) => execFile("sh", args, { cwd, env }, (error) => resolve(!error)));
    return this.hasWorked;
  }

  private backOff(): Promise<void> {
    return sleep(Math.min(1000 * 2 ** this.retries++, 30_000));
  }

  /** Chooses the next command. Returns undefined if the reply does not show the task's state. */
  private async answer(reply: Reply): Promise<string[] | "landed" | "released" | undefined> {
    const { manner, paths, onRefusal } = this.job;
    const offered = (...names: string[]) => {
      const option = names.flatMap((name) => reply.options?.find((option) => option.name === name) ?? [])[0];
      return option && split(option.command).slice(1);
    };
    const id = this.task as string;
    const phase = reply.task?.id === id ? reply.task?.phase : undefined;
    if (phase === "landed" || phase === "released") return phase;

    switch (reply.outcome) {
      case "granted":
        if (!this.isByHand) return ["resume", id];
        return (await this.workByHand(reply.task?.workspace as string)) ? offered("land") : undefined;
      case "proposed":
        return offered("land");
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
        return offered(manner === "strays-allowed" ? "allow" : "trim");
      case "agent-failed":
        return offered(manner === "fails" ? "release" : "resume");
      case "conflict":
        if (!this.isByHand) return offered("resume");
        await this.workByHand(reply.reconciliation?.workspace as string);
        await this.ambit(offered("check") ?? []);
        return offered("land");
      case "check-failed":
        return manner === "breaks" || manner === "clashes" ? ["release", id] : offered("resume", "land");
      case "root-diverged":
        if (manner === "forces") this.user.dropIgnored(paths[0] as string);
        await this.backOff();
        return offered("land");
      case "needs-person":
        return reply.card?.kind === "merge-conflict" && (manner === "breaks" || manner === "clashes")
          ? ["release", id]
          : ["resume", id];
      case "error":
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
    const task = this.task ? reply.task : reply.tasks?.find(({ intent }) => intent === this.job.name);
    if (!task) return this.request();
    const { id, phase, workspace } = task;
    this.task = id;
    if (phase === "landed" || phase === "released") return phase;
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
