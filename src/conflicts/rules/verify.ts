import { hasSymbols } from "../../symbols/languages.js";
import { outline } from "../../symbols/outline.js";
import { isImportLine, lineKey } from "../../symbols/parts.js";
import { isBlank, joinText, splitText } from "../../symbols/text.js";
import { entriesMovedIntoRelease } from "./changelog.js";
import { newDuplicates } from "./duplicates.js";
import { allProperties, commentsIn, endOf, isJson, parseJson } from "./json-tree.js";
import type { Sides } from "./sides.js";

/**
 * Verifies a merge by rule: `merged` must parse, contain all that either side added, and contain nothing that a side
 * deleted or never had. It only counts items in the four texts, independently of the rules, so it can catch their bugs.
 */
export async function verifyMerge(path: string, sides: Sides, merged: string): Promise<boolean> {
  const allCounts = await Promise.all(
    [sides.base, sides.current, sides.incoming, merged].map((it) => countItems(path, it)),
  );
  const [base, current, incoming, result] = allCounts;
  if (!base || !current || !incoming || !result) return false;
  for (const item of new Set([base, current, incoming, result].flatMap((counts) => [...counts.keys()]))) {
    const change = (counts: Map<string, number>) => (counts.get(item) ?? 0) - (base.get(item) ?? 0);
    const [inCurrent, inIncoming, actual] = [change(current), change(incoming), change(result)];
    // If both sides added or both deleted an item, that may be the same change, which then counts once.
    const once =
      inCurrent * inIncoming > 0
        ? Math.sign(inCurrent) * Math.max(Math.abs(inCurrent), Math.abs(inIncoming))
        : inCurrent + inIncoming;
    if (actual < Math.min(once, inCurrent + inIncoming) || actual > Math.max(once, inCurrent + inIncoming))
      return false;
  }
  if (!hasSymbols(path) && !isJson(path)) return entriesMovedIntoRelease(sides, merged).length === 0;
  return (await newDuplicates(path, sides, merged)).length === 0;
}

async function countItems(path: string, text: string): Promise<Map<string, number> | undefined> {
  const items = hasSymbols(path) ? await codeItems(path, text) : isJson(path) ? jsonItems(text) : lineItems(text);
  if (!items) return undefined;
  const counts = new Map<string, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

function lineItems(text: string): string[] {
  return splitText(text).lines.filter((line) => !isBlank(line));
}

/**
 * Counts each line together with its symbol, so that a line that moved into another symbol is noticed. Imports are
 * counted by word, because the rules may join import lines.
 */
async function codeItems(path: string, text: string): Promise<string[] | undefined> {
  const parsed = await outline(path, text);
  if (!parsed) return undefined;
  const lines = parsed.lines.filter((line) => !isBlank(line.text));
  return [
    ...lines.flatMap((line) => (isImportLine(line) ? (line.text.match(/[^\s,;(){}]+/g) ?? []) : lineKey(line))),
    ...parsed.parts.flatMap((part) => (part.role === "import" ? part.binds.map((name) => `<${name}`) : [])),
  ];
}

/** Counts keys with their values, not lines, because a merge moves commas between lines. */
function jsonItems(text: string): string[] | undefined {
  if (text === "") return [];
  const source = joinText({ ...splitText(text), bom: false });
  const root = parseJson(source);
  if (!root) return undefined;
  return [
    ...[...allProperties(root)].map(({ path, value }) =>
      JSON.stringify([path, value.type === "object" || source.slice(value.offset, endOf(value))]),
    ),
    ...commentsIn(source),
  ];
}
