import { Kysely } from "kysely";
import { messageOf, UserError } from "../base/errors.js";
import { pause } from "../base/timing.js";
import type { Actor } from "../model/outcome.js";
import { Reader } from "./reader.js";
import { compareViews } from "./replay.js";
import { type Db, migrate, type Tables } from "./schema.js";
import { connect, isBusy, sqliteDialect } from "./sqlite.js";
import { Transaction } from "./transaction.js";

const busyTimeoutMs = 30_000;

/** An embedded store holds one repository, which may be renamed or moved. */
const localRepo = "local";

function explain(error: unknown, file: string): unknown {
  if (isBusy(error)) {
    return new UserError("busy", "Another Ambit process has been in the middle of a write for 30 seconds.", [
      "If one is suspended, continue it (fg) or end it. Nothing was changed.",
    ]);
  }
  if (!/not a database|malformed|unable to open|readonly database/.test(messageOf(error))) return error;
  return new UserError("bad-store", `Ambit cannot use ${file}: ${messageOf(error)}.`, [
    "Check its permissions, or restore it from a backup. Saved work is in git: git for-each-ref refs/ambit/",
  ]);
}

export class Store extends Reader {
  private readonly file: string;

  private constructor(db: Db, file: string) {
    super(db, localRepo);
    this.file = file;
  }

  static async open(file: string, tries = 20): Promise<Store> {
    let connection: ReturnType<typeof connect> | undefined;
    try {
      connection = connect(file, busyTimeoutMs);
      connection.exec("pragma journal_mode = wal; pragma synchronous = normal");
      const db = new Kysely<Tables>({ dialect: sqliteDialect(connection) });
      await migrate(db);
      return new Store(db, file);
    } catch (error) {
      connection?.close();
      // The switch to WAL ignores the busy timeout when two processes open a new file at once.
      if (!isBusy(error) || tries === 0) throw explain(error, file);
      await pause(10 + Math.random() * 40);
      return Store.open(file, tries - 1);
    }
  }

  private async serially<T>(work: (db: Db) => Promise<T>): Promise<T> {
    try {
      return await this.db.transaction().execute(work);
    } catch (error) {
      throw explain(error, this.file);
    }
  }

  transact<T>(actor: Actor, work: (tx: Transaction) => Promise<T>): Promise<T> {
    return this.serially((db) => work(new Transaction(db, this.repo, actor)));
  }

  compareViews(options: { rebuild: boolean }): Promise<string[]> {
    return this.serially((db) => compareViews(db, this.repo, options.rebuild));
  }

  close(): Promise<void> {
    return this.db.destroy();
  }
}
