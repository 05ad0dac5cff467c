import { setTimeout as sleep } from "node:timers/promises";

/** Waits, and throws the signal's own reason if it is aborted. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
}

/**
 * How long to wait between two reads of a busy journal. Every event wakes every waiter, so a process that has waited a
 * long time reads less often, and leaves the CPU to the work that it is waiting for.
 */
export function pollDelayAfter(waitedMs: number): number {
  return Math.min(1000, Math.max(25, waitedMs / 10));
}

/**
 * Runs `work`, and calls `beat` every `ms` until it ends. Errors from `beat` are ignored, because leases are verified
 * wherever they matter.
 */
export async function withHeartbeat<T>(ms: number, beat: () => Promise<unknown>, work: () => Promise<T>): Promise<T> {
  let pendingBeat: Promise<unknown> | undefined;
  const timer = setInterval(() => {
    pendingBeat ??= beat()
      .catch(() => {})
      .finally(() => {
        pendingBeat = undefined;
      });
  }, ms);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    await pendingBeat;
  }
}

const sections = new Set<Promise<unknown>>();

/** Marks a short section that other processes wait for, so that Ctrl-Z can be delayed until it ends. */
export function critical<T>(work: () => Promise<T>): Promise<T> {
  const section = work().finally(() => sections.delete(section));
  sections.add(section);
  return section;
}

export async function outsideCriticalSections(): Promise<void> {
  while (sections.size > 0) await Promise.allSettled(sections);
}
