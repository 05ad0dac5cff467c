import { createHash } from "node:crypto";
import { type Compilable, Kysely, PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler, sql } from "kysely";
import { critical } from "../base/timing.js";
import { describeAddress } from "./address.js";
import type { Backend, Session } from "./backend.js";
import { escapeLiteral } from "./pg.js";
import { type PgConnection, PgDriver } from "./pg-driver.js";
import { type Db, isCurrent, migrate, requireKnownFormat, type Tables } from "./schema.js";

/** The server ends a session that holds the lock and is idle for this long: it was suspended or disconnected. */
const maxIdleMs = 2000;

const clock = "(extract(epoch from clock_timestamp()) * 1000)::bigint";

const settings = [
  "set search_path = ambit",
  // Under a stricter level, a transaction would see the store as it was before it got the lock.
  "set default_transaction_isolation = 'read committed'",
  // Every query has an index. A plan made while the tables were small would keep scanning whole tables.
  "set enable_seqscan = off",
  "set jit = off",
].join("; ");

/** Range queries on text need byte order, which is SQLite's default. */
function inByteOrder(statement: string): string {
  return statement.replace(/ text\b/g, ' text collate "C"');
}

/** The PostgreSQL backend: one repository's part of a team's database. */
export class Postgres implements Backend {
  readonly db: Db;
  readonly repo: string;
  readonly name: string;
  private readonly driver: PgDriver;
  private readonly channel: string;
  private readonly lock: string;

  constructor(url: string, repo: string) {
    const hash = createHash("sha256").update(repo).digest();
    this.repo = repo;
    this.name = describeAddress(url);
    this.channel = `ambit_${hash.toString("hex", 0, 8)}`;
    this.lock = `select pg_advisory_xact_lock(${hash.readBigInt64BE()})`;
    this.driver = new PgDriver({ url, name: this.name, channel: this.channel, settings });
    this.db = new Kysely<Tables>({
      dialect: {
        createDriver: () => this.driver,
        createAdapter: () => new PostgresAdapter(),
        createQueryCompiler: () => new PostgresQueryCompiler(),
        createIntrospector: (db) => new PostgresIntrospector(db),
      },
    });
  }

  /**
   * Runs `work` in a transaction that starts with these statements. `work` gets the first row of the last statement.
   */
  private async inTransaction<Row, T>(
    statements: string[],
    failures: number,
    work: (connection: PgConnection, db: Db, row: Row) => Promise<T>,
  ): Promise<T> {
    // Each try gets more time, in case the work is only slow.
    const limit = maxIdleMs * 2 ** Math.min(failures, 4);
    const limits = ["idle_in_transaction_session_timeout", "tcp_user_timeout"].map(
      (it) => `set local ${it} = ${limit}`,
    );
    return this.db.connection().execute(async (db) => {
      const connection = this.driver.connection as PgConnection;
      connection.inTransaction = true;
      try {
        const results = await connection.request((client) =>
          client.query(["begin", ...limits, ...statements].join("; ")),
        );
        return await work(connection, db, [results].flat().at(-1)?.rows[0]);
      } finally {
        if (connection.isUp && connection.inTransaction) await connection.end("rollback").catch(() => {});
      }
    });
  }

  /** Creates or migrates the tables. Writes nothing if they are up to date, or were created by a newer Ambit. */
  async prepare(failures: number): Promise<void> {
    const found = sql<{ table: unknown }>`select to_regclass('ambit.format') as table`;
    if ((await found.execute(this.db)).rows[0]?.table && (await isCurrent(this.db))) return;
    const first = [
      "select pg_advisory_xact_lock(hashtext('ambit migration'))",
      "select to_regnamespace('ambit') as schema",
    ];
    await this.inTransaction(first, failures + 2, async (connection, db, { schema }: { schema: unknown }) => {
      // Even `if not exists` would need the right to create schemas.
      if (!schema) await sql`create schema ambit`.execute(db);
      await sql`create table if not exists format (version integer not null)`.execute(db);
      await migrate(db, inByteOrder);
      await connection.end("commit");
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
      this.inTransaction(
        [this.lock, head],
        failures,
        (connection, db, row: { now: number; format: number; seq: number | null }) => {
          requireKnownFormat(row.format);
          // Queries are sent without waiting for answers. If one fails, the server treats the commit as a rollback.
          const send = (queries: Compilable[]) =>
            queries.map((query) => query.compile()).map((query) => connection.executeQuery(query));
          // A transaction that notifies takes a server-wide lock to commit, so notify after the commit.
          const end = (announce: boolean) => connection.end(announce ? `commit; notify ${this.channel}` : "commit");
          return work({
            db,
            now: row.now,
            lastSeq: row.seq ?? 0,
            write: async (queries) => void (await Promise.all(send(queries))),
            commit: async (queries, announce) => void (await Promise.all([...send(queries), end(announce)])),
          });
        },
      ),
    );
  }

  listen(wake: () => void): () => void {
    return this.driver.listen(wake);
  }

  get isListening(): boolean {
    return this.driver.connection?.channel !== undefined;
  }

  explain(error: unknown): unknown {
    return error;
  }

  close(): Promise<void> {
    return this.db.destroy();
  }
}
