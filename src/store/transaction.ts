import type { Compilable } from "kysely";
import { newId, newTaskId } from "../base/ids.js";
import type { Event, Events } from "../model/events.js";
import type { Actor } from "../model/outcome.js";
import { updateFor, type Views } from "../model/reduce.js";
import { eventVersion } from "../model/upgrade.js";
import { Searches } from "../scope/effort.js";
import type { Session } from "./backend.js";
import { Reader } from "./reader.js";
import type { Tables } from "./schema.js";
import { type Query, statement } from "./statement.js";
import { applyUpdate, inserts, type ViewChange, viewWrites } from "./views.js";

const maxUnwritten = 500;

/**
 * Transactions are serial per repository. Never await git or a child process inside one. All other transactions wait
 * during each round trip to the database, so writes are buffered until a query needs them, and are sent together.
 */
export class Transaction extends Reader {
  /** The time by the store's clock. */
  readonly now: number;
  readonly actor: Actor;
  /** The tasks that this transaction has changed. */
  readonly changed = new Set<string>();
  firstEvent?: Tables["events"];
  private readonly session: Session;
  private readonly searches: Searches;
  private seq: number;
  private readonly known = new Map<string, Views[keyof Views] | undefined>();
  private readonly unwritten = {
    events: [] as Tables["events"][],
    views: new Map<string, ViewChange>(),
    leases: new Map<string, number | undefined>(),
  };

  constructor(session: Session, repo: string, actor: Actor, searches = new Searches()) {
    super(session.db, repo);
    this.searches = searches;
    this.session = session;
    this.now = session.now;
    this.seq = session.lastSeq;
    this.actor = actor;
  }

  private takeWrites(): Compilable[] {
    const { db, repo } = this;
    const { events, views, leases } = this.unwritten;
    const writes = [
      ...inserts(db, "events", events.splice(0)),
      ...[...views.values()].flatMap((change) => viewWrites(db, repo, change)),
      ...[...leases].map(([subject, expires_at]) =>
        expires_at === undefined
          ? db.deleteFrom("leases").where("repo", "=", repo).where("subject", "=", subject)
          : statement(db, "lease", [repo, subject, expires_at, expires_at], () =>
              db
                .insertInto("leases")
                .values({ repo, subject, expires_at })
                .onConflict((conflict) => conflict.columns(["repo", "subject"]).doUpdateSet({ expires_at })),
            ),
      ),
    ];
    views.clear();
    leases.clear();
    return writes;
  }

  protected override async rows<Row>(query: Query<Row>): Promise<Row[]> {
    await this.session.write(this.takeWrites());
    return query.execute();
  }

  commit(): Promise<void> {
    return this.session.commit(this.takeWrites(), this.firstEvent !== undefined);
  }

  override async clock(): Promise<number> {
    return this.now;
  }

  override async lastSeq(): Promise<number> {
    return this.seq;
  }

  override async get<View extends keyof Views>(view: View, id: string): Promise<Views[View] | undefined> {
    const key = `${view} ${id}`;
    if (!this.known.has(key)) {
      const record = await super.get(view, id);
      if (!this.known.has(key)) this.known.set(key, record);
    }
    return this.known.get(key) as Views[View] | undefined;
  }

  /** Records an event and updates its view. Views change in no other way. */
  async append<Type extends keyof Events>(subject: string, type: Type, data: Events[Type]): Promise<void> {
    const head = { seq: this.seq + 1, at: this.now, subject, type, version: eventVersion(type) };
    const row = { repo: this.repo, ...head, actor: JSON.stringify(this.actor), data: JSON.stringify(data) };
    // Pass the event through JSON, so that the reducer sees the same data as in a replay.
    const update = updateFor({ ...head, actor: this.actor, data: JSON.parse(row.data) } as Event);
    if (update) {
      const { view, id } = update;
      const [key, before] = [`${view} ${id}`, await this.get(view, id)];
      const after = applyUpdate(update, before);
      this.known.set(key, after);
      this.unwritten.views.set(key, { view, id, before, ...this.unwritten.views.get(key), after });
      if (view === "tasks") this.changed.add(subject);
    }
    this.seq = head.seq;
    this.firstEvent ??= row;
    if (this.unwritten.events.push(row) >= maxUnwritten) await this.session.write(this.takeWrites());
  }

  /** Searches for overlaps. If that takes long, the transaction is rolled back, and runs again once the result is known. */
  search<T>(work: () => T): T {
    return this.searches.run(work);
  }

  async freshId(view: "tasks" | "cards"): Promise<string> {
    const id = view === "tasks" ? newTaskId() : newId("K-");
    return (await this.get(view, id)) ? this.freshId(view) : id;
  }

  async extendLease(subject: string, ms: number): Promise<void> {
    this.unwritten.leases.set(subject, this.now + Math.ceil(ms));
  }

  async dropLease(subject: string): Promise<void> {
    this.unwritten.leases.set(subject, undefined);
  }
}
