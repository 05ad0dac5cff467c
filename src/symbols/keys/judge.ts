// Compares the change of a data file with a claim on its keys. Unlike a declaration, a new key must be claimed.

import { coversName, namesOverlap, outermost, REST, topLevel } from "../../scope/symbols.js";
import type { SymbolClaim, SymbolVerdict } from "../claim.js";
import { joinText, splitText } from "../text.js";
import { formatOf, readKeys } from "./formats.js";
import { allKeys, byKey, type Key, textOf } from "./tree.js";

type Holds = (name: string) => boolean;

/** Blank lines around a key belong to nobody. */
function ownText({ head, tail }: Key): string {
  return [head, tail].map((text) => text.replace(/^\s*\n/, "").trimEnd()).join("\n");
}

/** npm sorts the dependencies whenever it adds one. */
function isSortedDependencies({ name, keys = [] }: Key): boolean {
  const isInOrder = ({ key }: Key, index: number) => (keys[index - 1]?.key ?? "").localeCompare(key, "en") <= 0;
  return /^(d|(dev|peer|optional)D)ependencies$/.test(name) && keys.every(isInOrder);
}

/** Whether the key's own lines differ, or the order of its keys. A map's lines come and go with its keys. */
function hasChanged(old?: Key, now?: Key): boolean {
  const [oldKeys, newKeys] = [byKey(old), byKey(now)];
  const isEmpty = (key?: Key) => !key || key.keys?.length === 0;
  if ((isEmpty(old) && newKeys.size > 0) || (isEmpty(now) && oldKeys.size > 0)) return false;
  if (!old || !now || ownText(old) !== ownText(now)) return true;
  if (isSortedDependencies(now)) return false;
  const kept = [...oldKeys.keys()].filter((key) => newKeys.has(key));
  return [...newKeys.keys()].filter((key) => oldKeys.has(key)).some((key, index) => key !== kept[index]);
}

function changedNames(old?: Key, now?: Key): string[] {
  const [oldKeys, newKeys] = [byKey(old), byKey(now)];
  const inner = [...new Set([...oldKeys.keys(), ...newKeys.keys()])].flatMap((key) =>
    changedNames(oldKeys.get(key), newKeys.get(key)),
  );
  return hasChanged(old, now) ? [((old ?? now) as Key).name, ...inner] : inner;
}

/** The key with only the changes that the claim covers. */
function trim(old: Key | undefined, now: Key | undefined, holds: Holds): Key | undefined {
  if (changedNames(old, now).every(holds)) return now;
  if ((old && !old.keys) || (now && !now.keys)) return old;
  const [oldKeys, newKeys] = [byKey(old), byKey(now)];
  const isReverted = hasChanged(old, now) && !holds(((old ?? now) as Key).name);
  const [first, second] = isReverted ? [oldKeys, newKeys] : [newKeys, oldKeys];
  const order = [...first.keys()];
  let next = 0;
  for (const key of second.keys())
    if (first.has(key)) next = order.indexOf(key) + 1;
    else order.splice(next++, 0, key);
  const keys = order.flatMap((key) => trim(oldKeys.get(key), newKeys.get(key), holds) ?? []);
  const frame = (isReverted ? [old, now] : [now, old]).find((side) => side?.keys?.length);
  if (frame && keys.length > 0) return { ...frame, keys };
  return oldKeys.size === 0 ? old : newKeys.size === 0 ? now : undefined;
}

async function compare(path: string, before: string | undefined, after: string | undefined) {
  const format = await formatOf(path);
  const [old, now] = [readKeys(format, before ?? ""), after === undefined ? undefined : readKeys(format, after)];
  if (!old || !now) return undefined;
  const isMarkChanged = before && splitText(before).bom !== splitText(after ?? "").bom;
  return { old, now, names: [...(isMarkChanged ? [REST] : []), ...changedNames(old, now)] };
}

/** The fewest keys whose claim covers a change. Undefined if the whole file must be claimed. */
export async function changedKeys(path: string, before?: string, after?: string): Promise<string[] | undefined> {
  const names = (await compare(path, before, after))?.names;
  return names && !names.includes(REST) ? outermost(names) : undefined;
}

/** Like a lockfile, the indirect dependencies follow from the others. The holder of one of those may change them. */
function holdsOf({ mine, others }: SymbolClaim, versions: Key[]): Holds {
  if (!Array.isArray(mine)) return (name) => name !== REST && !mine.except.some((left) => namesOverlap(left, name));
  const keys = versions.flatMap(allKeys);
  const indirect = new Set(keys.flatMap(({ name, isIndirect }) => (isIndirect ? name : [])));
  for (const { name, isIndirect } of keys) if (!isIndirect) indirect.delete(name);
  const follows = (name: string) =>
    indirect.has(name) &&
    mine.some((held) => held.split(".")[0] === name.split(".")[0]) &&
    !others.some((held) => coversName(held, name));
  return (name) => mine.some((held) => coversName(held, name || topLevel)) || follows(name);
}

export async function judgeKeys(
  path: string,
  before: string | undefined,
  after: string | undefined,
  claim: SymbolClaim,
): Promise<SymbolVerdict> {
  const change = await compare(path, before, after);
  if (!change) return { undeclared: [], wholeFile: true, trimmed: before };
  const holds = holdsOf(claim, [change.old, change.now]);
  const undeclared = outermost(change.names.filter((name) => !holds(name))).map((name) => name || topLevel);
  if (undeclared.length === 0) return { undeclared, wholeFile: false, trimmed: after };

  const rest = trim(change.old, change.now, holds);
  const text = rest && joinText({ ...splitText(before ?? ""), lines: [textOf(rest)] });
  // The kept lines may not fit the others, as when the whole file was indented anew.
  const kept = (await compare(path, before, text))?.names;
  return { undeclared, wholeFile: false, trimmed: kept?.length && kept.every(holds) ? text : before };
}
