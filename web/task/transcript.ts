import type { ConversationPart } from "../../src/api/page-types.js";
import { call } from "../api.js";

export type Entries = Pick<ConversationPart, "reading" | "from" | "entries">;

const maxEntries = 3000;

/** The part of a task's conversation that the page has. It asks only for what it lacks. */
export class Transcript {
  private readonly task: string;
  private known?: Entries;
  private isWantedInFull = false;

  constructor(task: string) {
    this.task = task;
  }

  async update(): Promise<Entries> {
    const { task, known: asked } = this;
    const after = asked && asked.from + asked.entries.length;
    const part = await call("GET /v1/tasks/{task}/conversation", { task, reading: asked?.reading, after });
    const { known } = this;
    if (known?.reading !== part.reading || part.from > known.from + known.entries.length) this.known = part;
    else {
      const fresh = part.entries.slice(known.from + known.entries.length - part.from);
      if (fresh.length === 0) return known;
      const entries = [...known.entries, ...fresh];
      const dropped = this.isWantedInFull ? 0 : Math.max(0, entries.length - maxEntries);
      this.known = { ...known, from: known.from + dropped, entries: entries.slice(dropped) };
    }
    return this.known;
  }

  async loadEarlier(): Promise<void> {
    const { task, known: asked } = this;
    this.isWantedInFull = true;
    const part = await call("GET /v1/tasks/{task}/conversation", {
      task,
      reading: asked?.reading,
      before: asked?.from,
    });
    const { known } = this;
    const fits = known?.reading === part.reading && part.from + part.entries.length === known.from;
    if (fits) this.known = { ...part, entries: [...part.entries, ...known.entries] };
  }
}
