import { hasKeys } from "../../scope/keys.js";
import { allProperties, commentsIn, endOf, isJson, type JsonNode, parseJson } from "../../symbols/json-tree.js";
import { hasSymbols } from "../../symbols/languages.js";
import { type Outline, outline } from "../../symbols/outline.js";
import { isImportLine, lineKey } from "../../symbols/parts.js";
import { isBlank, joinText, splitText } from "../../symbols/text.js";
import { entriesMovedIntoRelease } from "./changelog.js";
import { meansMerge } from "./data/values.js";
import { newDuplicates } from "./duplicates.js";
import { changelogOwners, codeOwners, jsonOwners, keyOwners, type Owners } from "./owners.js";
import { mapSides, type Sides } from "./sides.js";

/**
 * Verifies a merge by rule: `merged` must parse, contain all that either side added, contain nothing that a side
 * deleted or never had, and give no line a new owner. It only counts items in the four texts, independently of the
 * rules, so it can catch their bugs. A data file must also mean the merge of what its sides mean.
 */
export async function verifyMerge(path: string, sides: Sides, merged: string): Promise<boolean> {
  const [base, current, incoming, result] = await Promise.all(
    [sides.base, sides.current, sides.incoming, merged].map((it) => itemsOf(path, it)),
  );
  if (!base || !current || !incoming || !result) return false;
  for (const kind of ["content", "binding", "descriptive"] as const) {
    const counts = mapSides({ base, current, incoming }, (items) => tally(items[kind]));
    if (!countsAgree(counts, tally(result[kind]), kind === "descriptive")) return false;
  }
  if (!hasSymbols(path) && !hasKeys(path)) return entriesMovedIntoRelease(sides, merged).length === 0;
  if (hasKeys(path) && !(await meansMerge(path, sides, merged))) return false;
  return (await newDuplicates(path, sides, merged)).length === 0;
}

type Counts = Map<string, number>;

function countsAgree({ base, current, incoming }: Sides<Counts>, result: Counts, mayLose: boolean): boolean {
  return [base, current, incoming, result]
    .flatMap((counts) => [...counts.keys()])
    .every((item) => {
      const change = (counts: Counts) => (counts.get(item) ?? 0) - (base.get(item) ?? 0);
      const [inCurrent, inIncoming, actual] = [change(current), change(incoming), change(result)];
      const sum = inCurrent + inIncoming;
      // If both sides added or both deleted an item, that may be the same change, which then counts once.
      const once =
        inCurrent * inIncoming > 0 ? Math.sign(sum) * Math.max(Math.abs(inCurrent), Math.abs(inIncoming)) : sum;
      return actual <= Math.max(once, sum) && (mayLose || actual >= Math.min(once, sum));
    });
}

function tally(items: string[]): Counts {
  const counts: Counts = new Map();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

interface Items extends Owners {
  content: string[];
}

async function itemsOf(path: string, text: string): Promise<Items | undefined> {
  if (hasSymbols(path)) {
    const parsed = await outline(path, text);
    return parsed && { content: codeItems(parsed), ...codeOwners(parsed) };
  }
  if (hasKeys(path) && !isJson(path)) return { content: commentItems(path, text), ...keyOwners(text) };
  if (!isJson(path) || text === "") return { content: lineItems(text), ...changelogOwners(text) };
  const source = joinText({ ...splitText(text), bom: false });
  const root = parseJson(source);
  return root && { content: jsonItems(source, root), ...jsonOwners(source, root) };
}

/** The values are compared after parsing. In go.mod, `// indirect` is part of the value. */
function commentItems(path: string, text: string): string[] {
  return text.match(path.endsWith("go.mod") ? /\/\/(?! indirect$).*/gm : /(?<=^|[\s,\]])#.*/gm) ?? [];
}

function lineItems(text: string): string[] {
  return splitText(text).lines.filter((line) => !isBlank(line));
}

/**
 * Counts each line together with its symbol, so that a line that moved into another symbol is noticed. Imports are
 * counted by word, because the rules may join import lines.
 */
function codeItems(parsed: Outline): string[] {
  const lines = parsed.lines.filter((line) => !isBlank(line.text));
  return [
    ...lines.flatMap((line) => (isImportLine(line) ? (line.text.match(/[^\s,;(){}]+/g) ?? []) : lineKey(line))),
    ...parsed.parts.flatMap((part) => (part.role === "import" ? part.binds.map((name) => `<${name}`) : [])),
  ];
}

/** Counts keys with their values, not lines, because a merge moves commas between lines. */
function jsonItems(source: string, root: JsonNode): string[] {
  return [
    ...[...allProperties(root)].map(({ path, value }) =>
      JSON.stringify([path, value.type === "object" || source.slice(value.offset, endOf(value))]),
    ),
    ...commentsIn(source),
  ];
}
