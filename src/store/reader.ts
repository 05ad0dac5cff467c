import { sql } from "kysely";
import { UserError } from "../base/errors.js";
import type { Card } from "../model/cards/card.js";
import type { Event } from "../model/events.js";
import type { Phase } from "../model/outcome.js";
import type { Queue } from "../model/queue.js";
import type { Views } from "../model/reduce.js";
import type { Task, TaskIn } from "../model/task.js";
import { upgradeEvent, upgradeRecord } from "../model/upgrade.js";
import { prefixes } from "../scope/match.js";
import type { Region } from "../scope/region.js";
import type { Db, Tables } from "./schema.js";
import { type Query, statement } from "./statement.js";

function damaged(fact: string): UserError {
  return new UserError("views-differ", `Ambit's views of its journal are damaged: ${fact}.`, [
    "Restore them from the journal with: ambit doctor --rebuild",
  ]);
}

const maxLookupsPerQuery = 50;

function selfAndAncestors(prefix: string): string[] {
  const segments = prefix.split("/");
  return ["", ...segments.map((_, index) => segments.slice(0, index + 1).join("/"))];
}

function eventOf({ repo: _, actor, data, ...row }: Tables["events"]): Event {
  return { ...row, actor: JSON.parse(actor), data: JSON.parse(data) } as Event;
}

export interface EventFilter {
  subject?: string;
  type?: Event["type"];
  afterSeq?: number;
  /** Return only this many of the oldest events. */
  first?: number;
  /** Return only this many of the newest events. */
  last?: number;
}

/** All read queries of the store. Each one uses an index. */
export abstract class Reader {
  protected readonly db: Db;
  protected readonly repo: string;

  constructor(db: Db, repo: string) {
    this.db = db;
    this.repo = repo;
  }

  protected abstract rows<Row>(query: Query<Row>): Promise<Row[]>;

  /** The store's time, which leases are compared with. The clocks of different machines may disagree. */
  abstract clock(): Promise<number>;

  private async docs<View extends keyof Views>(
    view: View,
    query: Query<{ doc: string | null }>,
  ): Promise<Views[View][]> {
    const rows = await this.rows(query);
    try {
      return rows.map((row) => upgradeRecord(view, JSON.parse(row.doc ?? "")));
    } catch {
      throw damaged("a record cannot be read");
    }
  }

  async get<View extends keyof Views>(view: View, id: string): Promise<Views[View] | undefined> {
    const table: keyof Views = view;
    const { db, repo } = this;
    const query = statement(db, `get ${view}`, [repo, id], () =>
      db.selectFrom(table).select("doc").where("repo", "=", repo).where("id", "=", id),
    );
    return (await this.docs(view, query))[0];
  }

  all<View extends keyof Views>(view: View): Promise<Views[View][]> {
    const table: keyof Views = view;
    return this.docs(view, this.db.selectFrom(table).select("doc").where("repo", "=", this.repo));
  }

  /**
   * The tasks or cards whose id starts with `prefix`. Returns only a few, enough to show that a prefix is ambiguous.
   */
  startingWith<View extends "tasks" | "cards">(view: View, prefix: string): Promise<Views[View][]> {
    const table: "tasks" | "cards" = view;
    const rows = this.db.selectFrom(table).select("doc").where("repo", "=", this.repo);
    return this.docs(view, rows.where("id", ">=", prefix).where("id", "<", `${prefix}~`).limit(6));
  }

  /** Use this for an id from the journal. Throws if the task is missing. */
  async task(id: string): Promise<Task> {
    const task = await this.get("tasks", id);
    if (!task) throw damaged(`${id} is missing`);
    return task;
  }

  private get tasks() {
    return this.db.selectFrom("tasks").select("doc").where("tasks.repo", "=", this.repo);
  }

  openTasks(): Promise<Task[]> {
    return this.docs("tasks", this.tasks.where("open", "=", 1));
  }

  endedTasks(newest: number): Promise<Task[]> {
    return this.docs("tasks", this.tasks.where("open", "=", 0).orderBy("updated_at", "desc").limit(newest));
  }

  /** Tasks that have a recorded supervisor or agent process, and open tasks that go on with no command. */
  tendedTasks(): Promise<Task[]> {
    return this.docs("tasks", this.tasks.where("tended", "=", 1));
  }

  async tasksIn<P extends Phase>(target: string, phase: P): Promise<TaskIn<P>[]> {
    const tasks = await this.docs("tasks", this.tasks.where("target", "=", target).where("phase", "=", phase));
    return tasks.sort((a, b) => a.ticket - b.ticket) as TaskIn<P>[];
  }

