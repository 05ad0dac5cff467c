import type { Update, Views } from "../model/reduce.js";
import { hasEnded, type Task } from "../model/task.js";
import { prefixes } from "../scope/match.js";
import type { Db, Tables } from "./schema.js";

export type ViewTable = keyof Views | "claims";

/** A record as its table holds it. */
export function rowOf(repo: string, view: keyof Views, id: string, record: Views[keyof Views]): Tables[keyof Views] {
  const row = { repo, id, doc: JSON.stringify(record) };
  if (view === "tasks") {
    const task = record as Task;
    const tended = Number(Boolean(task.supervisor ?? task.turn));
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

export function claimRows(repo: string, task: Task): Tables["claims"][] {
  if (task.claim !== "live" && task.claim !== "waiting") return [];
  const found = new Set(task.scope.flatMap((entry) => prefixes(entry)));
  return [...found].map((prefix) => ({ repo, target: task.target, prefix, task: task.id }));
}

export function applyUpdate(update: Update, before: Views[keyof Views] | undefined): Views[keyof Views] {
  return (update.apply as (record: typeof before) => Views[keyof Views])(before);
}

export async function writeView(
  db: Db,
  repo: string,
  update: Update,
  before: Views[keyof Views] | undefined,
): Promise<void> {
  const after = applyUpdate(update, before);
  const row = rowOf(repo, update.view, update.id, after);
  await db
    .insertInto(update.view)
    .values(row)
    .onConflict((conflict) => conflict.columns(["repo", "id"]).doUpdateSet(row))
    .execute();
  if (update.view !== "tasks") return;

  const [old, task] = [before as Task | undefined, after as Task];
  if (old?.claim === task.claim && old.scope === task.scope) return;
  await db.deleteFrom("claims").where("repo", "=", repo).where("task", "=", task.id).execute();
  for (const claim of claimRows(repo, task)) await db.insertInto("claims").values(claim).execute();
}
