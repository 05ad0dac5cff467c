import { UserError } from "../../base/errors.js";
import { newId } from "../../base/ids.js";
import { identify, isDeadOnThisMachine, terminateGroup } from "../../base/processes.js";
import { withHeartbeat } from "../../base/timing.js";
import type { Context } from "../../context/context.js";
import { settingsOf } from "../../landing/target-settings.js";
import type { ConflictCard } from "../../model/cards/card.js";
import type { Resolution, Subject } from "../../model/cards/resolution.js";
import { isCardElsewhere } from "../../model/machines.js";
import type { Reader } from "../../store/reader.js";
import type { Transaction } from "../../store/transaction.js";
import { targetOfSubject } from "../tasks/subject.js";

const leaseMs = 15_000;
const heartbeatMs = 1000;

/** The card was closed, its worker stalled and another worker took it, or its worker must give it back for now. */
export class CardLost extends Error {}

export async function conflictCard(reader: Reader, id: string): Promise<ConflictCard> {
  return (await reader.get("cards", id)) as ConflictCard;
}

export async function isBeingWorked(reader: Reader, { id, resolution: { worker } }: ConflictCard): Promise<boolean> {
  return worker !== undefined && !isDeadOnThisMachine(worker.process) && reader.isLeased(id);
}

/** The exclusive right to work on one card. Every write goes through `transact`, which verifies the lease. */
export class Lease {
  readonly id: string;
  /** The caller's context, with a signal that also aborts when the card is lost. */
  readonly ctx: Context;
  /** Set this to keep workers from taking the card for a while after this lease ends. */
  pause: Resolution["pause"];
  private readonly token = newId("");
  private readonly controller = new AbortController();

  private constructor({ repo, settings, caller, output, signal }: Context, id: string) {
    this.id = id;
    this.ctx = { repo, settings, caller, output, signal: AbortSignal.any([signal, this.controller.signal]) };
  }

  /** Gives `ctx` the present settings of the branch that the card's merge is for. `incoming` is the side merged in. */
  async readGate(subject: Subject, incoming?: string): Promise<void> {
    const { repo, settings } = this.ctx;
    // A task's incoming side may be its own pull request, which must not choose the gate.
    const tip = subject.kind === "task" ? undefined : incoming;
    this.ctx.settings = await settingsOf(repo, await targetOfSubject(repo, subject), tip, settings);
  }

  /** Returns a lease for reading a source. The lease is never held, so it cannot write anything. */
  static unheld(ctx: Context, id: string): Lease {
    return new Lease(ctx, id);
  }

  /** Runs `work` as the card's worker. Returns undefined if the card is closed, blocked or taken by another worker. */
  static async attempt<T>(
    ctx: Context,
    id: string,
    work: (lease: Lease) => Promise<T>,
    { allowBlocked = false } = {},
  ): Promise<T | undefined> {
    const lease = new Lease(ctx, id);
    const found = await ctx.repo.transact(async (tx) => {
      const card = await conflictCard(tx, id);
      const isBlocked = card.resolution.block && !allowBlocked;
      if (card.answer !== undefined || isBlocked || (await isBeingWorked(tx, card))) return undefined;
      if (isCardElsewhere(card, tx.actor)) {
        throw new UserError("other-machine", `${id} is about a local branch of another clone.`, [
          "Resolve it in that clone: ambit worker --once",
        ]);
      }
      await tx.append(id, "card.taken", { token: lease.token, process: identify(process.pid) });
      await tx.extendLease(id, leaseMs);
      return card;
    });
    if (!found) return undefined;

    const heartbeat = () =>
      lease.transact(async () => {}).catch((error) => error instanceof CardLost && lease.controller.abort(error));
    let hasCrashed = false;
    try {
      return await withHeartbeat(heartbeatMs, heartbeat, async () => {
        ctx.signal.throwIfAborted();
        if (found.resolution.running) await terminateGroup(found.resolution.running.process, 1000);
        return work(lease);
      });
    } catch (error) {
      if (error instanceof CardLost) return undefined;
      hasCrashed = !(error instanceof UserError) && !ctx.signal.aborted;
      throw error;
    } finally {
      await lease.release(hasCrashed);
    }
  }

  transact<T>(work: (tx: Transaction, card: ConflictCard) => Promise<T>): Promise<T> {
    return this.ctx.repo.transact(async (tx) => {
      const card = await conflictCard(tx, this.id);
      if (card.answer !== undefined || card.resolution.worker?.token !== this.token) throw new CardLost();
      await tx.extendLease(this.id, leaseMs);
      return work(tx, card);
    });
  }

  private release(hasCrashed: boolean): Promise<void> {
    return this.ctx.repo.transact(async (tx) => {
      const { resolution } = await conflictCard(tx, this.id);
      if (resolution.worker?.token !== this.token) return;
      // An attempt that the worker interrupts cleanly is not the agent's failure. After a crash the attempt stays open
      // and the next worker counts it. Otherwise an agent that always causes a crash would be run forever.
      if (resolution.running && !hasCrashed) await tx.append(this.id, "attempt.voided", { why: "it was interrupted" });
      await tx.append(this.id, "card.left", { pause: this.pause });
      await tx.dropLease(this.id);
    });
  }
}
