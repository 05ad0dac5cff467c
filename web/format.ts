import type { ScopeEntry, Spending } from "../src/api/page-types.js";

const grouped = new Intl.NumberFormat("en");

export function count(amount: number, noun: string): string {
  return `${grouped.format(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (ms < 10_000) return `${Number((ms / 1000).toFixed(1))}s`;
  if (seconds < 120) return `${seconds}s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)}m`;
  return seconds < 172_800 ? `${Math.round(seconds / 3600)}h` : `${Math.round(seconds / 86_400)}d`;
}

const compact = new Intl.NumberFormat("en", { notation: "compact" });

/** The cost that the agents reported. A plus sign means that some turns reported no cost. */
export function cost({ costUsd, turnsWithoutCost, inputTokens, outputTokens }: Spending): string | undefined {
  if (costUsd !== undefined) return `$${costUsd.toFixed(2)}${turnsWithoutCost > 0 ? "+" : ""}`;
  return inputTokens + outputTokens > 0 ? `${compact.format(inputTokens + outputTokens)} tokens` : undefined;
}

const clockFormat = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const dayFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });

export function clock(at: string | number): string {
  const date = new Date(at);
  return (date.toDateString() === new Date().toDateString() ? clockFormat : dayFormat).format(date);
}

export function shortId(commit: string): string {
  return commit.slice(0, 8);
}

/** An intent may be a whole document, and a list of long texts is slow to lay out. */
export function truncate(text: string, maxLength = 240): string {
  return text.length > maxLength ? `${text.slice(0, maxLength)}…` : text;
}

export function describeEntry({ pattern, symbols, except }: ScopeEntry): string {
  return `${pattern}${symbols ? `#${symbols.join(",")}` : ""}${except?.length ? ` except ${except.join(", ")}` : ""}`;
}

export function firstLine(text: string, maxLength?: number): string {
  return truncate(text.split("\n", 1)[0] ?? "", maxLength);
}

/** An address from a forge, if it is safe to link to. */
export function webAddress(url: string): string | undefined {
  return /^https?:\/\//.test(url) ? url : undefined;
}
