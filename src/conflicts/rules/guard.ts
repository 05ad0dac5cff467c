import { hasSymbols } from "../../symbols/languages.js";
import { outline } from "../../symbols/outline.js";
import { isImportLine, lineKey } from "../../symbols/parts.js";
import { isBlank, joinText, splitText } from "../../symbols/text.js";
import { slippedEntries } from "./changelog.js";
import { newDuplicates } from "./duplicates.js";
import { allProperties, commentsIn, endOf, isJson, parseJson } from "./json-tree.js";
import type { Sides } from "./sides.js";

/**
 * Whether `merged` parses, has all that a side added, nothing that a side deleted, and nothing else.
 * It counts the contents of the four texts and knows nothing of how the rules work, so that it catches their faults.
 */
export async function isFaithful(path: string, sides: Sides, merged: string): Promise<boolean> {
  const tallies = await Promise.all([sides.base, sides.current, sides.incoming, merged].map((it) => tally(path, it)));
  const [base, current, incoming, result] = tallies;
  if (!base || !current || !incoming || !result) return false;
  for (const atom of new Set([base, current, incoming, result].flatMap((counts) => [...counts.keys()]))) {
    const change = (counts: Map<string, number>) => (counts.get(atom) ?? 0) - (base.get(atom) ?? 0);
    const [ours, theirs, actual] = [change(current), change(incoming), change(result)];
    // What both sides added, or both deleted, may be one and the same change.
    const once = ours * theirs > 0 ? Math.sign(ours) * Math.max(Math.abs(ours), Math.abs(theirs)) : ours + theirs;
    if (actual < Math.min(once, ours + theirs) || actual > Math.max(once, ours + theirs)) return false;
  }
  if (!hasSymbols(path) && !isJson(path)) return slippedEntries(sides, merged).length === 0;
  return (await newDuplicates(path, sides, merged)).length === 0;
}

async function tally(path: string, text: string): Promise<Map<string, number> | undefined> {
  const atoms = hasSymbols(path) ? await codeAtoms(path, text) : isJson(path) ? jsonAtoms(text) : lineAtoms(text);
  if (!atoms) return undefined;
  const counts = new Map<string, number>();
  for (const atom of atoms) counts.set(atom, (counts.get(atom) ?? 0) + 1);
  return counts;
}

function lineAtoms(text: string): string[] {
  return splitText(text).lines.filter((line) => !isBlank(line));
}

/** A line counts with its symbol, so one that ends up in another is missed. Imports may be joined, so their words count. */
async function codeAtoms(path: string, text: string): Promise<string[] | undefined> {
  const parsed = await outline(path, text);
  if (!parsed) return undefined;
  const lines = parsed.lines.filter((line) => !isBlank(line.text));
  return [
    ...lines.flatMap((line) => (isImportLine(line) ? (line.text.match(/[^\s,;(){}]+/g) ?? []) : lineKey(line))),
    ...parsed.parts.flatMap((part) => (part.role === "import" ? part.binds.map((name) => `<${name}`) : [])),
  ];
}

/** Commas move when keys do, so keys count with their values instead of lines. */
function jsonAtoms(text: string): string[] | undefined {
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
