import { isDeepStrictEqual } from "node:util";
import { updateFor, type Views } from "../model/reduce.js";
import type { Task } from "../model/task.js";
import { upgradeRecord } from "../model/upgrade.js";
import type { Session } from "./backend.js";
import type { Reader } from "./reader.js";
import type { Tables } from "./schema.js";
import { applyUpdate, claimRows, inserts, rowOf, type ViewTable } from "./views.js";

type Row = Tables[ViewTable];

/** What each view's table should hold, from the journal alone. */
async function replay(reader: Reader, repo: string): Promise<Map<ViewTable, Row[]>> {
  const records = new Map<keyof Views, Map<string, Views[keyof Views]>>();
  for (const view of ["tasks", "cards", "queues", "evidence", "totals"] as const) records.set(view, new Map());
  for (let afterSeq = 0; ; ) {
    const page = await reader.events({ afterSeq, first: 5000 });
    if (page.length === 0) break;
    for (const event of page) {
      afterSeq = event.seq;
      const update = updateFor(event);
      const view = update && records.get(update.view);
      if (update) view?.set(update.id, applyUpdate(update, view.get(update.id)));
    }
  }
  const tables = new Map<ViewTable, Row[]>();
  for (const [view, byId] of records)
    tables.set(
      view,
      [...byId].map(([id, record]) => rowOf(repo, view, id, record)),
    );
  const tasks = [...(records.get("tasks")?.values() ?? [])] as Task[];
  return tables.set(
    "claims",
    tasks.flatMap((task) => claimRows(repo, task)),
  );
}

function byKey(table: ViewTable, rows: Row[]): Map<string, unknown> {
  const parse = (doc: string) => {
    try {
      return upgradeRecord(table as keyof Views, JSON.parse(doc));
    } catch {
      return doc; // A damaged row is a difference like any other.
    }
  };
  return new Map<string, unknown>(
    rows.map((row) =>
      "doc" in row ? [row.id, { ...row, doc: parse(row.doc) }] : [`${row.task} ${row.prefix}`, { ...row }],
    ),
  );
}

/** Lists the records where the views differ from a replay of the journal. With `rebuild`, also fixes them. */
export async function compareViews(
  reader: Reader,
  { db, write }: Session,
  repo: string,
  rebuild: boolean,
): Promise<string[]> {
  const differences: string[] = [];
  for (const [table, rows] of await replay(reader, repo)) {
    const expected = byKey(table, rows);
    const actual = byKey(table, (await db.selectFrom(table).selectAll().where("repo", "=", repo).execute()) as Row[]);
    const keys = [...new Set([...expected.keys(), ...actual.keys()])];
    const differing = keys.filter((key) => !isDeepStrictEqual(expected.get(key), actual.get(key)));
    for (const key of differing) differences.push(`${table}: ${key}`);
    if (!rebuild || differing.length === 0) continue;
    await write([db.deleteFrom(table).where("repo", "=", repo), ...inserts(db, table, rows)]);
  }
  return differences;
}