  /** The tasks with a claim at one of `at`, or below one of `below`. If both are empty, all tasks with a claim. */
  private claimsAt(target: string, at: string[], below: string[]): Promise<Task[]> {
    const { db, repo } = this;
    // "0" follows "/", so this is everything below the prefix.
    const ranges = below.map((prefix) => [`${prefix}/`, `${prefix}0`]);
    const bounds = [...at.map((prefix) => [prefix]), ...ranges];
    const parameters = [repo, ...(bounds.length > 0 ? bounds : [[]]).flatMap((pair) => [repo, target, ...pair])];
    const build = () => {
      const claims = db.selectFrom("claims").select("task").where("repo", "=", repo).where("target", "=", target);
      // With `in` or `or`, or as a join, either database may choose to read every claim or every task.
      const [first = claims, ...others] = bounds.map(([low = "", high]) =>
        high ? claims.where("prefix", ">", low).where("prefix", "<", high) : claims.where("prefix", "=", low),
      );
      const ids = db.selectFrom(first.unionAll(others).as("found")).select("task").distinct();
      return db.selectFrom(ids.as("near")).select(this.tasks.where("id", "=", sql.ref<string>("near.task")).as("doc"));
    };
    return this.docs("tasks", statement(db, `claims ${at.length} ${below.length}`, parameters, build));
  }

  /** The holders and waiters whose literal prefixes allow an overlap with these regions. */
  async claimsNear(target: string, regions: Region[]): Promise<Task[]> {
    const below = [...new Set(regions.flatMap((region) => prefixes(region)))];
    if (below.includes("")) return this.claimsAt(target, [], []);
    const at = [...new Set(below.flatMap(selfAndAncestors))];
    const near = new Map<string, Task>();
    while (at.length > 0) {
      for (const task of await this.claimsAt(
        target,
        at.splice(0, maxLookupsPerQuery),
        below.splice(0, maxLookupsPerQuery),
      ))
        near.set(task.id, task);
    }
    return [...near.values()];
  }

  async openCards(task?: string): Promise<Card[]> {
    const open = this.db.selectFrom("cards").select("doc").where("repo", "=", this.repo).where("open", "=", 1);
    const cards = await this.docs("cards", task ? open.where("task", "=", task) : open);
    return cards.sort((a, b) => a.filedAt - b.filedAt);
  }

  async queue(target: string): Promise<Queue> {
    return (await this.get("queues", target)) ?? { target, batch: [] };
  }

  private get leases() {
    return this.db.selectFrom("leases").select(["subject", "expires_at"]).where("repo", "=", this.repo);
  }

  async leaseEnd(subject: string): Promise<number | undefined> {
    return (await this.rows(this.leases.where("subject", "=", subject)))[0]?.expires_at;
  }

  async isLeased(subject: string): Promise<boolean> {
    return ((await this.leaseEnd(subject)) ?? 0) > (await this.clock());
  }

  /** The subjects of unexpired leases that start with `prefix`, with the prefix removed. */
  async liveLeases(prefix: string): Promise<string[]> {
    const leases = await this.rows(
      this.leases
        .where("subject", ">", prefix)
        .where("subject", "<", `${prefix}~`)
        .where("expires_at", ">", await this.clock()),
    );
    return leases.map(({ subject }) => subject.slice(prefix.length));
  }

  async expiredLeases(): Promise<string[]> {
    const now = await this.clock();
    const query = statement(this.db, "expired", [this.repo, now], () => this.leases.where("expires_at", "<=", now));
    return (await this.rows(query)).map((lease) => lease.subject);
  }

  /** Increases with every event, so that a waiter can check cheaply whether anything has changed. */
  async lastSeq(): Promise<number> {
    const { db, repo } = this;
    const newest = statement(db, "last seq", [repo, 1], () =>
      db.selectFrom("events").select("seq").where("repo", "=", repo).orderBy("seq", "desc").limit(1),
    );
    return (await this.rows(newest))[0]?.seq ?? 0;
  }

  /** Returns events upgraded to the current format, whichever release wrote them. */
  async events(filter: EventFilter): Promise<Event[]> {
    return (await this.eventsAsStored(filter)).map(upgradeEvent);
  }

  /** For showing the journal itself. Code that acts on an event uses `events`. */
  async eventsAsStored({ subject, type, afterSeq = 0, first, last }: EventFilter): Promise<Event[]> {
    let query = this.db.selectFrom("events").selectAll().where("repo", "=", this.repo).where("seq", ">", afterSeq);
    if (subject !== undefined) query = query.where("subject", "=", subject);
    if (type !== undefined) query = query.where("type", "=", type);
    const limit = last ?? first;
    if (limit !== undefined) query = query.limit(limit);
    const rows = await this.rows(query.orderBy("seq", last === undefined ? "asc" : "desc"));
    if (last !== undefined) rows.reverse();
    return rows.map(eventOf);
  }

  async storedEvent(seq: number): Promise<Tables["events"] | undefined> {
    const events = this.db.selectFrom("events").selectAll().where("repo", "=", this.repo);
    return (await this.rows(events.where("seq", "=", seq)))[0];
  }
}
