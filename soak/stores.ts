import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import type { Clone, Team } from "./world.js";

export interface JournalRow {
  seq: number | string;
  at: number | string;
  actor: string;
  subject: string;
  type: string;
  data: string;
}

/** A store, with the servers that it needs. */
export interface Backend {
  team?: Team;
  /** Absent where there is no server to restart. */
  restart?(): Promise<void>;
  journal(clone: Clone): Promise<JournalRow[]>;
  stop(): Promise<void>;
}

const query = "select seq, at, actor, subject, type, data from events order by seq";

export async function sqlite(): Promise<Backend> {
  return {
    async journal({ path }) {
      const db = new DatabaseSync(join(path, ".git", "ambit", "store.sqlite"));
      const rows = db.prepare(query).all() as JournalRow[];
      db.close();
      return rows;
    },
    async stop() {},
  };
}
