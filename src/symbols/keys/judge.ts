// Compares the change of a JSON, YAML or TOML file with a claim on its keys. Unlike a declaration, a new key must be claimed.

import { coversName, namesOverlap, outermost, REST, topLevel } from "../../scope/symbols.js";
import type { SymbolClaim, SymbolVerdict } from "../claim.js";
import { joinText, splitText } from "../text.js";
import { formatOf, type Key, readKeys, textOf } from "./tree.js";

type Holds = (name: string) => boolean;

/** Blank lines around a key belong to nobody. */
function ownText({ head, tail }: Key): string {
  return [head, tail].map((text) => text.replace(/^\s*\n/, "").trimEnd()).join("\n");
}

function byKey(parent?: Key): Map<string, Key> {
  return new Map(parent?.keys?.map((child) => [child.key, child]));
}

/** Whether the key's own lines differ, or the order of its keys. A map's lines come and go with its keys. */
function hasChanged(old?: Key, now?: Key): boolean {
  const [oldKeys, newKeys] = [byKey(old), byKey(now)];
  const isEmpty = (key?: Key) => !key || key.keys?.length === 0;
  if ((isEmpty(old) && newKeys.size > 0) || (isEmpty(now) && oldKeys.size > 0)) return false;
  if (!old || !now || ownText(old) !== ownText(now)) return true;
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

export async function judgeKeys(
  path: string,
  before: string | undefined,
  after: string | undefined,
  { mine }: SymbolClaim,
): Promise<SymbolVerdict> {
  const holds: Holds = (name) =>
    Array.isArray(mine)
      ? mine.some((held) => coversName(held, name))
      : name !== REST && !mine.except.some((left) => namesOverlap(left, name));
  const change = await compare(path, before, after);
  if (!change) return { undeclared: [], wholeFile: true, trimmed: before };
  const undeclared = outermost(change.names.filter((name) => !holds(name))).map((name) => name || topLevel);
  if (undeclared.length === 0) return { undeclared, wholeFile: false, trimmed: after };

  const rest = trim(change.old, change.now, holds);
  const text = rest && joinText({ ...splitText(before ?? ""), lines: [textOf(rest)] });
  // The kept lines may not fit the others, as when the whole file was indented anew.
  const kept = (await compare(path, before, text))?.names;
  return { undeclared, wholeFile: false, trimmed: kept?.length && kept.every(holds) ? text : before };
}
