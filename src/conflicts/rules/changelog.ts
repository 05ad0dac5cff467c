import { splitText } from "../../symbols/text.js";
import { readChangelog } from "./changelog-lines.js";
import { mapSides, type Sides } from "./sides.js";

const CHANGELOG =
  /(^|\/)(change[-_]?log|changes|history|news|releases|release[-_]?notes)([-_.]v?\d[\w.]*)?(\.(md|markdown|rst|txt))?$/i;

export function isChangelog(path: string): boolean {
  return CHANGELOG.test(path);
}

/** The first line of each entry that one side added as unreleased, but that the merge puts under a release. */
export function entriesMovedIntoRelease(sides: Sides, merged: string): string[] {
  const { base, current, incoming } = mapSides(sides, entries);
  const result = entries(merged);
  const slipped = (side: Entries) =>
    [...side.unreleased.keys()].filter(
      (entry) =>
        count(side.unreleased, entry) > count(base.unreleased, entry) &&
        count(result.released, entry) > Math.max(count(current.released, entry), count(incoming.released, entry)),
    );
  return [...new Set([...slipped(current), ...slipped(incoming)])];
}

type Entries = Record<"released" | "unreleased", Map<string, number>>;

function entries(text: string): Entries {
  const found: Entries = { released: new Map(), unreleased: new Map() };
  for (const line of readChangelog(splitText(text).lines)) {
    if (line.role !== "entry") continue;
    const tally = line.unreleased ? found.unreleased : found.released;
    tally.set(line.text.trim(), count(tally, line.text.trim()) + 1);
  }
  return found;
}

function count(tally: Map<string, number>, entry: string): number {
  return tally.get(entry) ?? 0;
}
