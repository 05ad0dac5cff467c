import { openRepository, type Project, type Repository } from "../context/project.js";
import { locate } from "../git/repository.js";
import type { Report } from "../model/outcome.js";
import { withProject } from "./ambit.js";

type UseCase<Result> = (project: Project) => Promise<Result>;

type Manner = Parameters<typeof withProject>[2];

/** A repository that stays open, for a process that serves many calls. */
export class Service {
  readonly repository: Repository;
  readonly signal: AbortSignal;
  private readonly calls = new Set<Promise<unknown>>();

  private constructor(repository: Repository, signal: AbortSignal) {
    this.repository = repository;
    this.signal = signal;
  }

  static async open(cwd: string, signal: AbortSignal): Promise<Service> {
    const repository = await openRepository(cwd);
    // Callers do not know where it was started, so their patterns begin at the root.
    return new Service({ ...repository, place: { ...repository.place, cwd: "" } }, signal);
  }

  private call<Result>(repository: Repository, manner: Manner, work: UseCase<Result>): Promise<Result> {
    const call = withProject(repository, {}, manner, { signal: this.signal }, async (project, notes) => {
      const result = await work(project);
      return result && notes.size > 0 ? { ...result, notes: [...notes] } : result;
    }).finally(() => this.calls.delete(call));
    this.calls.add(call);
    return call;
  }

  /** It works while `ambit.toml` is broken. */
  look<Result extends Report | undefined>(work: UseCase<Result>): Promise<Result> {
    return this.call(this.repository, { lenient: true }, work);
  }

  /** A look that skips recovery, for what is asked for often, and beside a look that recovers. */
  glance<Result extends Report>(work: UseCase<Result>): Promise<Result> {
    return this.call(this.repository, { lenient: true, noRecovery: true }, work);
  }

  /** Git's config is read anew, since who commits and how they sign may have changed. */
  async act<Result>(work: UseCase<Result>): Promise<Result> {
    return this.call({ ...this.repository, location: await locate(this.repository.location.top) }, {}, work);
  }

  /** Waits for the calls that the signal has interrupted to save their work. */
  async close(): Promise<void> {
    while (this.calls.size > 0) await Promise.allSettled(this.calls);
    await this.repository.store.close();
  }
}
