import { readText } from "../base/files.js";
import { redact } from "../base/redact.js";
import { shorten } from "../base/words.js";
import type { Denial } from "./adapter.js";
import { guardFailure } from "./settings/registration.js";

/** Describes each denied call once, except those of the write guard, which has told the agent what to do instead. */
export function describeDenials(denials: Denial[] = [], guardLog: string): string[] | undefined {
  const guardReasons = [guardFailure, ...(readText(guardLog) ?? "").split("\n").filter(Boolean)];
  const described = denials
    .filter(({ reason }) => !guardReasons.some((known) => reason.includes(known)))
    .map(({ call, reason }) => {
      const why = shorten(redact(reason), 200);
      return why ? `${shorten(redact(call), 120)} (${why})` : shorten(redact(call), 120);
    });
  return described.length > 0 ? [...new Set(described)].slice(0, 20) : undefined;
}
