import { isBlank, joinText, splitText } from "../../symbols/text.js";
import { type ChangelogLine, placeOf, readChangelog } from "./changelog-lines.js";

/**
 * Returns the changelog `now` without the entries that were added between `before` and `after`. A heading that came
 * with them goes too, unless other entries are under it by now. Undefined if that change did more than add lines, or
 * if its entries have been edited since.
 */
export function withoutEntries(before: string, after: string, now: string): string | undefined {
  const text = splitText(now);
  const lines = readChangelog(text.lines);
  const added = addedLines(before, after);
  if (!added) return undefined;

  // If there is no new line, a missing entry has been taken out already, and has not been reworded.
  const known = new Set(readChangelog(splitText(after).lines).map(entryOf));
  const hasNewLines = lines.some((line) => line.role !== "blank" && !known.has(entryOf(line)));
  const removed = new Set<ChangelogLine>();
  for (const line of added.filter(({ role }) => role === "entry" || role === "more")) {
    const same = lines.filter((other) => !removed.has(other) && entryOf(other) === entryOf(line));
    // A release may have changed the headings above the entry.
    const match = same.find((other) => placeOf(other) === placeOf(line)) ?? (same.length === 1 ? same[0] : undefined);
    if (match) removed.add(match);
    else if (hasNewLines || same.length > 0) return undefined;
  }
  const remains = (line: ChangelogLine) => line.role !== "blank" && line.role !== "underline" && !removed.has(line);
  const hasChildren = (parent: ChangelogLine) => lines.some((line) => line.parent === parent && remains(line));
  if ([...removed].some(hasChildren)) return undefined;

  const addedPlaces = new Set(added.map(placeOf));
  for (const line of lines.toReversed()) {
    if (line.role === "heading" && addedPlaces.has(placeOf(line)) && !hasChildren(line)) removed.add(line);
  }
  // Other added text, such as a title, can stay only if it came with the file.
  if (before !== "" && added.some(({ role }) => role === "prose")) return undefined;
  return joinText({ ...text, lines: withoutLines(lines, removed) });
}

/** The lines that only `after` has. Undefined if `before` has lines of its own. */
function addedLines(before: string, after: string): ChangelogLine[] | undefined {
  const read = (text: string) => readChangelog(splitText(text).lines).filter(({ role }) => role !== "blank");
  const old = new Map<string, number>();
  for (const place of read(before).map(placeOf)) old.set(place, (old.get(place) ?? 0) + 1);
  const added = read(after).filter((line) => {
    const left = old.get(placeOf(line)) ?? 0;
    if (left > 0) old.set(placeOf(line), left - 1);
    return left === 0;
  });
  return [...old.values()].some((left) => left > 0) ? undefined : added;
}

/** A line's text, with that of the entry that it belongs to. */
function entryOf({ text, parent }: ChangelogLine): string {
  return `${text.trim()}\0${parent?.role === "entry" ? parent.text.trim() : ""}`;
}

/** Where lines go from between blank lines, only one run of blank lines stays. */
function withoutLines(lines: ChangelogLine[], removed: Set<ChangelogLine>): string[] {
  const kept: string[] = [];
  let isAfterGap = false;
  for (const line of lines) {
    if (removed.has(line) || (line.role === "underline" && line.parent && removed.has(line.parent))) isAfterGap = true;
    else if (!isAfterGap || line.role !== "blank" || !isBlank(kept.at(-1) ?? "")) {
      kept.push(line.text);
      isAfterGap = false;
    }
  }
  while (isAfterGap && kept.length > 0 && isBlank(kept.at(-1) ?? "")) kept.pop();
  return kept;
}
