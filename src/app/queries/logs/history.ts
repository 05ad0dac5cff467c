import type { Event } from "../../../model/events.js";
import { queueSubject } from "../../../model/queue.js";
import type { Task } from "../../../model/task.js";
import type { Reader } from "../../../store/reader.js";

const pageSize = 500;
const leavesQueue = ["task.returned", "task.landed", "task.released"];

/** Reads the events that concern a task, each once: its own, its conflict cards', and the checks of its batches. */
export class TaskHistory {
  private readonly store: Reader;
  private readonly targets = new Set<string>();
  private readonly cards = new Set<string>();
  private seq = 0;
  private isQueued = false;
  private isInBatch = false;
  /** For each job that runs a check: whether that is on a tree with the task. */
  private readonly isCheckOwn = new Map<number | undefined, boolean>();
  private hasConflicted = false;

  constructor(store: Reader) {
    this.store = store;
  }

  /** Returns the events since the last call, up to the sequence number `last`, in order. */
  async upTo(last: number, { id, target }: Task): Promise<Event[]> {
    if (last <= this.seq) return [];
    this.targets.add(target);
    const events: Event[] = [];
    let from = this.seq;
    for (const event of await this.between(id, from, last)) {
      if (this.isQueued) events.push(...(await this.checks(id, from, event.seq)));
      events.push(event);
      from = event.seq;
      if (event.type === "task.requested" || event.type === "task.retargeted") this.targets.add(event.data.target);
      if (event.type === "task.returned" && event.data.kind === "conflict") this.hasConflicted = true;
      if (event.type === "task.queued") this.isQueued = true;
      if (leavesQueue.includes(event.type)) [this.isQueued, this.isInBatch] = [false, false];
    }
    if (this.isQueued) events.push(...(await this.checks(id, from, last)));
    if (this.hasConflicted) events.push(...(await this.cardEvents(id, last)));
    this.seq = last;
    return events.sort((a, b) => a.seq - b.seq);
  }

  private async between(subject: string, afterSeq: number, last: number): Promise<Event[]> {
    const events: Event[] = [];
    for (let from = afterSeq; from < last; ) {
      const page = await this.store.events({ subject, afterSeq: from, first: Math.min(pageSize, last - from) });
      events.push(...page.filter(({ seq }) => seq <= last));
      from = page.length < pageSize ? last : (page.at(-1) as Event).seq;
    }
    return events;
  }

  private async checks(id: string, afterSeq: number, last: number): Promise<Event[]> {
    const events: Event[] = [];
    for (const target of this.targets) events.push(...(await this.between(queueSubject(target), afterSeq, last)));
    return events.filter((event) => {
      if (event.type === "batch.started") this.isInBatch = event.data.tasks.includes(id);
      if (event.type === "job.ended") this.isCheckOwn.delete(event.data.job);
      if (event.type !== "check.started" && event.type !== "check.finished") return false;
      const { job } = event.data;
      if (event.type === "check.started")
        this.isCheckOwn.set(job, this.isInBatch && (event.data.tasks?.includes(id) ?? true));
      // A check whose tool is missing finishes without a start.
      const isOwn = this.isCheckOwn.get(job) ?? this.isInBatch;
      if (event.type === "check.finished") this.isCheckOwn.delete(job);
      return isOwn;
    });
  }

  private async cardEvents(id: string, last: number): Promise<Event[]> {
    for (const event of await this.store.events({ type: "card.filed", afterSeq: this.seq }))
      if (event.type === "card.filed" && event.data.task === id && event.data.question.kind === "merge-conflict")
        this.cards.add(event.subject);
    const events: Event[] = [];
    for (const card of this.cards) events.push(...(await this.between(card, this.seq, last)));
    return events;
  }
}
