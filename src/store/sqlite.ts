import { DatabaseSync } from "@photostructure/sqlite";
import {
  CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  SqliteAdapter,
  SqliteDriver,
  SqliteIntrospector,
  SqliteQueryCompiler,
  type SqliteStatement,
} from "kysely";
import { messageOf } from "../base/errors.js";
import { withoutNul } from "./backend.js";

// The only import of the addon. It has the API of `node:sqlite`, which Node 20 lacks.

export type Connection = InstanceType<typeof DatabaseSync>;

export function connect(file: string, busyTimeoutMs: number): Connection {
  return new DatabaseSync(file, { timeout: busyTimeoutMs });
}

export function isBusy(error: unknown): boolean {
  return /database is locked/.test(messageOf(error));
}

class ImmediateDriver extends SqliteDriver {
  // A deferred BEGIN fails at its first write, without waiting, if another process has written since its first read.
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw("begin immediate"));
  }
}

const maxPrepared = 200;

export function sqliteDialect(connection: Connection): Dialect {
  const prepare = (sql: string): SqliteStatement => {
    const statement = connection.prepare(sql);
    return {
      reader: /^(select|pragma)/.test(sql),
      all: (values) => statement.all(...withoutNul(values)),
      run: (values) => statement.run(...withoutNul(values)),
      iterate: (values) => statement.iterate(...values),
    };
  };
  const prepared = new Map<string, SqliteStatement>();
  const database = {
    close: () => connection.close(),
    prepare(sql: string) {
      const statement = prepared.get(sql) ?? prepare(sql);
      if (prepared.size < maxPrepared) prepared.set(sql, statement);
      return statement;
    },
  };
  return {
    createDriver: () => new ImmediateDriver({ database }),
    createAdapter: () => new SqliteAdapter(),
    createQueryCompiler: () => new SqliteQueryCompiler(),
    createIntrospector: (db) => new SqliteIntrospector(db),
  };
}
