import type { Check } from "../../checks/check.js";
import { type Memory, newMemory } from "../../checks/judge.js";
import { mergeProposal } from "../../conflicts/worktree/merge.js";
import type { TaskIn } from "../../model/task.js";
import { integrate, type Step } from "../integrate.js";
import { fetchPublished } from "../proposals.js";
import type { Head } from "./head.js";
import type { Job, Jobs, Judged } from "./jobs.js";

/** What a search has learnt of a task. It holds only for the gate that it was learnt with. */
interface Clues {
  checks: Check[];
  memory: Memory;
  step?: Step;
  /** The check that it has failed once, and when that run began. */
  failed?: { name: string; since: number };
}

interface Suspect {
  task: TaskIn<"landing">;
  /** The tasks that were before it when it failed. */
  ahead: string[];
  clues?: Clues;
  /** It is the first of a batch in which the check never passed. */
  isUnconfirmed?: boolean;
  /** It is suspected only because this tip fails. */
  redTip?: string;
}

interface Held extends Suspect {
  running?: { job: Job; beganAt: number };
  /** It does not fail without the tasks in `ahead`, so it is tried again when they have left the queue. */
  waits?: boolean;
}

/** Whether a task comes back from a repair with the work that failed. */
async function isUnchangedRepair({ batch }: Head, task: TaskIn<"landing">): Promise<boolean> {
  const { repairOf, proposal } = task;
  if (!repairOf || !(await fetchPublished(batch.ctx, task.id, proposal.commit))) return false;
  return (
    proposal.tree === repairOf.tree || (await mergeProposal(batch.ctx, proposal, batch.tip)).tree === repairOf.tree
  );
}

/**
 * The tasks that are kept out of every batch, and checked alone on the target. Only that gives a failing verdict, so a
 * task is never blamed for another that has not landed. All checks run, because one may need what another leaves behind.
 */
export class Suspects {
  /** False once a search by one check may have misled: that check may need what another leaves behind. */
  mayNarrow = true;
  private held: Held[] = [];
  /** The tickets of the repairs that have been held. One that has passed alone must then get into a batch. */
  private readonly repairs = new Set<string>();
  private readonly head: Head;
  private readonly jobs: Jobs;
  /** Called with a suspect that has passed, and is one no longer. */
  private readonly onPass: (step: Step, judged: Judged) => Promise<void>;

  constructor(head: Head, jobs: Jobs, onPass: Suspects["onPass"]) {
    this.head = head;
    this.jobs = jobs;
    this.onPass = onPass;
  }

  get tasks(): TaskIn<"landing">[] {
    return this.held.map(({ task }) => task);
  }

  get isBusy(): boolean {
    return this.held.some(({ waits }) => !waits);
  }

  add(suspect: Suspect): void {
    this.held.push(suspect);
  }

  /** Holds a task, once, if its repair changed nothing. Returns whether it did. */
  async addIfUnchanged(task: TaskIn<"landing">): Promise<boolean> {
    const key = `${task.id} ${task.ticket}`;
    if (this.repairs.has(key) || !(await isUnchangedRepair(this.head, task))) return false;
    this.repairs.add(key);
    this.add({ task, ahead: [] });
    return true;
  }

  /** Forgets those that have left the queue, and ends the checks on a tip that someone else has replaced. */
  prune(queued: TaskIn<"landing">[], isQueued: (task: TaskIn<"landing">) => boolean): void {
    for (const suspect of this.held) {
      if (suspect.running && (!isQueued(suspect.task) || suspect.running.beganAt !== this.head.changes)) {
        suspect.running.job.cancel();
        suspect.running = undefined;
      }
      suspect.ahead = suspect.ahead.filter((id) => queued.some((task) => task.id === id));
      suspect.waits &&= suspect.ahead.length > 0;
    }
    this.held = this.held.filter(({ task }) => isQueued(task));
    // A child can be merged alone once its parents have landed.
    for (const suspect of this.held) suspect.task = queued.find(({ id }) => id === suspect.task.id) ?? suspect.task;
  }

  async check(freeJobs: number): Promise<void> {
    const due = this.held.filter(({ running, waits }) => !running && !waits).slice(0, Math.max(0, freeJobs));
    if (due.length === 0) return;
    const before = this.jobs.count;
    await this.head.read();
    for (const suspect of due) await this.start(suspect);
    await this.check(freeJobs - (this.jobs.count - before));
  }

  private async start(suspect: Held): Promise<void> {
    const { head } = this;
    const { batch } = head;
    const { task, ahead, clues, redTip = batch.tip.commit } = suspect;
    if (redTip !== batch.tip.commit) return this.forget(suspect);
    const { memory = newMemory(), step: built, failed }: Partial<Clues> = clues?.checks === batch.checks ? clues : {};
    const [step] =
      built?.onto === batch.tip.commit
        ? [{ ...built, changed: built.own.map(({ path }) => path) }]
        : await integrate(batch, [task], { isTrial: ahead.length > 0 });
    if (!step) return this.acquit(suspect);
    const terms = {
      repairOf: task.repairOf,
      failedOnce: failed?.name,
      passesOnBaseline: failed && head.passedSince(failed.since),
    };
    const job = this.jobs.start({ batch, memory, steps: [step], tries: 2, terms }, (judged) =>
      this.judged(suspect, step, judged),
    );
    suspect.running = { job, beganAt: head.changes };
  }

  private async judged(suspect: Held, step: Step, judged: Judged): Promise<void> {
    const { head } = this;
    const { kind, checks } = judged.judgement;
    const beganAt = suspect.running?.beganAt;
    suspect.running = undefined;
    if (kind === "pass" && suspect.isUnconfirmed) this.mayNarrow = false;
    if (kind === "pass" || (kind === "target-red" && suspect.ahead.length > 0)) {
      this.acquit(suspect);
      return suspect.waits ? undefined : this.onPass(step, judged);
    }

    // If someone has changed the target or its gate meanwhile, that may have mended it.
    const { tip, drainer } = await head.read();
    if (beganAt !== head.changes || (kind === "target-red" && tip.commit !== judged.batch.tip.commit)) return;
    this.forget(suspect);
    await drainer.returnWithVerdict(
      [suspect.task],
      kind === "fail" ? { kind: "check-failed", checks, tree: step.tree } : { kind, checks, tip: tip.commit },
    );
  }

  /** It cannot be shown to fail alone. */
  private acquit(suspect: Held): void {
    suspect.waits = suspect.ahead.length > 0;
    if (!suspect.waits) this.forget(suspect);
  }

  private forget(suspect: Held): void {
    this.held = this.held.filter((it) => it !== suspect);
  }
}
