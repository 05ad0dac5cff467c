import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { UserError } from "../base/errors.js";
import { critical, pause } from "../base/timing.js";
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

const patienceMs = 120_000;

/** Runs a short section that no other process may be in. */
export async function exclusively<T>(file: string, work: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    const unlock = tryLock(file);
    if (unlock) return critical(() => work().finally(unlock));
    if (Date.now() > deadline) {
      throw new UserError("busy", `Another Ambit process has held ${file} for two minutes.`, [
        "If one is suspended, continue it (fg) or end it. The lock goes with its process.",
      ]);
    }
    await pause(5 + Math.random() * 20);
  }
}
