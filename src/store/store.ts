import { isDeepStrictEqual } from "node:util";
import { pause } from "../base/timing.js";
import type { Actor } from "../model/outcome.js";
import { type Backend, Outage, type Session } from "./backend.js";
import { Embedded } from "./embedded.js";
import { Reader } from "./reader.js";
import { compareViews } from "./replay.js";
import type { Tables } from "./schema.js";
import type { Query } from "./statement.js";
import { Transaction } from "./transaction.js";

/** Long enough for a server that is restarting, or has no connection to spare. */
const briefMs = 3000;

/** What finds a change whose notice was missed. */
const pollMs = 2000;

/** Where events come from, in a store that many clones share. */
type Origin = Pick<Actor, "clone" | "machine">;

interface Patience {
  signal: AbortSignal;
  onOutage(message: string): void;
}

export class Store extends Reader {
  readonly backend: Backend;
  private readonly origin?: Origin;
  private readonly patience?: Patience;

  private constructor(backend: Backend, origin?: Origin, patience?: Patience) {
    super(backend.db, backend.repo);
    this.backend = backend;
    this.origin = origin;
    this.patience = patience;
  }

  /** `admit` runs under the lock before each transaction, and refuses it by throwing. */
  static async open(file: string, admit?: () => void): Promise<Store> {
    return new Store(await Embedded.open(file, admit));
  }

  /** One repository's store in a team's database. */
  static async connect(url: string, repo: string, origin?: Origin): Promise<Store> {
    const backend = new (await import("./postgres.js")).Postgres(url, repo);
    const store = new Store(backend, origin);
    try {
      await store.persist((failures) => backend.prepare(failures));
      return store;
    } catch (error) {
      await store.close();
      throw error;
    }
  }

  /** The same store, for work that has begun: it outwaits an outage, until the signal is aborted. */
  patient(patience: Patience): Store {
    return new Store(this.backend, this.origin, patience);
  }

  private async persist<T>(work: (failures: number) => Promise<T>): Promise<T> {
    let since: number | undefined;
    for (let failures = 0, hasSaid = false; ; failures++) {
      try {
        return await work(failures);
      } catch (error) {
        if (!(error instanceof Outage)) throw this.backend.explain(error);
        since ??= performance.now();
        if (performance.now() - since > briefMs) {
          if (!this.patience || this.patience.signal.aborted) throw error;
          if (!hasSaid) this.patience.onOutage(error.message);
          hasSaid = true;
        }
        await pause(Math.min(1000, 25 * 2 ** failures) * (0.5 + Math.random() / 2));
      }
    }
  }

  protected override rows<Row>(query: Query<Row>): Promise<Row[]> {
    return this.persist(() => query.execute());
  }

  override clock(): Promise<number> {
    return this.persist(() => this.backend.now());
  }

  /** `work` runs again if its connection is lost, so it must do nothing outside the store that cannot be done twice. */
  transact<T>(actor: Actor, work: (tx: Transaction) => Promise<T>): Promise<T> {
    let unanswered: { result: T; event: Tables["events"] } | undefined;
    let cutShort = 0;
    return this.persist(() =>
      this.backend.locked(async (session) => {
        const tx = new Transaction(session, this.repo, { ...actor, ...this.origin });
        // With the lock had again, that commit is over, and only the journal knows how it ended.
        if (unanswered && isDeepStrictEqual(await tx.storedEvent(unanswered.event.seq), unanswered.event))
          return unanswered.result;
        cutShort++;
        const result = await work(tx);
        unanswered = tx.firstEvent && { result, event: tx.firstEvent };
        await tx.commit();
        return result;
      }, cutShort),
    );
  }

  /**
   * Waits until the journal has an event after `afterSeq`, or for `withinMs`, and gives its last number.
   * It throws the signal's reason if that is aborted.
   */
  async nextChange(afterSeq: number, signal?: AbortSignal, withinMs = Infinity): Promise<number> {
    const deadline = performance.now() + withinMs;
    for (;;) {
      signal?.throwIfAborted();
      let wake = () => {};
      const woken = new Promise<void>((resolve) => {
        wake = () => resolve();
      });
      const stop = this.backend.listen(wake);
      signal?.addEventListener("abort", wake);
      let timer: NodeJS.Timeout | undefined;
      try {
        const seq = await this.lastSeq();
        if (seq > afterSeq) return seq;
        const left = deadline - performance.now();
        const ranOut = new Promise<boolean>((resolve) => {
          timer = setTimeout(resolve, Math.max(0, Math.min(left, pollMs)), left <= pollMs);
        });
        if (await Promise.race([woken, ranOut])) return seq;
      } finally {
        clearTimeout(timer);
        signal?.removeEventListener("abort", wake);
        stop();
      }
    }
  }

  /** For what works on the tables themselves. It must commit, and may run again. */
  locked<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.persist((failures) => this.backend.locked(work, failures + 1));
  }

  compareViews({ rebuild }: { rebuild: boolean }): Promise<string[]> {
    return this.locked(async (session) => {
      const reader = new Transaction(session, this.repo, { kind: "person", name: "" });
      const differences = await compareViews(reader, session, this.repo, rebuild);
      await session.commit([], false);
      return differences;
    });
  }

  close(): Promise<void> {
    return this.backend.close();
  }
}
