import { createHash } from "node:crypto";
import { type Compilable, Kysely, PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler, sql } from "kysely";
import { critical } from "../base/timing.js";
import { describeAddress } from "./address.js";
import type { Backend, Session } from "./backend.js";
import { type Line, Link } from "./link.js";
import { escapeLiteral } from "./pg.js";
import { type Db, isCurrent, migrate, requireKnownFormat, type Tables } from "./schema.js";

/** The server ends a session that holds the lock and says nothing for so long: it was suspended, or cut off. */
const silenceMs = 2000;

const clock = "(extract(epoch from clock_timestamp()) * 1000)::bigint";

const settings = [
  "set search_path = ambit",
  // Under a stricter level, a transaction would see the store as it was before it got the lock.
  "set default_transaction_isolation = 'read committed'",
  // Every query has its index. A plan made while the tables were small would read them whole for good.
  "set enable_seqscan = off",
  "set jit = off",
].join("; ");

/** Range queries on text rely on the order of bytes, which is SQLite's. */
function inByteOrder(statement: string): string {
  return statement.replace(/ text\b/g, ' text collate "C"');
}

/** One repository's share of a team's database. */
export class Postgres implements Backend {
  readonly db: Db;
  readonly repo: string;
  readonly name: string;
  private readonly link: Link;
  private readonly channel: string;
  private readonly lock: string;

  constructor(url: string, repo: string) {
    const hash = createHash("sha256").update(repo).digest();
    this.repo = repo;
    this.name = describeAddress(url);
    this.channel = `ambit_${hash.toString("hex", 0, 8)}`;
    this.lock = `select pg_advisory_xact_lock(${hash.readBigInt64BE()})`;
    this.link = new Link({ url, name: this.name, channel: this.channel, settings });
    this.db = new Kysely<Tables>({
      dialect: {
        createDriver: () => this.link,
        createAdapter: () => new PostgresAdapter(),
        createQueryCompiler: () => new PostgresQueryCompiler(),
        createIntrospector: (db) => new PostgresIntrospector(db),
      },
    });
  }

  /** Runs `work` in a transaction that has begun with these statements, and is given the last one's first row. */
  private async begun<Row, T>(
    statements: string[],
    failures: number,
    work: (line: Line, db: Db, row: Row) => Promise<T>,
  ): Promise<T> {
    // Work that is only slow gets more time with each try.
    const limit = silenceMs * 2 ** Math.min(failures, 4);
    const limits = ["idle_in_transaction_session_timeout", "tcp_user_timeout"].map(
      (it) => `set local ${it} = ${limit}`,
    );
    return this.db.connection().execute(async (db) => {
      const line = this.link.line as Line;
      line.inTransaction = true;
      try {
        const results = await line.ask((client) => client.query(["begin", ...limits, ...statements].join("; ")));
        return await work(line, db, [results].flat().at(-1)?.rows[0]);
      } finally {
        if (line.isUp && line.inTransaction) await line.end("rollback").catch(() => {});
      }
    });
  }

  /** Makes the tables, or brings them up to date. It only reads where they are, or where they are from a newer Ambit. */
  async prepare(failures: number): Promise<void> {
    const found = sql<{ table: unknown }>`select to_regclass('ambit.format') as table`;
    if ((await found.execute(this.db)).rows[0]?.table && (await isCurrent(this.db))) return;
    const first = [
      "select pg_advisory_xact_lock(hashtext('ambit migration'))",
      "select to_regnamespace('ambit') as schema",
    ];
    await this.begun(first, failures + 2, async (line, db, { schema }: { schema: unknown }) => {
      // Even `if not exists` would need the right to create schemas.
      if (!schema) await sql`create schema ambit`.execute(db);
      await sql`create table if not exists format (version integer not null)`.execute(db);
      await migrate(db, inByteOrder);
      await line.end("commit");
    });
  }

  async now(): Promise<number> {
    const { rows } = await sql<{ now: number }>`select ${sql.raw(clock)} as now`.execute(this.db);
    return rows[0]?.now as number;
  }

  locked<T>(work: (session: Session) => Promise<T>, failures = 0): Promise<T> {
    const head = `select ${clock} as now, (select version from format) as format,
      (select max(seq) from events where repo = ${escapeLiteral(this.repo)}) as seq`;
    return critical(() =>
      this.begun([this.lock, head], failures, (line, db, row: { now: number; format: number; seq: number | null }) => {
        requireKnownFormat(row.format);
        // All are sent before any is answered. After one that fails, the server takes a commit for a rollback.
        const send = (queries: Compilable[]) =>
          queries.map((query) => query.compile()).map((query) => line.executeQuery(query));
        // A transaction with a notice commits under a lock of the whole server's, so the notice follows it.
        const end = (announce: boolean) => line.end(announce ? `commit; notify ${this.channel}` : "commit");
        return work({
          db,
          now: row.now,
          lastSeq: row.seq ?? 0,
          write: async (queries) => void (await Promise.all(send(queries))),
          commit: async (queries, announce) => void (await Promise.all([...send(queries), end(announce)])),
        });
      }),
    );
  }

  listen(wake: () => void): () => void {
    this.link.listeners.add(wake);
    return () => void this.link.listeners.delete(wake);
  }

  explain(error: unknown): unknown {
    return error;
  }

  close(): Promise<void> {
    return this.db.destroy();
  }
}
