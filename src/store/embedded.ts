import { closeSync, type FSWatcher, openSync, watch, writeSync } from "node:fs";
import { type Compilable, CompiledQuery, Kysely } from "kysely";
import { messageOf, UserError } from "../base/errors.js";
import { pause } from "../base/timing.js";
import type { Backend, Session } from "./backend.js";
import { type Db, isCurrent, migrate, type Tables } from "./schema.js";
import { type Connection, connect, isBusy, sqliteDialect } from "./sqlite.js";

const busyTimeoutMs = 30_000;

/** The error message for a write to a store whose history has moved to PostgreSQL. */
export const movedMessage = "this history has moved to PostgreSQL";

function explain(error: unknown, file: string): unknown {
  if (isBusy(error)) {
    return new UserError("busy", "Another Ambit process has been in the middle of a write for 30 seconds.", [
      "If one is suspended, continue it (fg) or end it. Nothing was changed.",
    ]);
  }
  if (messageOf(error) === movedMessage) {
    return new UserError("store-moved", `${file} no longer accepts writes: ${movedMessage}.`, [
      "Set AMBIT_STORE, and start this command again. If the move was interrupted, finish it with: ambit move-store",
      "To leave the team and start an empty store here, rename that file.",
    ]);
  }
  if (!/not a database|malformed|unable to open|readonly database/.test(messageOf(error))) return error;
  return new UserError("bad-store", `Ambit cannot use ${file}: ${messageOf(error)}.`, [
    "Check its permissions, or restore it from a backup. Saved work is in git: git for-each-ref refs/ambit/",
  ]);
}

/** The SQLite backend, in one file. */
export class Embedded implements Backend {
  readonly db: Db;
  /** A fixed name, because the file holds one repository, which may be renamed or moved. */
  readonly repo = "local";
  readonly name: string;
  private readonly connection: Connection;
  private readonly newest: ReturnType<Connection["prepare"]>;
  private readonly beforeTransaction?: () => void;
  private readonly listeners = new Set<() => void>();
  /**
   * A file that is written after each commit, to wake listeners. SQLite's own files change before a commit is visible.
   */
  private notifyFile?: number;
  private watcher?: FSWatcher;

  private constructor(file: string, connection: Connection, db: Db, beforeTransaction?: () => void) {
    this.name = file;
    this.beforeTransaction = beforeTransaction;
    this.connection = connection;
    this.db = db;
    this.newest = connection.prepare("select max(seq) as seq from events where repo = ?");
  }

  static async open(file: string, beforeTransaction?: () => void, tries = 20): Promise<Embedded> {
    let connection: Connection | undefined;
    try {
      connection = connect(file, busyTimeoutMs);
      connection.exec("pragma journal_mode = wal; pragma synchronous = normal");
      const db = new Kysely<Tables>({ dialect: sqliteDialect(connection) });
      connection.exec("create table if not exists format (version integer not null)");
      if (!(await isCurrent(db))) await db.transaction().execute((tx) => migrate(tx));
      return new Embedded(file, connection, db, beforeTransaction);
    } catch (error) {
      connection?.close();
      // The switch to WAL ignores the busy timeout when two processes open a new file at once.
      if (!isBusy(error) || tries === 0) throw explain(error, file);
      await pause(10 + Math.random() * 40);
      return Embedded.open(file, beforeTransaction, tries - 1);
    }
  }

  async now(): Promise<number> {
    return Date.now();
  }

  locked<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.db.connection().execute(async (db) => {
      const write = async (queries: Compilable[]) => {
        for (const query of queries) await db.executeQuery(query);
      };
      const commit = async (queries: Compilable[], announce: boolean) => {
        await write([...queries, { compile: () => CompiledQuery.raw("commit") }]);
        if (announce) this.notify();
      };
      this.connection.exec("begin immediate");
      try {
        this.beforeTransaction?.();
        return await work({ db, now: Date.now(), lastSeq: this.newest.get(this.repo)?.seq ?? 0, write, commit });
      } finally {
        if (this.connection.isTransaction) this.connection.exec("rollback");
      }
    });
  }

  private openNotifyFile(): number {
    this.notifyFile ??= openSync(`${this.name}-bell`, "w");
    return this.notifyFile;
  }

  private notify(): void {
    try {
      writeSync(this.openNotifyFile(), "\n", 0);
    } catch {
      // The commit has succeeded, and polling will find it.
    }
  }

  listen(wake: () => void): () => void {
    try {
      this.openNotifyFile();
      this.watcher ??= watch(`${this.name}-bell`, { persistent: false }, () => {
        for (const listener of this.listeners) listener();
      }).on("error", () => {});
    } catch {
      // The kernel limits how many processes may watch files. Polling still works.
    }
    this.listeners.add(wake);
    return () => void this.listeners.delete(wake);
  }

  get isListening(): boolean {
    return this.watcher !== undefined;
  }

  explain(error: unknown): unknown {
    return explain(error, this.name);
  }

  async close(): Promise<void> {
    this.watcher?.close();
    if (this.notifyFile !== undefined) closeSync(this.notifyFile);
    this.notifyFile = undefined;
    await this.db.destroy();
  }
}
