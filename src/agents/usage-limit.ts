// Reads an account's usage limit, and the time of its reset, from the words of an agent CLI.

import { currentEnvironment } from "../base/environment.js";

export const accountLimit =
  /\b(hit|reached|exceeded|exhausted) your (\S+ ){0,3}(limit|quota|capacity)\b|\b(usage|weekly|daily|monthly|session|\d+-hour) limit (\w+ ){0,2}(reached|exceeded)|insufficient_quota|credit balance is too low|out of (extra usage|credits)/i;

const [second, minute, hour, day] = [1000, 60_000, 3_600_000, 86_400_000];
const units: Record<string, number> = { ms: 1, s: second, m: minute, h: hour, d: day };
const months = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const weekdays = "sun mon tue wed thu fri sat".split(" ");

/** No limit lasts longer than a month, so a later time is a mistake. */
const maxDaysAhead = 35;
/** A clock time is cut to the minute, and clocks differ. One that has only just passed does not mean tomorrow. */
const maxLateMs = 10 * minute;

const lead = String.raw`\b(?:resets?|try again|retry)\s+`;
const amount = /(\d+(?:\.\d+)?)\s*(ms|d|h|m|s)[a-z]*/gi;
const delay = new RegExp(String.raw`${lead}(?:in|after)\s+((?:${amount.source}(?:,?\s*(?:and\s+)?))+)`, "i");
const stamp = new RegExp(String.raw`${lead}(?:at\s+|on\s+)?(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d))`, "i");
const clock = new RegExp(
  [
    String.raw`${lead}(?:at\s+|on\s+)?`,
    String.raw`(?:(?<weekday>${weekdays.join("|")})[a-z]*,?\s+)?`,
    String.raw`(?:(?<month>${months.join("|")})[a-z]*\s+(?<date>\d\d?)(?:st|nd|rd|th)?,?\s+(?:\d{4},?\s+)?)?`,
    String.raw`(?:at\s+)?(?<hours>\d\d?)(?=:\d\d|\s*[ap]m)(?::(?<minutes>\d\d))?\s*(?<half>[ap]m)?`,
    String.raw`(?:\s*\((?<zone>[\w/+-]+)\)|\s*(?<utc>UTC))?`,
  ].join(""),
  "i",
);

/** How far the clocks of a time zone are ahead of UTC at that time. An unknown zone counts as this machine's. */
function offsetAt(time: number, timeZone: string | undefined): number {
  try {
    const shown = new Date(time).toLocaleString("sv-SE", { timeZone });
    return Date.parse(`${shown.replace(" ", "T")}Z`) - Math.floor(time / second) * second;
  } catch {
    return offsetAt(time, undefined);
  }
}

function nextClockTime(parts: Record<string, string | undefined>, now: number): number | undefined {
  const { weekday, month, date, hours, minutes = "0", half, utc } = parts;
  const zone = parts.zone ?? utc ?? (currentEnvironment().TZ || undefined);
  const hourOfDay = half ? (Number(hours) % 12) + (half.toLowerCase() === "pm" ? 12 : 0) : Number(hours);
  const today = Math.floor((now + offsetAt(now, zone)) / day) * day;
  for (let days = -1; days <= maxDaysAhead; days++) {
    const shown = new Date(today + days * day + hourOfDay * hour + Number(minutes) * minute);
    const isThatDay = month
      ? months[shown.getUTCMonth()] === month.toLowerCase() && shown.getUTCDate() === Number(date)
      : !weekday || weekdays[shown.getUTCDay()] === weekday.toLowerCase();
    if (!isThatDay) continue;
    const time = shown.getTime() - offsetAt(shown.getTime() - offsetAt(now, zone), zone);
    if (time > now - maxLateMs) return time;
  }
  return undefined;
}

/** Returns the time, unless it is not a number or is too far ahead to be believed. */
export function plausibleReset(time: number | undefined, now = Date.now()): number | undefined {
  return time && time < now + maxDaysAhead * day ? Math.ceil(time) : undefined;
}

/** Finds the time in words such as "resets 3pm (Europe/Oslo)", "try again at Jan 2nd, 2027 9:05 AM" or "retry in 2h5m". */
export function resetTimeIn(text: string | undefined, now = Date.now()): number | undefined {
  const words = text?.slice(-2000) ?? "";
  const epoch = /limit reached\|(\d{10})\b/i.exec(words)?.[1];
  if (epoch) return plausibleReset(Number(epoch) * second, now);
  const exact = stamp.exec(words)?.[1];
  if (exact) return plausibleReset(Date.parse(exact), now);
  const amounts = [...(delay.exec(words)?.[1] ?? "").matchAll(amount)];
  if (amounts.length > 0) {
    const ms = amounts.map(([, size, unit = ""]) => Number(size) * (units[unit.toLowerCase()] ?? 0));
    return plausibleReset(
      ms.reduce((sum, part) => sum + part, now),
      now,
    );
  }
  const parts = clock.exec(words)?.groups;
  return parts && nextClockTime(parts, now);
}
