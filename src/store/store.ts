import { isDeepStrictEqual } from "node:util";
import { pause } from "../base/timing.js";
import type { Actor } from "../model/outcome.js";
import { LongSearch, Searches } from "../scope/effort.js";
import { type Backend, Outage, type Session } from "./backend.js";
import { Embedded } from "./embedded.js";
import { Reader } from "./reader.js";
import { compareViews } from "./replay.js";
import type { Tables } from "./schema.js";
import { settleStacks } from "./stacks.js";
import type { Query } from "./statement.js";
import { Transaction } from "./transaction.js";

/** Long enough for a server that is restarting, or has no free connection. */
const minRetryMs = 3000;

/** Polling finds a change whose notification was missed. A long wait polls slowly until that has happened. */
const pollMs = 2000;
const slowPollMs = 15_000;

function sleepUntil(time: number, woken: Promise<"woken">, isOver?: () => boolean): Promise<"woken" | "time" | "over"> {
  let timers: (NodeJS.Timeout | undefined)[] = [];
  const slept = new Promise<"time" | "over">((resolve, reject) => {
    const ask = async () => isOver?.() && resolve("over");
    timers = [
      setTimeout(resolve, Math.max(0, time - performance.now()), "time"),
      isOver && setInterval(() => ask().catch(reject), pollMs),
    ];
  });
  return Promise.race([woken, slept]).finally(() => timers.forEach(clearTimeout));
}

/** Where events come from, in a store that many clones share. */
type Origin = Pick<Actor, "clone" | "machine">;

/** A wait that many processes may be in for hours. It relies on notifications, and seldom reads the store. */
interface LongWait {
  /** Asked every few seconds. It ends the wait early. */
  isOver(): boolean;
}

interface OutageWait {
  signal: AbortSignal;
  onOutage(message: string): void;
}

export class Store extends Reader {
  readonly backend: Backend;
  private readonly origin?: Origin;
  private readonly outageWait?: OutageWait;
  private hasMissedChange = false;

  private constructor(backend: Backend, origin?: Origin, outageWait?: OutageWait) {
    super(backend.db, backend.repo);
    this.backend = backend;
    this.origin = origin;
    this.outageWait = outageWait;
  }

  /** `beforeTransaction` runs under the lock before each transaction, and refuses it by throwing. */
  static async open(file: string, beforeTransaction?: () => void): Promise<Store> {
    return new Store(await Embedded.open(file, beforeTransaction));
  }

  /** One repository's store in a team's database. */
  static async connect(url: string, repo: string, origin?: Origin): Promise<Store> {
    const backend = new (await import("./postgres.js")).Postgres(url, repo);
    const store = new Store(backend, origin);
    try {
      await store.withRetries((failures) => backend.prepare(failures));
      return store;
    } catch (error) {
      await store.close();
      throw error;
    }
  }

  /** The same store, for work that has already started. It waits for an outage to end, until the signal is aborted. */
  waitingOnOutage(outageWait: OutageWait): Store {
    return new Store(this.backend, this.origin, outageWait);
  }

  private async withRetries<T>(work: (failures: number) => Promise<T>): Promise<T> {
    let since: number | undefined;
    for (let failures = 0, hasReported = false; ; failures++) {
      try {
        return await work(failures);
      } catch (error) {
        if (!(error instanceof Outage)) throw this.backend.explain(error);
        since ??= performance.now();
        if (performance.now() - since > minRetryMs) {
          if (!this.outageWait || this.outageWait.signal.aborted) throw error;
          if (!hasReported) this.outageWait.onOutage(error.message);
          hasReported = true;
        }
        await pause(Math.min(1000, 25 * 2 ** failures) * (0.5 + Math.random() / 2));
      }
    }
  }

  protected override rows<Row>(query: Query<Row>): Promise<Row[]> {
    return this.withRetries(() => query.execute());
  }

  override clock(): Promise<number> {
    return this.withRetries(() => this.backend.now());
  }

  /**
   * `work` runs again if the connection is lost, or after a long search for overlaps. So anything that it does outside
   * the store must be safe to repeat.
   */
  async transact<T>(actor: Actor, work: (tx: Transaction) => Promise<T>): Promise<T> {
    const searches = new Searches();
    for (;;) {
      try {
        return await this.transactOnce(actor, work, searches);
      } catch (error) {
        if (!(error instanceof LongSearch)) throw error;
        error.finish();
      }
    }
  }

  private transactOnce<T>(actor: Actor, work: (tx: Transaction) => Promise<T>, searches: Searches): Promise<T> {
    let unconfirmed: { result: T; event: Tables["events"] } | undefined;
    let interruptions = 0;
    return this.withRetries(() =>
      this.backend.locked(async (session) => {
        const tx = new Transaction(session, this.repo, { ...actor, ...this.origin }, searches);
        // The lock is held again, so the unconfirmed commit has ended. The journal shows whether it succeeded.
        if (unconfirmed && isDeepStrictEqual(await tx.storedEvent(unconfirmed.event.seq), unconfirmed.event))
          return unconfirmed.result;
        interruptions++;
        const result = await work(tx);
        await settleStacks(tx);
        unconfirmed = tx.firstEvent && { result, event: tx.firstEvent };
        await tx.commit();
        return result;
      }, interruptions),
    );
  }

  /**
   * Waits until the journal has an event after `afterSeq`, or for `withinMs`, and returns the last sequence number that
   * it read. Throws the signal's reason if the signal is aborted.
   */
  async nextChange(afterSeq: number, signal?: AbortSignal, withinMs = Infinity, longWait?: LongWait) {
    const deadline = performance.now() + withinMs;
    for (let isPoll = false; ; ) {
      signal?.throwIfAborted();
      let wake = () => {};
      const woken = new Promise<"woken">((resolve) => {
        wake = () => resolve("woken");
      });
      const stop = this.backend.listen(wake);
      signal?.addEventListener("abort", wake);
      try {
        const seq = await this.lastSeq();
        if (seq > afterSeq) {
          this.hasMissedChange ||= isPoll;
          return seq;
        }
        const isHearing = longWait && this.backend.isListening && !this.hasMissedChange;
        const pollAt = performance.now() + (isHearing ? slowPollMs : pollMs);
        const end = await sleepUntil(Math.min(deadline, pollAt), woken, longWait?.isOver);
        if (end === "over" || (end === "time" && deadline <= pollAt)) return seq;
        isPoll = end === "time";
      } finally {
        signal?.removeEventListener("abort", wake);
        stop();
      }
    }
  }

  /** For code that uses the tables directly. `work` must commit, and may run more than once. */
  locked<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.withRetries((failures) => this.backend.locked(work, failures + 1));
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
