import type { Compilable } from "kysely";
import type { Update, Views } from "../model/reduce.js";
import { hasEnded, type Task } from "../model/task.js";
import { prefixes } from "../scope/match.js";
import type { Db, Tables } from "./schema.js";
import { statement } from "./statement.js";

export type ViewTable = keyof Views | "claims";

/** Converts a record to its table row. */
export function rowOf(repo: string, view: keyof Views, id: string, record: Views[keyof Views]): Tables[keyof Views] {
  const row = { repo, id, doc: JSON.stringify(record) };
  if (view === "tasks") {
    const task = record as Task;
    const goesOnUnasked = task.background ?? task.isLeftToStack;
    const tended = Number(Boolean(task.supervisor ?? task.turn ?? (goesOnUnasked && !hasEnded(task))));
    return {
      ...row,
      target: task.target,
      phase: task.phase,
      open: Number(!hasEnded(task)),
      tended,
      updated_at: task.updatedAt,
    };
  }
  if (view === "cards") {
    const card = record as Views["cards"];
    return { ...row, task: card.task, open: Number(card.answer === undefined) };
  }
  return row;
}

/**
 * PostgreSQL cannot index a very long key, so use a parent folder. Every query for the prefix finds its parents too.
 */
function indexable(prefix: string): string {
  return Buffer.byteLength(prefix) > 2000 ? indexable(prefix.slice(0, Math.max(0, prefix.lastIndexOf("/")))) : prefix;
}

export function claimRows(repo: string, task: Task): Tables["claims"][] {
  if (task.claim !== "live" && task.claim !== "waiting") return [];
  const found = new Set(task.scope.flatMap((entry) => prefixes(entry)).map(indexable));
  return [...found].map((prefix) => ({ repo, target: task.target, prefix, task: task.id }));
}

export function applyUpdate(update: Update, before: Views[keyof Views] | undefined): Views[keyof Views] {
  return (update.apply as (record: typeof before) => Views[keyof Views])(before);
}

/** The number of values in one statement is limited. */
const maxRowsPerInsert = 500;

export function inserts<Table extends keyof Tables>(db: Db, table: Table, rows: Tables[Table][]): Compilable[] {
  const name: keyof Tables = table;
  return Array.from({ length: Math.ceil(rows.length / maxRowsPerInsert) }, (_, index) => {
    const some = rows.slice(index * maxRowsPerInsert, (index + 1) * maxRowsPerInsert);
    const shape = `insert ${table} ${some.length} ${Object.keys(some[0] ?? {})}`;
    return statement(db, shape, some.flatMap(Object.values), () => db.insertInto(name).values(some));
  });
}

export interface ViewChange {
  view: keyof Views;
  id: string;
  /** The record as it is currently stored in its table. */
  before?: Views[keyof Views];
  after: Views[keyof Views];
}

export function viewWrites(db: Db, repo: string, { view, id, before, after }: ViewChange): Compilable[] {
  const row = rowOf(repo, view, id, after);
  const { repo: _, id: __, ...values } = row;
  const update = () => db.updateTable(view).set(values).where("repo", "=", repo).where("id", "=", id);
  const writes = before
    ? [statement(db, `update ${view}`, [...Object.values(values), repo, id], update)]
    : inserts(db, view, [row]);
  if (view !== "tasks") return writes;

  const [old, task] = [before as Task | undefined, after as Task];
  if (old?.claim === task.claim && old.scope === task.scope && old.target === task.target) return writes;
  return [
    ...writes,
    ...(old ? [db.deleteFrom("claims").where("repo", "=", repo).where("task", "=", id)] : []),
    ...inserts(db, "claims", claimRows(repo, task)),
  ];
}
