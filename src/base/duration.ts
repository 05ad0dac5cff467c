const units = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Node's timers overflow after 24 days. */
const maxDuration = 7 * units.d;

export const durationHint = 'a duration such as "90s", "20m" or "1h30m", at most 7d';

export function parseDuration(text: string): number | undefined {
  if (!/^(\d{1,9}(\.\d{1,3})?(ms|s|m|h|d)){1,4}$/.test(text)) return undefined;
  let total = 0;
  for (const [, amount, unit] of text.matchAll(/([\d.]+)([a-z]+)/g)) {
    total += Number(amount) * units[unit as keyof typeof units];
  }
  return total >= 1 && total <= maxDuration ? Math.round(total) : undefined;
}

export function formatDuration(ms: number): string {
  if (ms < 10 * units.s) return `${Math.round(ms / 100) / 10}s`;
  if (ms < 100 * units.s) return `${Math.round(ms / units.s)}s`;
  if (ms < 100 * units.m) return `${Math.round(ms / units.m)}m`;
  if (ms < 2 * units.d) return `${Math.round(ms / units.h)}h`;
  return `${Math.round(ms / units.d)}d`;
}
