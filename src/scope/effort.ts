// Limits how long a search for overlaps may take while a lock is held. Searches are synchronous, so the one that is
// running can keep its state in this module.

/** About 50 ms. A step is one pair of regions, one exclusion, or one state of an exact search. */
const STEPS_UNDER_LOCK = 10_000;

/** Thrown by a search that is too long. Release the lock, call `finish`, and start again. */
export class LongSearch extends Error {
  finish: () => void = () => {};
}

let active: Searches | undefined;

/** The searches of one transaction, over all of its tries. */
export class Searches {
  private steps = STEPS_UNDER_LOCK;
  /** Only work whose result is kept may be cut off. Anything else would be cut off again on each try. */
  private depth = 0;
  private results?: Map<string, unknown>;
  private readonly idsByText = new Map<string, number>();
  private readonly idsByValue = new WeakMap<object, number>();

  /** Runs `work`, which must have no side effects, under the lock. */
  run<T>(work: () => T): T {
    const outer = active;
    active = this;
    try {
      return work();
    } catch (error) {
      if (error instanceof LongSearch) error.finish = () => this.finish(work);
      throw error;
    } finally {
      active = outer;
    }
  }

  private finish(work: () => unknown): void {
    this.results ??= new Map();
    this.steps = Infinity;
    this.run(work);
    this.steps = STEPS_UNDER_LOCK;
  }

  spend(steps: number): void {
    if (this.depth === 0) return;
    this.steps -= steps;
    if (this.steps < 0) throw new LongSearch();
  }

  remembered<T>(inputs: (object | string)[], compute: () => T): T {
    const key = this.results && inputs.map((input) => (typeof input === "string" ? input : this.idOf(input))).join();
    if (key !== undefined && this.results?.has(key)) return this.results.get(key) as T;
    this.depth++;
    try {
      const result = compute();
      if (key !== undefined) this.results?.set(key, result);
      return result;
    } finally {
      this.depth--;
    }
  }

  /** Equal values get the same id. A large scope is compared with many others, and is serialized only once. */
  private idOf(value: object): number {
    let id = this.idsByValue.get(value);
    if (id !== undefined) return id;
    const text = JSON.stringify(value);
    id = this.idsByText.get(text) ?? this.idsByText.size;
    this.idsByText.set(text, id);
    this.idsByValue.set(value, id);
    return id;
  }
}

export function spend(steps: number): void {
  active?.spend(steps);
}

/** Marks a search whose result depends only on `inputs`, so that it can be made ahead, without the lock. */
export function remembered<T>(inputs: (object | string)[], compute: () => T): T {
  return active ? active.remembered(inputs, compute) : compute();
}
