import { type Kysely, sql } from "kysely";
import { UserError } from "../base/errors.js";

interface ViewRow {
  repo: string;
  id: string;
  /** The record, as JSON. The other columns exist only for lookups. */
  doc: string;
}

export interface Tables {
  format: { version: number };
  events: {
    repo: string;
    seq: number;
    at: number;
    actor: string;
    subject: string;
    type: string;
    version: number;
    data: string;
  };
  leases: { repo: string; subject: string; expires_at: number };
  tasks: ViewRow & { target: string; phase: string; open: number; tended: number; updated_at: number };
  claims: { repo: string; target: string; prefix: string; task: string };
  cards: ViewRow & { task: string; open: number };
  queues: ViewRow;
  evidence: ViewRow;
  totals: ViewRow;
}

export type Db = Kysely<Tables>;

/** Entry n migrates the store from format n to n + 1. Never change or remove an entry. */
const migrations: string[][] = [
  [
    `create table events (repo text not null, seq bigint not null, at bigint not null, actor text not null,
      subject text not null, type text not null, version integer not null, data text not null, primary key (repo, seq))`,
    "create index events_by_subject on events (repo, subject, seq)",
    "create index events_by_type on events (repo, type, seq)",
    "create table leases (repo text not null, subject text not null, expires_at bigint not null, primary key (repo, subject))",
    "create index leases_by_expiry on leases (repo, expires_at)",
    `create table tasks (repo text not null, id text not null, target text not null, phase text not null,
      open integer not null, tended integer not null, updated_at bigint not null, doc text not null, primary key (repo, id))`,
    "create index tasks_by_open on tasks (repo, open, updated_at)",
    "create index tasks_by_phase on tasks (repo, target, phase)",
    "create index tasks_by_tended on tasks (repo, tended)",
    `create table claims (repo text not null, target text not null, prefix text not null, task text not null,
      primary key (repo, target, prefix, task))`,
    "create index claims_by_task on claims (repo, task)",
    `create table cards (repo text not null, id text not null, task text not null, open integer not null,
      doc text not null, primary key (repo, id))`,
    "create index cards_by_open on cards (repo, open, task)",
    "create table queues (repo text not null, id text not null, doc text not null, primary key (repo, id))",
    "create table totals (repo text not null, id text not null, doc text not null, primary key (repo, id))",
    "create table evidence (repo text not null, id text not null, doc text not null, primary key (repo, id))",
  ],
];

export function requireKnownFormat(version: number): void {
  if (version <= migrations.length) return;
  throw new UserError(
    "newer-store",
    "This repository's history was written by a newer Ambit, and was left untouched.",
    ["Upgrade Ambit, from the same place that you installed it from."],
  );
}

async function formatOf(db: Db): Promise<number> {
  const version = (await db.selectFrom("format").select("version").executeTakeFirst())?.version ?? 0;
  requireKnownFormat(version);
  return version;
}

export async function isCurrent(db: Db): Promise<boolean> {
  return (await formatOf(db)) === migrations.length;
}

/** Runs in the caller's transaction, which must prevent other processes from migrating at the same time. */
export async function migrate(db: Db, adapt = (statement: string) => statement): Promise<void> {
  for (const statement of migrations.slice(await formatOf(db)).flat()) await sql.raw(adapt(statement)).execute(db);
  await db.deleteFrom("format").execute();
  await db.insertInto("format").values({ version: migrations.length }).execute();
}
