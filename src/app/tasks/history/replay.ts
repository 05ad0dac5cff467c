import type { LogEntry } from "./log.js";

/** Whether a target has the work of a task that landed on it. */
export type Presence =
  /** `commits` name the task, oldest first. There are none if it was squashed into a commit that does not. */
  | { kind: "present"; commits: string[] }
  | { kind: "undone"; by: string }
  | { kind: "reverted"; commit: string }
  | { kind: "gone" };

/** What the journal knows: the task that each commit landed for, and the task that each undo took back. */
export interface Recorded {
  taskOf: Map<string, string>;
  undoes: Map<string, string>;
}

/** Reads a log, newest first, for what became of each task in it. A revert that is itself reverted does not count. */
export function replay(log: LogEntry[], { taskOf, undoes }: Recorded): Map<string, Presence> {
  const found = new Map<string, Presence>();
  /** By the id of a task or a commit. */
  const cancelled = new Map<string, Presence>();
  for (const { commit, tasks: named, reverts } of log) {
    const tasks = [...new Set([...named, taskOf.get(commit) ?? []].flat())];
    // In a squashed commit, an undo comes after the task that it takes back.
    const depth = (id: string): number => (undoes.has(id) ? 1 + depth(undoes.get(id) as string) : 0);
    for (const id of tasks.sort((a, b) => depth(b) - depth(a))) {
      const absence = cancelled.get(commit) ?? cancelled.get(id);
      const later = found.get(id);
      if (absence) found.set(id, later ?? absence);
      else found.set(id, { kind: "present", commits: [commit, ...(later?.kind === "present" ? later.commits : [])] });
      const undone = undoes.get(id);
      if (undone && !absence) cancelled.set(undone, { kind: "undone", by: id });
    }
    if (!cancelled.has(commit)) for (const reverted of reverts) cancelled.set(reverted, { kind: "reverted", commit });
  }
  return found;
}
