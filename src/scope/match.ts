import { align, type Char, canonical, globsOf, type Name, ONE, plainHead } from "./glob.js";
import type { PathRules, Region } from "./region.js";
import { coversName, namesIn, REST } from "./symbols.js";

/** Whether any part of the file at `path` is in the region. */
export function matches(region: Region, path: string, rules: Pick<PathRules, "ignoreCase">): boolean {
  const names = namesOf(path, rules.ignoreCase);
  if (contains(region, names, rules.ignoreCase, REST)) return true;
  if (!region.symbols && !(region.except && matchesPattern(region, names, rules.ignoreCase))) return false;
  return namesIn([region]).some((symbol) => contains(region, names, rules.ignoreCase, symbol));
}

/** Whether the lines of `symbol` itself are in the region. The answer may be different for its members. */
export function matchesSymbol(region: Region, path: string, symbol: string, rules: PathRules): boolean {
  return contains(region, namesOf(path, rules.ignoreCase), rules.ignoreCase, symbol);
}

/** Whether every task may write `path`. */
export function isOpen(path: string, rules: PathRules): boolean {
  return rules.open.some((region) => matches(region, path, rules)) && !isProtected(path, rules);
}

export function isProtected(path: string, rules: PathRules): boolean {
  return rules.protected.some((region) => matches(region, path, rules));
}

/**
 * The keys to index a region by. Two regions can overlap only if a prefix of one is "", equals a prefix of
 * the other, or is its ancestor by whole segments.
 */
export function prefixes(region: Region): string[] {
  return [...new Set(globsOf(region, true).map((glob) => plainHead(glob).join("/")))];
}

const knownPrefixes = new WeakMap<Region[], string[]>();

function prefixesOfAll(regions: Region[]): string[] {
  const found = knownPrefixes.get(regions) ?? regions.flatMap(prefixes);
  knownPrefixes.set(regions, found);
  return found;
}

/** A quick test that rules out most pairs before the search for an overlap. */
export function mayMeet(some: Region[], others: Region[]): boolean {
  const theirs = prefixesOfAll(others);
  return prefixesOfAll(some).some((a) => theirs.some((b) => a.startsWith(b) || b.startsWith(a)));
}

function contains(region: Region, names: string[], ignoreCase: boolean, symbol: string): boolean {
  if (region.symbols && !region.symbols.some((claimed) => coversName(claimed, symbol))) return false;
  return (
    matchesPattern(region, names, ignoreCase) &&
    !region.except?.some((taken) => contains(taken, names, ignoreCase, symbol))
  );
}

function matchesPattern(region: Region, names: string[], ignoreCase: boolean): boolean {
  for (const glob of globsOf(region, ignoreCase)) {
    // Test the last segment first. It rejects most paths, and avoids backtracking over a `**`.
    const last = glob[glob.length - 1];
    if (last && !nameMatches(last, names[names.length - 1] as string)) continue;
    if (align(glob, names, nameMatches)) return true;
  }
  return false;
}

function nameMatches(name: Name, text: string): boolean {
  if (typeof name === "string") return name === text;
  return align(name, /[\ud800-\udfff]/.test(text) ? [...text] : text, charMatches);
}

function charMatches(char: Char, actual: string): boolean {
  return char === ONE || char === actual;
}

// Callers try one path against many regions in a row, and splitting it costs more than most comparisons.
let lastSplit = { path: "", ignoreCase: false, names: [""] };

function namesOf(path: string, ignoreCase: boolean): string[] {
  if (lastSplit.path !== path || lastSplit.ignoreCase !== ignoreCase) {
    lastSplit = { path, ignoreCase, names: canonical(path, ignoreCase).split("/") };
  }
  return lastSplit.names;
}
