import { isDeepStrictEqual } from "node:util";
import { attempt } from "../../../base/attempt.js";
import { formatOf, readValue, repeatedKeys } from "../../../symbols/keys/formats.js";
import { mapSides, type Sides } from "../sides.js";

const CONFLICT = Symbol("conflict");
/** Each key of these maps is one package. */
const DEPENDENCIES = /^((dev|build)[-_])?dependencies$/;

/** Whether `merged` means exactly the three-way merge of what the sides mean. Only maps are merged, never lists. */
export async function meansMerge(path: string, sides: Sides, merged: string): Promise<boolean> {
  const format = await formatOf(path);
  const values = mapSides(sides, (text) => readValue(format, text));
  if (Object.values(values).includes(undefined)) return false;
  // A YAML alias can make a value contain itself, which overflows the stack.
  return attempt(() => isDeepStrictEqual(readValue(format, merged), mergeValues(values))) === true;
}

/** The keys that the merge has twice, and neither side had twice. */
export async function newRepeatedKeys(path: string, sides: Omit<Sides, "base">, merged: string): Promise<string[]> {
  const format = await formatOf(path);
  const found = repeatedKeys(format, merged);
  const known = found.length > 0 ? [sides.current, sides.incoming].flatMap((it) => repeatedKeys(format, it)) : [];
  return found.filter((name) => !known.includes(name));
}

/** `undefined` stands for a key that is not there. */
function mergeValues(
  { base, current, incoming }: Sides<unknown>,
  { isPackage = false, hasPackages = false } = {},
): unknown {
  if (isDeepStrictEqual(current, base)) return incoming;
  if (isDeepStrictEqual(incoming, base) || isDeepStrictEqual(incoming, current)) return current;
  // If both sides added one package in different ways, a mix of the two is what neither wanted.
  const before = base ?? (isPackage ? undefined : new Map());
  if (!(before instanceof Map && current instanceof Map && incoming instanceof Map)) return CONFLICT;
  const entries = [...new Set([...current.keys(), ...incoming.keys()])].map((key): [unknown, unknown] => [
    key,
    mergeValues(
      mapSides({ base: before, current, incoming }, (side) => side.get(key)),
      { isPackage: hasPackages, hasPackages: DEPENDENCIES.test(String(key)) },
    ),
  ]);
  return new Map(entries.filter(([, value]) => value !== undefined));
}
