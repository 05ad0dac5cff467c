import type { CompiledQuery, DatabaseConnection, Driver, QueryResult } from "kysely";
import { messageOf, UserError } from "../base/errors.js";
import { Outage, withoutNul } from "./backend.js";
import { Client, DatabaseError, types } from "./pg.js";

const connectMs = 10_000;
const answerMs = 30_000;

/** An agent's supervisor writes every ten seconds, and needs no connection in between. */
const idleMs = 2000;

/** Lost connections, a server that is starting, stopping, full or a standby, and its own time-outs. */
const passing = /^(08...|57...|53300|25P03|25006|55P03|40001|40P01)$/;

const mostPrepared = 200;

const getTypeParser: typeof types.getTypeParser = (id: number) =>
  id === types.builtins.INT8 ? Number : types.getTypeParser(id);

function hangUp(client: Client): void {
  client.connection.stream.destroy();
}

function refusalIn(error: unknown): { why: string; hint: string } | undefined {
  const password = "Give the password in PGPASSWORD, or percent-encoded in AMBIT_STORE.";
  // The driver itself gives up on this one, with a plain error.
  if (/client password must be/.test(messageOf(error))) return { why: "it asks for a password", hint: password };
  if (!(error instanceof DatabaseError) || passing.test(error.code ?? "")) return undefined;
  const address =
    "Check AMBIT_STORE. The database must exist, and its user must be able to create the schema `ambit`, or own it.";
  return { why: error.message, hint: error.code === "28P01" ? password : address };
}

/** One connection's life. It never reconnects, so a transaction cannot go on outside itself. */
export class Line implements DatabaseConnection {
  readonly client: Client;
  isUp = true;
  inTransaction = false;
  channel?: string;
  private readonly name: string;
  private readonly prepared = new Map<string, string>();

  constructor(url: string, name: string) {
    this.name = name;
    this.client = new Client({
      connectionString: url,
      fallback_application_name: "ambit",
      connectionTimeoutMillis: connectMs,
      query_timeout: answerMs,
      pipeline: true,
      types: { getTypeParser },
    });
    // A query hears of the same error.
    this.client.on("error", () => {
      this.isUp = false;
    });
  }

  /** Turns what the driver throws into an outage, or into a refusal that waiting would not mend. */
  async ask<T>(question: (client: Client) => Promise<T>): Promise<T> {
    try {
      return await question(this.client);
    } catch (error) {
      const refusal = refusalIn(error);
      if (refusal)
        throw new UserError("bad-store", `Ambit cannot use its store, ${this.name}: ${refusal.why}.`, [refusal.hint]);
      this.isUp = false;
      hangUp(this.client);
      const cause = error instanceof AggregateError ? error.errors[0] : error;
      throw new Outage(this.name, messageOf(cause).replace(/\.$/, ""));
    }
  }

  async executeQuery<Row>({ sql: text, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
    if (parameters.length > 0 && !this.prepared.has(text) && this.prepared.size < mostPrepared)
      this.prepared.set(text, `q${this.prepared.size}`);
    const values = withoutNul(parameters);
    const { rows } = await this.ask((client) => client.query({ text, values, name: this.prepared.get(text) }));
    return { rows };
  }

  async end(statements: string): Promise<void> {
    this.inTransaction = false;
    await this.ask((client) => client.query(statements));
  }

  streamQuery(): never {
    throw new Error("The store does not stream.");
  }
}

/** A process's one connection to PostgreSQL, for queries and notices alike. It is made when needed. */
export class Link implements Driver {
  readonly listeners = new Set<() => void>();
  private readonly address: { url: string; name: string; channel: string; settings: string };
  line?: Line;
  private turn: Promise<void> = Promise.resolve();
  private endTurn = () => {};
  private idle?: NodeJS.Timeout;

  constructor(address: Link["address"]) {
    this.address = address;
  }

  async init(): Promise<void> {}

  private async connect(): Promise<Line> {
    const { url, name, settings } = this.address;
    const line = new Line(url, name);
    const wake = () => {
      for (const listener of this.listeners) listener();
    };
    try {
      await line.ask((client) => client.connect().then(() => client.query(settings)));
    } catch (error) {
      hangUp(line.client);
      throw error;
    }
    line.client.on("notification", wake).on("error", wake);
    return line;
  }

  async acquireConnection(): Promise<Line> {
    const before = this.turn;
    let endTurn = () => {};
    this.turn = new Promise((resolve) => {
      endTurn = resolve;
    });
    await before;
    this.endTurn = endTurn;
    clearTimeout(this.idle);
    try {
      if (!this.line?.isUp) this.line = await this.connect();
      const { line } = this;
      if (this.listeners.size > 0 && !line.channel) {
        await line.ask((client) => client.query(`listen ${this.address.channel}`));
        line.channel = this.address.channel;
      }
      return line;
    } catch (error) {
      endTurn();
      throw error;
    }
  }

  async releaseConnection(): Promise<void> {
    this.idle = setTimeout(() => (this.listeners.size > 0 ? this.idle?.refresh() : this.drop()), idleMs).unref();
    this.endTurn();
  }

  private drop(): void {
    const { line } = this;
    this.line = undefined;
    if (!line?.isUp) return;
    line.client.end().catch(() => {});
    // A server that has been cut off never answers the goodbye.
    setTimeout(() => hangUp(line.client), 1000).unref();
  }

  async destroy(): Promise<void> {
    await this.turn;
    clearTimeout(this.idle);
    this.drop();
  }

  beginTransaction(): never {
    throw new Error("Transactions begin in `locked`.");
  }
  commitTransaction = this.beginTransaction;
  rollbackTransaction = this.beginTransaction;
}
