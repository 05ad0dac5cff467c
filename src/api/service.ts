import type { About } from "../app/tasks/subject.js";
import type { Context } from "../context/context.js";
import type { OpenRepository } from "../context/repo.js";
import { openRepository } from "../context/repo.js";
import { locate } from "../git/repository.js";
import type { Report } from "../model/outcome.js";
import { serveAgent } from "./ambit.js";
import type { CallMode } from "./call.js";
import { withContext } from "./call.js";

type UseCase<Result> = (ctx: Context) => Promise<Result>;

/** A repository that stays open, for a process that serves many calls. */
export class Service {
  readonly repository: OpenRepository;
  readonly signal: AbortSignal;
  private readonly calls = new Set<Promise<unknown>>();

  private constructor(repository: OpenRepository, signal: AbortSignal) {
    this.repository = repository;
    this.signal = signal;
  }

  static async open(cwd: string, signal: AbortSignal): Promise<Service> {
    return new Service(await openRepository(cwd), signal);
  }

  private call<Result>(mode: CallMode, work: UseCase<Result>): Promise<Result> {
    // Callers do not know where the server was started, so their patterns begin at the root.
    const face = { folder: "", serveAgent };
    const call = withContext(this.repository, face, mode, { signal: this.signal }, async (ctx, notes) => {
      const result = await work(ctx);
      return result && notes.size > 0 ? { ...result, notes: [...notes] } : result;
    }).finally(() => this.calls.delete(call));
    this.calls.add(call);
    return call;
  }

  /** A query works while `ambit.toml` is broken. */
  query<Result extends Report | undefined>(work: UseCase<Result>): Promise<Result> {
    return this.call({ lenient: true }, work);
  }

  /** A query that skips recovery. It is for frequent requests that come with another query, which does recover. */
  quickQuery<Result extends Report>(work: UseCase<Result>): Promise<Result> {
    return this.call({ lenient: true, noRecovery: true }, work);
  }

  /** Git's config is read again, because who commits and how they sign may have changed. */
  async command<Result>(work: UseCase<Result>, about?: About, mode?: CallMode): Promise<Result> {
    this.repository.location = await locate(this.repository.location.top);
    return this.call({ ...mode, about, revives: true }, work);
  }

  /** Waits for the calls that the signal has interrupted to save their work. */
  async close(): Promise<void> {
    while (this.calls.size > 0) await Promise.allSettled(this.calls);
    await this.repository.store.close();
  }
}
