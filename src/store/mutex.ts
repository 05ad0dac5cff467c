import { mkdirSync, truncateSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../base/errors.js";
import { statOf } from "../base/files.js";
import { type Connection, connect, isBusy } from "./sqlite.js";

// A write transaction on an empty SQLite file is a lock that the kernel releases when its holder dies. The lock is lost
// silently if the connection is garbage-collected, or if this process opens the file in another way.
const held = new Set<Connection>();

export type Unlock = () => void;

export function tryLock(file: string): Unlock | undefined {
  mkdirSync(dirname(file), { recursive: true });
  const connection = connect(file, 0);
  try {
    connection.exec("pragma journal_mode = memory; begin immediate");
  } catch (error) {
    connection.close();
    if (isBusy(error)) return undefined;
    if (!/not a database|malformed/.test(messageOf(error)) || !statOf(file)?.size) throw error;
    // Nobody can hold a damaged file as a lock. Emptying it keeps it the same file for everyone.
    truncateSync(file);
    return tryLock(file);
  }
  held.add(connection);
  return () => {
    if (held.delete(connection)) connection.close();
  };
}
