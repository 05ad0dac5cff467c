/** The compiled form of a region's pattern, used both for matching and for finding overlaps. */
import type { Region } from "./region.js";
import { expandBraces, hasExtension, hasWildcard, unescapeGlob } from "./syntax.js";

/** Any number of items, or none: characters within a name, names within a path. */
export const MANY = 0;
/** Any one code point. */
export const ONE = 1;

export type Starred<T> = readonly (T | typeof MANY)[];
export type Char = string | typeof ONE;
/** One segment of a path: plain text, or code points and wildcards. */
export type Name = string | Starred<Char>;
export type Glob = Starred<Name>;

const BELOW: Glob = [MANY, [MANY]];
const exactCache = new WeakMap<Region, Glob[]>();
const foldedCache = new WeakMap<Region, Glob[]>();

/** The globs whose union is the region, ignoring `except`. Globs that give more natural example paths come first. */
export function globsOf(region: Region, foldedCase = false): Glob[] {
  const cache = foldedCase ? foldedCache : exactCache;
  let globs = cache.get(region);
  if (!globs) {
    const pattern = canonical(region.pattern, foldedCase);
    globs =
      region.kind === "literal"
        ? [pattern.split("/")]
        : expandBraces(pattern).flatMap((text) => compile(text, region.kind === "tree"));
    cache.set(region, globs);
  }
  return globs;
}

function compile(pattern: string, tree: boolean): Glob[] {
  const glob = withoutRepeats(pattern.split("/").map((text) => (text === "**" ? MANY : compileName(text))));
  if (glob.at(-1) !== MANY) return tree ? [glob, [...glob, ...BELOW]] : [glob];

  // `src/**` also matches `src` itself, which may be a file. But `src/*/**` and `next.js/**` match only inside
  // directories.
  const parent = glob.slice(0, -1);
  const name = parent.at(-1);
  const below = [...parent, ...BELOW];
  return tree && typeof name === "string" && !hasExtension(name) ? [below, parent] : [below];
}

function compileName(text: string): Name {
  if (!hasWildcard(text)) return unescapeGlob(text);
  const tokens = text.match(/\\?./gsu) ?? [];
  return withoutRepeats(tokens.map((token) => (token === "*" ? MANY : token === "?" ? ONE : unescapeGlob(token))));
}

function withoutRepeats<T>(items: Starred<T>): Starred<T> {
  return items.filter((item, index) => item !== MANY || items[index - 1] !== MANY);
}

/** The names before the first wildcard. */
export function plainHead(glob: Glob): string[] {
  const head: string[] = [];
  for (const name of glob) {
    if (typeof name !== "string") break;
    head.push(name);
  }
  return head;
}

const NON_ASCII = /[\u0080-\uffff]/;

/** The form in which text is compared: NFC, and in lower case if asked. */
export function canonical(text: string, foldedCase: boolean): string {
  if (!NON_ASCII.test(text)) return foldedCase ? text.toLowerCase() : text;
  const composed = text.normalize("NFC");
  return foldedCase ? Array.from(composed, foldChar).join("") : composed;
}

// Maps one code point to exactly one, without context. `toLowerCase` alone lengthens İ, and has two results for Σ.
function foldChar(char: string): string {
  const single = (mapped: string, otherwise: string) => ([...mapped].length === 1 ? mapped : otherwise);
  const upper = single(char.toUpperCase(), char);
  return single(upper.toLowerCase(), upper);
}

/**
 * Whether `pattern` matches `items`. If so, `owners` receives, for each item, the index in `pattern` that matched it.
 * Only the latest MANY is retried, because it can match whatever an earlier one could. So the cost is at most the
 * product of the two lengths.
 */
export function align<P, T>(
  pattern: Starred<P>,
  items: ArrayLike<T>,
  fits: (part: P, item: T) => boolean,
  owners?: number[],
): boolean {
  let at = 0;
  let star = -1;
  let resume = 0;
  for (let index = 0; index < items.length; ) {
    const part = pattern[at];
    if (part === MANY) {
      star = at++;
      resume = index;
    } else if (part !== undefined && fits(part, items[index] as T)) {
      if (owners) owners[index] = at;
      at++;
      index++;
    } else if (star >= 0) {
      if (owners) owners[resume] = star;
      at = star + 1;
      index = ++resume;
    } else {
      return false;
    }
  }
  while (pattern[at] === MANY) at++;
  return at === pattern.length;
}
