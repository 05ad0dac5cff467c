/** A value that comes later. Only the first one counts. */
function later<T>(): { value: Promise<T>; set(value: T): void } {
  let set: (value: T) => void = () => {};
  const value = new Promise<T>((resolve) => {
    set = resolve;
  });
  return { value, set };
}

function newEntry() {
  // Each is undefined if the job ended without it.
  return {
    firstTask: later<string | undefined>(),
    /** Of a parent, once a child can stack on it. */
    proposedTask: later<string | undefined>(),
    /** Of a child, once it waits only for its parent. */
    clearedWorkspace: later<string | undefined>(),
    landedTask: later<string | undefined>(),
  };
}

/** What the soak's people tell each other about their jobs, so that one job can come after another. */
export class Progress {
  private readonly entries = new Map<string, ReturnType<typeof newEntry>>();

  of(job: string): ReturnType<typeof newEntry> {
    const entry = this.entries.get(job) ?? newEntry();
    this.entries.set(job, entry);
    return entry;
  }
}
