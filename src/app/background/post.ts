import { statOf } from "../../base/files.js";
import { identify, isThisProcess } from "../../base/processes.js";
import type { Repo } from "../../context/repo.js";
import type { Transaction } from "../../store/transaction.js";
import { liveSupervisor, supervisorSubject } from "../tasks/supervisor.js";
import { type HandOff, type Listener, listen, send } from "./channel.js";
import { letGo } from "./hand-off.js";

const leaseMs = 30_000;

/** The place of a clone's one supervisor: its record in the journal, its lease and its socket. */
export class Post {
  private readonly repo: Repo;
  private readonly receive: (handOff: HandOff) => void;
  private listener?: Listener;
  /** No person's command has given its environment yet. */
  private isOfAgent = true;
  private recorded = { isOfAgent: true, at: 0 };

  private constructor(repo: Repo, receive: (handOff: HandOff) => void) {
    this.repo = repo;
    this.receive = (handOff) => {
      if (handOff.actor.kind === "person") this.isOfAgent = false;
      receive(handOff);
    };
  }

  /** Becomes the supervisor, or else gives `first` to the one that runs. */
  static async take(repo: Repo, first: HandOff, receive: (handOff: HandOff) => void): Promise<Post | undefined> {
    const post = new Post(repo, receive);
    post.receive(first);
    post.listener = await listen(repo.stateDir, post.receive);
    const other = await repo.transact(async (tx) => (await liveSupervisor(repo, tx)) ?? post.record(tx));
    const isForwarded = other !== undefined && (await send(repo.stateDir, other.socket, first));
    // One that does not answer may be suspended. Two supervisors never take the same task, so this one replaces it.
    if (other && !isForwarded) await repo.transact((tx) => post.record(tx));
    await letGo(repo, Object.keys(first.tasks));
    if (isForwarded) post.close();
    return isForwarded ? undefined : post;
  }

  private async record(tx: Transaction): Promise<undefined> {
    const subject = supervisorSubject(this.repo);
    const { isOfAgent, listener } = this;
    const socket = listener?.socket as string;
    await tx.append(subject, "supervisor.started", { process: identify(process.pid), socket, isOfAgent });
    await tx.extendLease(subject, leaseMs);
    this.recorded = { isOfAgent, at: Date.now() };
  }

  private async isOwn(tx: Transaction): Promise<boolean> {
    return isThisProcess((await liveSupervisor(this.repo, tx))?.process);
  }

  /** Renews the lease, and replaces a socket that a cleaner of temporary files has removed. */
  async keep(): Promise<void> {
    const isSocketGone = !statOf(this.listener?.socket as string);
    const hasChanged = isSocketGone || this.isOfAgent !== this.recorded.isOfAgent;
    if (!hasChanged && Date.now() - this.recorded.at < leaseMs / 3) return;
    if (isSocketGone) {
      this.close();
      this.listener = await listen(this.repo.stateDir, this.receive);
    }
    this.recorded.at = Date.now();
    await this.repo.transact(async (tx) => {
      if (!(await this.isOwn(tx))) return;
      await (hasChanged ? this.record(tx) : tx.extendLease(supervisorSubject(this.repo), leaseMs));
    });
  }

  /** Gives up the post, unless the journal has changed after `seq`, since that may have brought work. */
  leave(seq: number): Promise<boolean> {
    const subject = supervisorSubject(this.repo);
    return this.repo.transact(async (tx) => {
      if (!(await this.isOwn(tx))) return true;
      if ((await tx.lastSeq()) > seq) return false;
      await tx.append(subject, "supervisor.ended", {});
      await tx.dropLease(subject);
      return true;
    });
  }

  close(): void {
    this.listener?.close();
  }
}
