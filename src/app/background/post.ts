import { isDeepStrictEqual } from "node:util";
import { statOf } from "../../base/files.js";
import { identify, isThisProcess, type ProcessId } from "../../base/processes.js";
import type { Repo } from "../../context/repo.js";
import type { Task } from "../../model/task.js";
import type { Transaction } from "../../store/transaction.js";
import {
  isTheSupervisor,
  liveSupervisor,
  type Supervisor,
  supervisorSubject,
} from "../tasks/supervision/supervisor.js";
import { type HandOff, type Listener, listen, send } from "./channel.js";
import { letGo } from "./hand-off.js";
import { forgetStarting } from "./starting.js";

const leaseMs = 30_000;
const maxEarlier = 20;

/** The place of a clone's one supervisor: its record in the journal, its lease and its socket. */
export class Post {
  private readonly repo: Repo;
  private readonly receive: (handOff: HandOff) => void;
  private listener?: Listener;
  /** No person's command has given its environment yet. */
  private isOfAgent = true;
  private recorded = { isOfAgent: true, at: 0 };
  private earlier: ProcessId[] = [];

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
    forgetStarting(repo);
    const isForwarded = await post.recordOrForward(first);
    await letGo(repo, Object.keys(first.tasks));
    if (isForwarded) post.close();
    return isForwarded ? undefined : post;
  }

  /**
   * Returns whether another supervisor took `first`. One that does not answer may be suspended. It is replaced, and then
   * only finishes the tasks that it has. Of several processes that got no answer, only the first replaces it.
   */
  private async recordOrForward(first: HandOff, silent?: Supervisor): Promise<boolean> {
    const { repo } = this;
    const other = await repo.transact(async (tx) => {
      const live = await liveSupervisor(repo, tx);
      return live && live.socket !== silent?.socket ? live : this.record(tx);
    });
    if (!other) return false;
    return (await send(repo.stateDir, other.socket, first)) || this.recordOrForward(first, other);
  }

  private async record(tx: Transaction): Promise<undefined> {
    const subject = supervisorSubject(this.repo);
    const { isOfAgent, listener } = this;
    const socket = listener?.socket as string;
    const events = await tx.events({ subject, type: "supervisor.started", last: maxEarlier });
    this.earlier = events.flatMap(({ type, data }) =>
      type === "supervisor.started" && !isThisProcess(data.process) ? data.process : [],
    );
    await tx.append(subject, "supervisor.started", { process: identify(process.pid), socket, isOfAgent });
    await tx.extendLease(subject, leaseMs);
    this.recorded = { isOfAgent, at: Date.now() };
  }

  /** How many of these tasks an earlier supervisor still has. It may be running an agent for each. */
  countLeftBehind(tasks: Task[]): number {
    return tasks.filter(({ supervisor }) => this.earlier.some((it) => isDeepStrictEqual(it, supervisor))).length;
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
      if (!(await isTheSupervisor(this.repo, tx))) return;
      await (hasChanged ? this.record(tx) : tx.extendLease(supervisorSubject(this.repo), leaseMs));
    });
  }

  /** Gives up the post, unless the journal has changed after `seq`, since that may have brought work. */
  leave(seq: number): Promise<boolean> {
    const subject = supervisorSubject(this.repo);
    return this.repo.transact(async (tx) => {
      if (!(await isTheSupervisor(this.repo, tx))) return true;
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
