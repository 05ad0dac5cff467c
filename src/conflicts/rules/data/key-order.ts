import { union } from "../order.js";
import type { Sides } from "../sides.js";

const SETTINGS_FILE = /(package|composer|rc|conf(ig)?|settings)(\.[\w-]+)?\.(jsonc?|ya?ml|toml)$/i;
/** Settings whose keys are tried or run from first to last. */
const ORDERED_SETTING =
  /^(typesVersions|moduleNameMapper|transform|alias|proxy|plugins|rewrites|redirects|routes|repositories|middlewares?)$/;
const CONDITION = /^(import|require)$/;
const REGULAR_EXPRESSION = /^\^|\$$|\\\.|\.[*+]\)/;
/** JSON has no comments, so projects write them as keys, above the key that they describe. */
const COMMENT = /^(\/\/|[_$]+comment)/i;

/** Whether the order of an object's keys has a meaning. `at` has the keys that lead to the object. */
function isOrdered(file: string, at: string[], keys: string[]): boolean {
  if (keys.some((key) => REGULAR_EXPRESSION.test(key))) return true;
  if (keys.includes("default") && keys.some((key) => CONDITION.test(key))) return true;
  if (!SETTINGS_FILE.test(file)) return false;
  if (ORDERED_SETTING.test(at.at(-1) ?? "") || at.includes("typesVersions")) return true;
  // Node takes the first condition that matches. Among subpaths it takes the most specific one, wherever that is.
  const hasConditions = at.includes("exports") || (at.includes("imports") && /(^|[/.])package\.json$/.test(file));
  return hasConditions && keys.some((key) => !/^[.#]/.test(key));
}

/**
 * Whether `merged`, the keys of both sides, says something that neither side said: it has chosen an order for keys
 * whose order matters, or has put a comment above another key. `pinned` has further keys whose place matters.
 */
export function changesMeaning(
  file: string,
  at: string[],
  merged: string[],
  sides: string[][],
  pinned: string[] = [],
): boolean {
  const sets = sides.map((keys) => new Set(keys));
  const ordered = isOrdered(file, at, merged);
  const isRearranged = (keys: string[]) =>
    merged.filter((key) => keys.includes(key)).join("\0") !== keys.filter((key) => merged.includes(key)).join("\0");
  if (ordered && sides.some(isRearranged)) return true;
  return merged.some((key, index) => {
    const next = merged[index + 1];
    if (
      COMMENT.test(key) &&
      index > 0 &&
      !sides.some((keys) => keys.includes(key) && keys[keys.indexOf(key) + 1] === next)
    )
      return true;
    const isNewPair = next !== undefined && !sets.some((keys) => keys.has(key) && keys.has(next));
    return isNewPair && (ordered || COMMENT.test(key) || pinned.includes(key) || pinned.includes(next));
  });
}

/** The keys of both sides, in their order. A key that both added, at different places, stands where `incoming` has it. */
export function mergedOrder({ base, current, incoming }: Sides<string[]>, options = { maySort: true }) {
  const [inBase, inIncoming] = [new Set(base), new Set(incoming)];
  const rest = current.filter((key) => inBase.has(key) || !inIncoming.has(key));
  return union(incoming, current, options) ?? union(incoming, rest, options);
}
