const SETTINGS_FILE = /(package|composer|rc|conf(ig)?|settings)(\.[\w-]+)?\.jsonc?$/i;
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
 * whose order matters, or has put a comment above another key.
 */
export function changesMeaning(file: string, at: string[], merged: string[], sides: string[][]): boolean {
  const sets = sides.map((keys) => new Set(keys));
  const ordered = isOrdered(file, at, merged);
  return merged.some((key, index) => {
    const next = merged[index + 1];
    if (
      COMMENT.test(key) &&
      index > 0 &&
      !sides.some((keys) => keys.includes(key) && keys[keys.indexOf(key) + 1] === next)
    )
      return true;
    const isNewPair = next !== undefined && !sets.some((keys) => keys.has(key) && keys.has(next));
    return isNewPair && (ordered || COMMENT.test(key));
  });
}
