/** Runs `work`, and returns undefined if it throws. Use it where the result is optional. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
