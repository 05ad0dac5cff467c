import { isDeepStrictEqual } from "node:util";
import { sql } from "kysely";
import { UserError } from "../base/errors.js";
import type { Actor } from "../model/outcome.js";
import { hasEnded } from "../model/task.js";
import type { Session } from "./backend.js";
import { movedMessage } from "./embedded.js";
import { compareViews } from "./replay.js";
import type { Store } from "./store.js";
import { Transaction } from "./transaction.js";
import { inserts } from "./views.js";

const pageSize = 2000;

/**
 * Makes a SQLite store refuse every new event, from any version of Ambit, unless `check` throws. Returns whether the
 * store was already sealed.
 */
export function seal(store: Store, actor: Actor, check: (tx: Transaction) => Promise<void>): Promise<boolean> {
  return store.locked(async (session) => {
    await check(new Transaction(session, store.backend.repo, actor));
    const before = await sql`select 1 from sqlite_master where name = 'moved'`.execute(session.db);
    const refuse = sql`begin select raise(abort, ${sql.lit(movedMessage)}); end`;
    await sql`create trigger if not exists moved before insert on events ${refuse}`.execute(session.db);
    await session.commit([], false);
    return before.rows.length > 0;
  });
}

export async function unseal(store: Store): Promise<void> {
  await sql`drop trigger if exists moved`.execute(store.backend.db);
}

/** Whether `to` already has all of `from`. Throws if `to` has a different history. */
async function isCopied(from: Store, to: Transaction, name: string): Promise<boolean> {
  if ((await to.lastSeq()) === 0) return false;
  const afterSeq = (await from.lastSeq()) - 1;
  if (isDeepStrictEqual(await to.events({ afterSeq, first: 1 }), await from.events({ afterSeq }))) return true;
  throw new UserError(
    "has-history",
    `${name} already has a history of this repository, and two histories cannot be combined.`,
    ["Land or release this clone's open tasks without AMBIT_STORE. Then set it: the old history stays in its file."],
  );
}

async function copyInto(session: Session, from: Store, repo: string, actor: Actor): Promise<void> {
  const { db, write, now } = session;
  const { db: source, repo: local } = from.backend;
  const lastSeq = await from.lastSeq();
  const events = source.selectFrom("events").selectAll().where("repo", "=", local);
  for (let seq = 0; seq < lastSeq; seq += pageSize) {
    const page = await events
      .where("seq", ">", seq)
      .where("seq", "<=", seq + pageSize)
      .execute();
    await write(
      inserts(
        db,
        "events",
        page.map((row) => ({ ...row, repo })),
      ),
    );
  }
  // Each lease keeps its remaining time, measured by the new store's clock.
  const shift = now - (await from.clock());
  const leases = await source.selectFrom("leases").selectAll().where("repo", "=", local).execute();
  await write([
    db.deleteFrom("leases").where("repo", "=", repo),
    ...inserts(
      db,
      "leases",
      leases.map((row) => ({ ...row, repo, expires_at: row.expires_at + shift })),
    ),
  ]);

  const tx = new Transaction({ ...session, lastSeq }, repo, actor);
  await compareViews(tx, session, repo, true);
  for (const task of await tx.all("tasks"))
    if (!hasEnded(task) || task.workspace) await tx.append(task.id, "task.adopted", {});
  await tx.commit();
}

/** Copies a sealed store's journal and leases in one transaction, and builds the views from them. Safe to repeat. */
export function copyHistory(from: Store, to: Store, actor: Actor): Promise<void> {
  const { repo, name } = to.backend;
  return to.locked(async (session) => {
    if (!(await isCopied(from, new Transaction(session, repo, actor), name)))
      await copyInto(session, from, repo, actor);
  });
}
