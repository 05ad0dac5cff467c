import { formatOf, readKeys } from "../../../symbols/keys/formats.js";
import { byKey, type Key, textOf } from "../../../symbols/keys/tree.js";
import { mapSides, pickChanged, type Sides } from "../sides.js";
import { changesMeaning, mergedOrder } from "./key-order.js";

/** An alias means the last anchor of its name above it, and some parsers let `<<` replace the keys above it. */
const YAML_REFERENCE = /(^|[\s[{,])&[^\s&]|^\s*<<\s*:/m;

/** A comment under a blank line. */
const HEADING = /^[ \t\r]*\n\s*#/;

/** Where a key is: its file, and the keys that lead to it. */
interface Place {
  file: string;
  at: string[];
}

/** Merges YAML, TOML or go.mod in which the sides changed different keys. Each key keeps its lines and comments. */
export async function mergeKeys(file: string, sides: Sides): Promise<string | undefined> {
  const format = await formatOf(file);
  const { base, current, incoming } = mapSides(sides, (text) => readKeys(format, text));
  const merged = base && current && incoming && mergeKey({ file, at: [] }, base, current, incoming);
  return merged && textOf(merged);
}

function mergeKey(place: Place, base: Key | undefined, current: Key, incoming: Key): Key | undefined {
  const [inBase, inCurrent, inIncoming] = [base, current, incoming].map((key) => key && textOf(key));
  if (inCurrent === inBase || inCurrent === inIncoming) return incoming;
  if (inIncoming === inBase) return current;

  const [head, tail] = (["head", "tail"] as const).map((part) =>
    mergeText(base?.[part], current[part], incoming[part]),
  );
  if (head === undefined || tail === undefined) return undefined;
  if (!current.keys && !incoming.keys) return { ...(head === incoming.head ? incoming : current), head, tail };
  const keys = current.keys && incoming.keys && mergeChildren(place, base, current, incoming);
  const hasLayout = head === incoming.head && (head !== current.head || !incoming.isInline || current.isInline);
  return keys && { ...(hasLayout ? incoming : current), head, keys, tail };
}

/** The blank lines above a key depend on where it stands, so they are merged apart from its text and never conflict. */
function mergeText(base: string | undefined, current: string, incoming: string): string | undefined {
  const sides = { base: base ?? "", current, incoming };
  const blanks = mapSides(sides, (text) => /^\s*\n/.exec(text)?.[0] ?? "");
  const text = pickChanged(mapSides(sides, (it) => it.replace(/^\s*\n/, "")));
  return text === undefined ? undefined : (pickChanged(blanks) ?? blanks.incoming) + text;
}

function mergeChildren(place: Place, base: Key | undefined, current: Key, incoming: Key): Key[] | undefined {
  const sides = mapSides<Key | undefined, Map<string, Key>>({ base, current, incoming }, byKey);
  const orders = mapSides(sides, (side) => [...side.keys()]);
  // A side that starts a group of keys goes last, so that the other side's keys do not end up under its heading.
  const [inCurrent, inIncoming] = [sides.current, sides.incoming].map((side) =>
    [...side.values()].some((key) => !sides.base.has(key.key) && !key.keys && HEADING.test(key.head)),
  );
  const swapped = { ...orders, current: orders.incoming, incoming: orders.current };
  const order = mergedOrder(inIncoming && !inCurrent ? swapped : orders, { maySort: !inCurrent && !inIncoming });
  if (!order) return undefined;
  const keys: Key[] = [];
  for (const name of order) {
    const found = mapSides(sides, (side) => side.get(name));
    const only = (found.current ?? found.incoming) as Key;
    if (found.current && found.incoming) {
      const merged = mergeKey({ ...place, at: [...place.at, name] }, found.base, found.current, found.incoming);
      if (!merged) return undefined;
      keys.push(merged);
    } else if (!found.base) keys.push(only);
    // One side deleted what the other changed.
    else if (textOf(found.base).trim() !== textOf(only).trim()) return undefined;
  }
  const pinned = /\.ya?ml$/i.test(place.file) ? keys.filter((key) => YAML_REFERENCE.test(textOf(key))) : [];
  const names = (list: Key[]) => list.map(({ key }) => key);
  const both = [orders.current, orders.incoming];
  return changesMeaning(place.file, place.at, names(keys), both, names(pinned)) ? undefined : keys;
}
