import type { Compilable } from "kysely";
import { UserError } from "../base/errors.js";
import type { Db } from "./schema.js";

/** The repository's write lock, held. */
export interface Session {
  db: Db;
  /** By the store's clock, once the lock was had. */
  now: number;
  lastSeq: number;
  write(queries: Compilable[]): Promise<void>;
  /** Makes the last writes and ends it. With `announce`, those who listen are woken. */
  commit(queries: Compilable[], announce: boolean): Promise<void>;
}

/** All that differs between SQLite and PostgreSQL. The queries do not. */
export interface Backend {
  db: Db;
  repo: string;
  /** Names the store to a person, without any secret. */
  name: string;
  now(): Promise<number>;
  /** What `work` does not commit is rolled back. `failures` counts the earlier tries of the same work. */
  locked<T>(work: (session: Session) => Promise<T>, failures?: number): Promise<T>;
  /** Hears of what is announced after the next query, or most of it. Gives the way to stop. */
  listen(wake: () => void): () => void;
  explain(error: unknown): unknown;
  close(): Promise<void>;
}

/** The database gave no answer, and may give one later. */
export class Outage extends UserError {
  constructor(name: string, why: string) {
    super("store-unreachable", `Ambit cannot reach its store, ${name}: ${why}.`, [
      "Nothing is granted or landed without it, and all work is kept. Try again when it is back.",
      "If the address is wrong, correct AMBIT_STORE.",
    ]);
  }
}

/** PostgreSQL refuses NUL in text, and SQLite ends the text there. JSON escapes it, so it only comes in names to look up. */
export function withoutNul(values: readonly unknown[]): unknown[] {
  return values.map((value) => (typeof value === "string" ? value.replaceAll("\0", "\ufffd") : value));
}
