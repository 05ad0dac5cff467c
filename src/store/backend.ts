import type { Compilable } from "kysely";
import { UserError } from "../base/errors.js";
import type { Db } from "./schema.js";

/** A database session that holds the repository's write lock. */
export interface Session {
  db: Db;
  /** The store's time when the lock was acquired. */
  now: number;
  lastSeq: number;
  write(queries: Compilable[]): Promise<void>;
  /** Runs the last writes and commits. With `announce`, wakes the listeners. */
  commit(queries: Compilable[], announce: boolean): Promise<void>;
}

/** Everything that differs between SQLite and PostgreSQL. The queries are the same for both. */
export interface Backend {
  db: Db;
  repo: string;
  /** The store's name for messages. It contains no secret. */
  name: string;
  now(): Promise<number>;
  /** What `work` does not commit is rolled back. `failures` counts the earlier tries of the same work. */
  locked<T>(work: (session: Session) => Promise<T>, failures?: number): Promise<T>;
  /**
   * Calls `wake` for commits announced after the next query, but may miss some. Returns a function to stop listening.
   */
  listen(wake: () => void): () => void;
  /** False if `listen` is known to hear nothing. */
  readonly isListening: boolean;
  explain(error: unknown): unknown;
  close(): Promise<void>;
}

/** The database did not answer, but may answer later. */
export class Outage extends UserError {
  constructor(name: string, why: string) {
    super("store-unreachable", `Ambit cannot reach its store, ${name}: ${why}.`, [
      "Nothing is granted or landed without it, and all work is kept. Try again when it is back.",
      "If the address is wrong, correct AMBIT_STORE.",
    ]);
  }
}

/**
 * PostgreSQL rejects NUL in text, and SQLite truncates the text there. JSON escapes NUL, so only lookup keys have it.
 */
export function withoutNul(values: readonly unknown[]): unknown[] {
  return values.map((value) => (typeof value === "string" ? value.replaceAll("\0", "\ufffd") : value));
}
