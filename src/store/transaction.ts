import { newId } from "../base/ids.js";
import type { Event, Events } from "../model/events.js";
import type { Actor } from "../model/outcome.js";
import { updateFor } from "../model/reduce.js";
import { Reader } from "./reader.js";
import type { Db } from "./schema.js";
import { writeView } from "./views.js";

/** Transactions are serial per repository. Never await git or a child process inside one. */
export class Transaction extends Reader {
  readonly now = Date.now();
  readonly actor: Actor;
  /** The tasks that it has changed. */
  readonly changed = new Set<string>();

  constructor(db: Db, repo: string, actor: Actor) {
    super(db, repo);
    this.actor = actor;
  }

  /** The only way in which a view changes. */
  async append<Type extends keyof Events>(subject: string, type: Type, data: Events[Type]): Promise<void> {
    const head = { seq: (await this.lastSeq()) + 1, at: this.now, subject, type, version: 1 };
    const stored = { actor: JSON.stringify(this.actor), data: JSON.stringify(data) };
    await this.db
      .insertInto("events")
      .values({ repo: this.repo, ...head, ...stored })
      .execute();
    // The reducer sees the event as a replay will: through JSON.
    const update = updateFor({ ...head, actor: this.actor, data: JSON.parse(stored.data) } as Event);
    if (update?.view === "tasks") this.changed.add(subject);
    if (update) await writeView(this.db, this.repo, update, await this.get(update.view, update.id));
  }

  async freshId(view: "tasks" | "cards"): Promise<string> {
    const id = newId(view === "tasks" ? "t-" : "K-");
    return (await this.get(view, id)) ? this.freshId(view) : id;
  }

  async extendLease(subject: string, ms: number): Promise<void> {
    const expires_at = this.now + ms;
    await this.db
      .insertInto("leases")
      .values({ repo: this.repo, subject, expires_at })
      .onConflict((conflict) => conflict.columns(["repo", "subject"]).doUpdateSet({ expires_at }))
      .execute();
  }

  async dropLease(subject: string): Promise<void> {
    await this.db.deleteFrom("leases").where("repo", "=", this.repo).where("subject", "=", subject).execute();
  }
}
