import { setTimeout as sleep } from "node:timers/promises";

/** Waits, and throws the signal's own reason if it is aborted. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
}

/**
 * How long to rest between two looks at a busy journal. Every event wakes every waiter, so those that have waited long
 * look less often, and leave the processor to the work that they wait for.
 */
export function restAfter(waitedMs: number): number {
  return Math.min(1000, Math.max(25, waitedMs / 10));
}

/**
 * Runs `work`, and `beat` every `ms` beside it. A beat that fails is only a missed beat: leases are verified
 * wherever they matter.
 */
export async function withHeartbeat<T>(ms: number, beat: () => Promise<unknown>, work: () => Promise<T>): Promise<T> {
  let beating: Promise<unknown> | undefined;
  const timer = setInterval(() => {
    beating ??= beat()
      .catch(() => {})
      .finally(() => {
        beating = undefined;
      });
  }, ms);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    await beating;
  }
}

const sections = new Set<Promise<unknown>>();

/** Marks a short section that other processes wait for, so that Ctrl-Z can be put off until it is over. */
export function critical<T>(work: () => Promise<T>): Promise<T> {
  const section = work().finally(() => sections.delete(section));
  sections.add(section);
  return section;
}

export async function outsideCriticalSections(): Promise<void> {
  while (sections.size > 0) await Promise.allSettled(sections);
}
