import { setupCheck } from "../../checks/check.js";
import { compareWithBaselines } from "../../checks/compare.js";
import type { Judgement } from "../../checks/judge.js";
import { landingPolicy } from "../../checks/policy.js";
import { hasFailed, hasPassed } from "../../checks/run.js";
import type { Context } from "../../context/context.js";
import { changesBetween } from "../../git/objects.js";
import type { Drainer } from "../drainer.js";
import type { Batch, Step } from "../integrate.js";
import { moveTarget } from "../move.js";
import type { Blocked } from "../targets/target.js";
import { screen } from "../weakened-gate.js";
import { hasSameGate, readBatch } from "./batch.js";
import type { Jobs, Judged } from "./jobs.js";

/**
 * `unproven`: the judgement does not hold on today's tip. `split`: only the first `count` steps may be checked together.
 * `refused`: the target has moved, or a task has left the queue.
 */
type Landing = { kind: "landed" | "unproven" | "refused" } | { kind: "split"; count: number };

function touches({ own }: Step, paths: string[]): boolean {
  return own.some(({ path: ownPath }) =>
    paths.some((path) => ownPath === path || ownPath.startsWith(`${path}/`) || path.startsWith(`${ownPath}/`)),
  );
}

/** Whether the failures that an older tip excused are still on the tip that landed with `landed`. */
function holdsAfter({ comparisons }: Judgement, landed: Judgement): boolean {
  return comparisons.every(({ run }) => {
    const onTip = landed.comparisons.find(({ check }) => check.name === run.check.name)?.run;
    const failure = onTip && hasFailed(onTip.result) ? onTip : undefined;
    const { kind } = compareWithBaselines(run, { commits: ["tip"] }, landingPolicy, () => ({ failure }));
    return kind === "passed" || kind === "excused";
  });
}

/** The target's tip and gate as the drainer last saw them, and the moves that it makes. */
export class Head {
  private current?: Batch;
  /** Counts the changes of the tip or the gate that were not the drainer's own landings. */
  changes = 0;
  /** For the next landing. */
  readonly notes: string[] = [];
  /** The judgement with which the drainer landed the tip. */
  private landedWith?: Judgement;
  /** When each check last passed, since the last of `changes`. */
  private readonly passedAt = new Map<string, number>();
  private readonly ctx: Context;
  private readonly drainer: Drainer;
  private readonly jobs: Jobs;

  constructor(ctx: Context, drainer: Drainer, jobs: Jobs) {
    const note = (text: string) => void (this.notes.includes(text) || this.notes.push(text));
    this.ctx = { ...ctx, output: { progress: ctx.output.progress, note } };
    this.drainer = drainer;
    this.jobs = jobs;
  }

  /** Call `read` first. */
  get batch(): Batch {
    return this.current as Batch;
  }

  /** How many checks may run at once. */
  get maxJobs(): number {
    return this.current?.jobs ?? this.ctx.settings.config.checkJobs;
  }

  async read(): Promise<Batch> {
    const [before, now] = [this.current, await readBatch(this.ctx, this.drainer)];
    // From here on, two batches have the same gate only if they have the same list of checks.
    if (before && hasSameGate(before, now)) now.checks = before.checks;
    if (before && (before.tip.commit !== now.tip.commit || before.checks !== now.checks)) {
      this.changes++;
      this.landedWith = undefined;
      this.passedAt.clear();
    }
    this.current = now;
    return now;
  }

  notePasses({ comparisons }: Judgement): void {
    const passed = comparisons.filter(({ result }) => hasPassed(result) && !result.reused);
    for (const { check } of passed) this.passedAt.set(check.name, performance.now());
    if (passed.length > 0) this.passedAt.set(setupCheck, performance.now());
  }

  /** The checks that have passed since then, on the tip or on top of it. So neither it nor the machine is broken. */
  passedSince(time: number): string[] {
    return [...this.passedAt].filter(([, at]) => at > time).map(([name]) => name);
  }

  /** Gives a verdict to the steps that something in the user's checkout would keep from landing. */
  async refuseObstructed(steps: Step[]): Promise<boolean> {
    const { ctx, target, tip } = this.batch;
    const last = steps.at(-1);
    if (!last || last.commit === tip.commit) return false;
    const changes = steps.length === 1 ? last.own : await changesBetween(ctx.repo.git, tip.commit, last.commit);
    const blocked = await target.obstacle?.(tip.commit, changes);
    if (blocked) await this.refuse(steps, blocked);
    return blocked !== undefined;
  }

  /** Moves the target to the last of these steps, which have passed. */
  async land(steps: Step[], { batch: judgedIn, memory, judgement }: Judged): Promise<Landing> {
    const { batch, landedWith, notes } = this;
    // The move compares only the tip. From any other commit, it would take commits off the target.
    if (steps[0]?.onto !== batch.tip.commit) return { kind: "refused" };
    if (judgement.isPartial || judgedIn.checks !== batch.checks) return { kind: "unproven" };
    if (judgedIn.tip.commit !== batch.tip.commit && !(landedWith && holdsAfter(judgement, landedWith)))
      return { kind: "unproven" };
    const screening = await this.jobs.borrow({ batch, steps, memory }, (judge) =>
      screen(batch, judge, steps, judgement),
    );
    if (screening.kind !== "clear") return screening.kind === "split" ? screening : { kind: "refused" };

    const result = await moveTarget(batch, batch.target, steps, judgement.checks, [...notes, ...screening.notes]);
    if (result.kind === "stale" && result.note) notes.push(result.note);
    if (result.kind === "blocked") await this.refuse(steps, result);
    if (result.kind !== "moved") return { kind: "refused" };
    const { commit, tree } = steps.at(-1) as Step;
    this.current = { ...batch, tip: { commit, tree } };
    this.landedWith = judgement;
    notes.length = 0;
    return { kind: "landed" };
  }

  private async refuse(steps: Step[], { paths: all, reason }: Blocked): Promise<void> {
    const blocked = steps.filter((step) => touches(step, all));
    for (const step of blocked.length > 0 ? blocked : steps) {
      const paths = all.filter((path) => touches(step, [path]));
      await this.drainer.returnWithVerdict([step.task], { kind: "root-diverged", paths, reason });
    }
  }
}
