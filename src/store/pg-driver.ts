import type { CompiledQuery, DatabaseConnection, Driver, QueryResult } from "kysely";
import { messageOf, UserError } from "../base/errors.js";
import { Outage, withoutNul } from "./backend.js";
import { Client, DatabaseError, types } from "./pg.js";
import { type Tls, tlsFailureOf, tlsOf } from "./pg-tls.js";

const connectTimeoutMs = 10_000;
const queryTimeoutMs = 30_000;

/** An agent's supervisor writes every ten seconds, and needs no connection in between. */
const idleMs = 2000;

/** Temporary errors: a lost connection, a server timeout, or a server that is starting, stopping, full or a standby. */
const temporaryErrors = /^(08...|57...|53300|25P03|25006|55P03|40001|40P01)$/;

const maxPrepared = 200;

const getTypeParser: typeof types.getTypeParser = (id: number) =>
  id === types.builtins.INT8 ? Number : types.getTypeParser(id);

function disconnect(client: Client): void {
  client.connection.stream.destroy();
}

function permanentErrorOf(error: unknown): { why: string; hint: string } | undefined {
  const password = "Give the password in PGPASSWORD, or percent-encoded in AMBIT_STORE.";
  // The driver reports a missing password itself, with a plain Error.
  if (/client password must be/.test(messageOf(error))) return { why: "it asks for a password", hint: password };
  if (!(error instanceof DatabaseError)) return tlsFailureOf(error);
  if (temporaryErrors.test(error.code ?? "")) return undefined;
  const address =
    "Check AMBIT_STORE. The database must exist, and its user must be able to create the schema `ambit`, or own it.";
  return { why: error.message, hint: error.code === "28P01" ? password : address };
}

/** Whether the server might take the other kind of connection: with TLS, or without. 28000 is pg_hba.conf's refusal. */
function refusesThisWay(error: unknown): boolean {
  const cause = error instanceof UserError ? error.cause : undefined;
  return cause instanceof DatabaseError ? cause.code === "28000" : tlsFailureOf(cause) !== undefined;
}

/** One connection. It never reconnects, so a transaction's queries cannot continue outside that transaction. */
export class PgConnection implements DatabaseConnection {
  readonly client: Client;
  isUp = true;
  inTransaction = false;
  channel?: string;
  private readonly name: string;
  private readonly prepared = new Map<string, string>();

  constructor(url: string, ssl: Tls["tries"][number], name: string) {
    this.name = name;
    this.client = new Client({
      connectionString: url,
      ssl,
      fallback_application_name: "ambit",
      connectionTimeoutMillis: connectTimeoutMs,
      query_timeout: queryTimeoutMs,
      pipeline: true,
      types: { getTypeParser },
    });
    // A running query gets the same error, and reports it.
    this.client.on("error", () => {
      this.isUp = false;
    });
  }

  /** Turns a driver error into an `Outage`, or into a `UserError` if waiting would not fix it. */
  async request<T>(send: (client: Client) => Promise<T>): Promise<T> {
    try {
      return await send(this.client);
    } catch (error) {
      const permanent = permanentErrorOf(error);
      if (permanent)
        throw new UserError(
          "bad-store",
          `Ambit cannot use its store, ${this.name}: ${permanent.why}.`,
          [permanent.hint],
          { cause: error },
        );
      this.isUp = false;
      disconnect(this.client);
      const cause = error instanceof AggregateError ? error.errors[0] : error;
      throw new Outage(this.name, messageOf(cause).replace(/\.$/, ""));
    }
  }

  async executeQuery<Row>({ sql: text, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
    if (parameters.length > 0 && !this.prepared.has(text) && this.prepared.size < maxPrepared)
      this.prepared.set(text, `q${this.prepared.size}`);
    const values = withoutNul(parameters);
    const { rows } = await this.request((client) => client.query({ text, values, name: this.prepared.get(text) }));
    return { rows };
  }

  async end(statements: string): Promise<void> {
    this.inTransaction = false;
    await this.request((client) => client.query(statements));
  }

  streamQuery(): never {
    throw new Error("The store does not stream.");
  }
}

/** Manages a process's single connection to PostgreSQL, for both queries and notifications. Connects on demand. */
export class PgDriver implements Driver {
  private readonly listeners = new Set<() => void>();
  private readonly address: { url: string; name: string; channel: string; settings: string };
  connection?: PgConnection;
  private turn: Promise<void> = Promise.resolve();
  private endTurn = () => {};
  private isBusy = false;
  private idle?: NodeJS.Timeout;
  private tls?: Tls;

  constructor(address: PgDriver["address"]) {
    this.address = address;
  }

  async init(): Promise<void> {}

  private async connect(): Promise<PgConnection> {
    this.tls ??= tlsOf(this.address.url);
    const { url, tries } = this.tls;
    const [first = false, second] = tries;
    try {
      return await this.connectWith(url, first);
    } catch (error) {
      if (second === undefined || !refusesThisWay(error)) throw error;
      const connection = await this.connectWith(url, second);
      // The connection is closed whenever it is idle, so begin with this way from now on.
      tries.reverse();
      return connection;
    }
  }

  private async connectWith(url: string, ssl: Tls["tries"][number]): Promise<PgConnection> {
    const { name, settings } = this.address;
    const connection = new PgConnection(url, ssl, name);
    const wake = () => {
      for (const listener of this.listeners) listener();
    };
    try {
      await connection.request((client) => client.connect().then(() => client.query(settings)));
    } catch (error) {
      disconnect(connection.client);
      throw error;
    }
    connection.client.on("notification", wake).on("error", wake);
    return connection;
  }

  async acquireConnection(): Promise<PgConnection> {
    const before = this.turn;
    let endTurn = () => {};
    this.turn = new Promise((resolve) => {
      endTurn = resolve;
    });
    await before;
    this.endTurn = endTurn;
    this.isBusy = true;
    clearTimeout(this.idle);
    try {
      if (!this.connection?.isUp) this.connection = await this.connect();
      const { connection } = this;
      if (this.listeners.size > 0 && !connection.channel) {
        await connection.request((client) => client.query(`listen ${this.address.channel}`));
        connection.channel = this.address.channel;
      }
      return connection;
    } catch (error) {
      this.isBusy = false;
      endTurn();
      throw error;
    }
  }

  async releaseConnection(): Promise<void> {
    this.isBusy = false;
    this.dropWhenIdle();
    this.endTurn();
  }

  /** A connection that listens is kept. */
  private dropWhenIdle(): void {
    clearTimeout(this.idle);
    if (this.listeners.size > 0) return;
    this.idle = setTimeout(() => this.listeners.size === 0 && this.drop(), idleMs).unref();
  }

  listen(wake: () => void): () => void {
    this.listeners.add(wake);
    return () => {
      this.listeners.delete(wake);
      if (!this.isBusy) this.dropWhenIdle();
    };
  }

  private drop(): void {
    const { connection } = this;
    this.connection = undefined;
    if (!connection?.isUp) return;
    connection.client.end().catch(() => {});
    // An unreachable server never confirms the disconnect.
    setTimeout(() => disconnect(connection.client), 1000).unref();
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
