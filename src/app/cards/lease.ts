import { UserError } from "../../base/errors.js";
import { newId } from "../../base/ids.js";
import { endGroup, hasDiedHere, identify } from "../../base/processes.js";
import { withHeartbeat } from "../../base/timing.js";
import type { Project } from "../../context/project.js";
import type { ConflictCard } from "../../model/card.js";
import { isCardElsewhere } from "../../model/machines.js";
import type { Resolution } from "../../model/resolution.js";
import type { Reader } from "../../store/reader.js";
import type { Transaction } from "../../store/transaction.js";

const leaseMs = 15_000;
const beatMs = 1000;

/** The card was closed, or its worker stalled and another has it now. */
export class CardLost extends Error {}

export async function conflictCard(reader: Reader, id: string): Promise<ConflictCard> {
  return (await reader.get("cards", id)) as ConflictCard;
}

export async function isBeingWorked(reader: Reader, { id, resolution: { worker } }: ConflictCard): Promise<boolean> {
  return worker !== undefined && !hasDiedHere(worker.process) && reader.isLeased(id);
}

/** The right to work one card. Every write goes through `transact`, which verifies it. */
export class Lease {
  readonly id: string;
  /** The caller's, with a signal that also aborts when the card is lost. */
  readonly project: Project;
  /** Set it to keep workers off the card for a while after this one. */
  pause: Resolution["pause"];
  private readonly token = newId("");
  private readonly controller = new AbortController();

  private constructor(project: Project, id: string) {
    this.id = id;
    this.project = { ...project, signal: AbortSignal.any([project.signal, this.controller.signal]) };
  }

  /** For reading a source. It is never held, so it can write nothing. */
  static unheld(project: Project, id: string): Lease {
    return new Lease(project, id);
  }

  /** Runs `work` as the card's worker. Undefined if it is closed or blocked, or is or has become another's. */
  static async attempt<T>(
    project: Project,
    id: string,
    work: (lease: Lease) => Promise<T>,
    { evenBlocked = false } = {},
  ): Promise<T | undefined> {
    const lease = new Lease(project, id);
    const found = await project.transact(async (tx) => {
      const card = await conflictCard(tx, id);
      const isBlocked = card.resolution.block && !evenBlocked;
      if (card.answer !== undefined || isBlocked || (await isBeingWorked(tx, card))) return undefined;
      if (isCardElsewhere(card, tx.actor)) {
        throw new UserError("other-machine", `${id} is about a local branch of another clone.`, [
          "Work it in that clone: ambit worker --once",
        ]);
      }
      await tx.append(id, "card.taken", { token: lease.token, process: identify(process.pid) });
      await tx.extendLease(id, leaseMs);
      return card;
    });
    if (!found) return undefined;

    const beat = () =>
      lease.transact(async () => {}).catch((error) => error instanceof CardLost && lease.controller.abort(error));
    let hasCrashed = false;
    try {
      return await withHeartbeat(beatMs, beat, async () => {
        project.signal.throwIfAborted();
        if (found.resolution.running) await endGroup(found.resolution.running.process, 1000);
        return work(lease);
      });
    } catch (error) {
      if (error instanceof CardLost) return undefined;
      hasCrashed = !(error instanceof UserError) && !project.signal.aborted;
      throw error;
    } finally {
      await lease.leave(hasCrashed);
    }
  }

  transact<T>(work: (tx: Transaction, card: ConflictCard) => Promise<T>): Promise<T> {
    return this.project.transact(async (tx) => {
      const card = await conflictCard(tx, this.id);
      if (card.answer !== undefined || card.resolution.worker?.token !== this.token) throw new CardLost();
      await tx.extendLease(this.id, leaseMs);
      return work(tx, card);
    });
  }

  private leave(hasCrashed: boolean): Promise<void> {
    return this.project.transact(async (tx) => {
      const { resolution } = await conflictCard(tx, this.id);
      if (resolution.worker?.token !== this.token) return;
      // An attempt that its worker breaks off in good order is not the agent's failure. After a crash it stays open,
      // and the next worker counts it, or an agent that always causes one would be called for ever.
      if (resolution.running && !hasCrashed) await tx.append(this.id, "attempt.voided", { why: "it was interrupted" });
      await tx.append(this.id, "card.left", { pause: this.pause });
      await tx.dropLease(this.id);
    });
  }
}
