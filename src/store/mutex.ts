import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { type Connection, connect, isBusy } from "./sqlite.js";

// A write transaction on an empty SQLite file is a lock that the kernel frees when its holder dies.
// It is lost in silence if the connection is garbage-collected, or if this process opens the file by other means.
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
    throw error;
  }
  held.add(connection);
  return () => {
    if (held.delete(connection)) connection.close();
  };
}
