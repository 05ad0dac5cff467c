// Reads a verdict from the statuses of a commit.

import { listSome } from "../../base/words.js";
import type { Status, Wanted } from "../../forge/ci.js";
import { oneLine, quoted } from "../../forge/quote.js";
import { excerpt } from "../excerpt.js";

export type Reading =
  | { kind: "passed" }
  | { kind: "failed" | "no-verdict"; statuses: Status[] }
  | { kind: "waiting"; pending: Status[]; missing: string[] };

function isWanted({ name, aliases = [], app }: Status, wanted: Wanted): boolean {
  if (wanted.app !== undefined && app !== undefined && app !== wanted.app) return false;
  if (!wanted.isPattern) return name === wanted.name || aliases.includes(wanted.name);
  const source = wanted.name.replace(/[.+^${}()|[\]\\]/g, "\\$&").replaceAll("?", ".");
  return new RegExp(`^${source.replace(/\*+/g, ".*")}$`, "s").test(name);
}

/** It passes only if every wanted name has a status, and every status with such a name has passed. */
export function readStatuses(wanted: Wanted[], found: Status[]): Reading {
  // A run that was cancelled for a newer one says nothing.
  const all = found.filter(
    ({ word, name }, index) => word !== "cancelled" || found.findLastIndex((other) => other.name === name) === index,
  );
  const named = all.filter((status) => wanted.some((one) => isWanted(status, one)));
  const those = (state: Status["state"], among = named) => among.filter((status) => status.state === state);
  if (those("failed").length > 0) return { kind: "failed", statuses: those("failed") };

  // A job is skipped or cancelled when one that it needs has failed.
  if (those("no-verdict").length > 0 && those("failed", all).length > 0)
    return { kind: "failed", statuses: [...those("failed", all), ...those("no-verdict")] };
  const missing = wanted.filter((one) => !all.some((status) => isWanted(status, one))).map(({ name }) => name);
  const pending = those("pending");
  if (pending.length + missing.length > 0) return { kind: "waiting", pending, missing };
  return those("no-verdict").length > 0 ? { kind: "no-verdict", statuses: those("no-verdict") } : { kind: "passed" };
}

/** For a commit that CI has run on many times: what the forge itself shows for each name. */
export function newestOf(statuses: Status[]): Status[] {
  return [...new Map(statuses.map((status) => [`${status.app} ${status.name}`, status])).values()];
}

export function namesOf(statuses: Status[]): string {
  return listSome([...new Set(statuses.map(({ name }) => `"${oneLine(name)}"`))], 10);
}

export function describeStatus({ name, word, url }: Status): string {
  return `"${oneLine(name)}": ${oneLine(word)}${url ? ` (${oneLine(url, 500)})` : ""}`;
}

const maxExplained = 3;

/** What an agent needs to repair a failure. `whole` has the logs in full. */
export async function explainFailure(statuses: Status[]): Promise<{ text: string; whole: string }> {
  const [lines, whole]: [string[], string[]] = [[], []];
  for (const [index, status] of statuses.slice(0, 20).entries()) {
    const details = (index < maxExplained && status.state === "failed" && (await status.details?.())) || [];
    const parts = [status.description, ...details].filter((part) => part.trim());
    lines.push(`The forge's CI reports ${describeStatus(status)}`);
    if (parts.length > 0) lines.push(quoted(parts.map(excerpt).join("\n"), 16_000));
    whole.push(describeStatus(status), ...parts);
  }
  return { text: lines.join("\n"), whole: whole.join("\n") };
}
