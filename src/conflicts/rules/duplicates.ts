import { hasKeys } from "../../scope/keys.js";
import { allProperties, isJson, parseJson } from "../../symbols/json-tree.js";
import { outline } from "../../symbols/outline.js";
import { joinText, splitText } from "../../symbols/text.js";
import { newRepeatedKeys } from "./data/values.js";

/** The declarations, imports and keys that occur twice in the merge, but not twice in either side. */
export async function newDuplicates(
  path: string,
  sides: { current: string; incoming: string },
  merged: string,
): Promise<string[]> {
  if (hasKeys(path) && !isJson(path)) return newRepeatedKeys(path, sides, merged);
  const found = await duplicates(path, merged);
  for (const side of found.size > 0 ? [sides.current, sides.incoming] : []) {
    for (const identity of (await duplicates(path, side)).keys()) found.delete(identity);
  }
  return [...new Set(found.values())];
}

/** Maps the identity of each duplicate to its display name. */
async function duplicates(path: string, text: string): Promise<Map<string, string>> {
  const seen = new Set<string>();
  const repeated = new Map<string, string>();
  for (const [identity, name] of isJson(path) ? jsonKeys(text) : await bindings(path, text)) {
    if (seen.has(identity)) repeated.set(identity, name);
    seen.add(identity);
  }
  return repeated;
}

async function bindings(path: string, text: string): Promise<[string, string][]> {
  const parts = (await outline(path, text))?.parts ?? [];
  return parts.flatMap(({ binds, slot }) =>
    binds
      .filter((name) => slot !== null && !/(^|\.)_$/.test(name))
      .map((name): [string, string] => [`${slot}\0${name}`, name.replace(/^"(.*)"$/, "$1")]),
  );
}

function jsonKeys(text: string): [string, string][] {
  const root = parseJson(joinText({ ...splitText(text), bom: false }));
  return root ? [...allProperties(root)].map(({ path }) => [JSON.stringify(path), path.join(".")]) : [];
}
