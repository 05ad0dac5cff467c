import { UserError } from "../base/errors.js";
import type { Place } from "./locate.js";
import { overlap } from "./overlap.js";
import { badPattern, probe, quote, readingsOf, regionsOf } from "./pattern.js";
import type { Mode, PathRules, Region, Scope } from "./region.js";
import { countExpansions } from "./syntax.js";

export type { Place };

export interface ScopeInput {
  write?: string[];
  share?: string[];
  read?: string[];
}

/** The type of each path from `pathsToLookUp` that git tracks. */
export type Tracked = ReadonlyMap<string, "file" | "directory">;

export const MAX_PATTERNS = 1_000;
export const MAX_PATTERN_LENGTH = 1_024;
export const MAX_EXPANSIONS = 256;
export const MAX_TOTAL_EXPANSIONS = 4_096;
/** An exclusion is stored with every entry that it overlaps, and counts once for each. */
export const MAX_EXCLUSIONS = 20_000;

const MODES: Mode[] = ["write", "share", "read"];
const EXACT: PathRules = { ignoreCase: false, open: [], protected: [] };
const FOLDED: PathRules = { ...EXACT, ignoreCase: true };

/** The repository paths whose meaning depends on whether git tracks them. Throws only if a limit is exceeded. */
export function pathsToLookUp(patterns: string[], place: Place): string[] {
  checkLimits(patterns, place);
  const paths = new Set<string>();
  const lookUp = (path: string) => void paths.add(path).add(path.normalize("NFC"));
  for (const typed of patterns.filter((pattern) => !/\p{Cc}/u.test(pattern))) {
    for (const { glob, ifTracked } of readingsOf(withoutBang(typed), place)) {
      if (ifTracked !== undefined) lookUp(ifTracked);
      if (countExpansions(glob) !== undefined) probe(glob, { typed, place, lookUp });
    }
  }
  return [...paths];
}

export function parseScope(input: ScopeInput, place: Place, tracked: Tracked): Scope {
  const patterns = MODES.flatMap((mode) => input[mode] ?? []);
  checkLimits(patterns, place);
  const scope = MODES.flatMap((mode) => parseList(input[mode] ?? [], place, tracked).map((it) => ({ ...it, mode })));
  if (scope.length === 0) throw noScope(patterns);
  return scope;
}

/** Like `parseScope`, for a list of patterns without modes. The list may be empty. */
export function parseRegions(patterns: string[], place: Place, tracked: Tracked): Region[] {
  checkLimits(patterns, place);
  const regions = parseList(patterns, place, tracked);
  if (regions.length === 0 && patterns.length > 0) throw noScope(patterns);
  return regions;
}

export function fileRegion(path: string): Region {
  return { pattern: path.normalize("NFC"), kind: "literal" };
}

function parseList(patterns: string[], place: Place, tracked: Tracked): Region[] {
  const parsed = patterns.map((typed) => ({ typed, regions: parsePattern(typed, place, tracked) }));
  const exclusions = mergeByPattern(
    parsed.filter(({ typed }) => typed.startsWith("!")).flatMap(({ regions }) => regions),
  );
  let stored = 0;
  const kept: Region[] = [];
  for (const { typed, regions } of parsed.filter(({ typed }) => !typed.startsWith("!"))) {
    const left = regions.flatMap((region) => {
      // It is not known here whether the file system ignores case, so assume it does. An extra exclusion does no harm.
      const except = exclusions.filter((exclusion) => overlap(region, exclusion, FOLDED) !== undefined);
      if (except.length === 0) return [region];
      stored += except.length;
      if (stored > MAX_EXCLUSIONS) throw limit(`With ${quote(typed)}, exclusions apply too many times`, MAX_EXCLUSIONS);
      const rest = { ...region, except };
      return overlap(rest, region, EXACT) === undefined ? [] : [rest];
    });
    if (left.length === 0) {
      throw badPattern(typed, "is completely excluded", "Drop the pattern, or exclude less.");
    }
    kept.push(...left);
  }
  return mergeByPattern(kept);
}

function parsePattern(typed: string, place: Place, tracked: Tracked): Region[] {
  const text = withoutBang(typed);
  if (/\p{Cc}/u.test(text))
    throw badPattern(typed, "contains a control character", "Give one path or glob per pattern.");
  if (text.trim() === "") throw badPattern(typed, "is empty", "Name a file, a directory or a glob such as 'src/**'.");

  const lookUp = (path: string) => tracked.get(path) ?? tracked.get(path.normalize("NFC"));
  const reading = readingsOf(text, place).find(({ ifTracked }) => ifTracked === undefined || lookUp(ifTracked));
  const glob = reading?.glob ?? text;
  if (countExpansions(glob) === undefined) {
    throw badPattern(typed, "has unbalanced braces", "Close each { with a }. For a brace in a name, write \\{ or \\}.");
  }
  return regionsOf(glob, { typed, place, lookUp });
}

function withoutBang(typed: string): string {
  return typed.startsWith("!") ? typed.slice(1) : typed;
}

/**
 * Returns one region for each pattern. Symbols of the same file are combined, and the whole file replaces its symbols.
 */
function mergeByPattern(regions: Region[]): Region[] {
  const byPattern = new Map<string, Region>();
  for (const region of regions) {
    const key = `${region.kind} ${region.pattern}`;
    const earlier = byPattern.get(key);
    if (!earlier || !region.symbols) byPattern.set(key, region);
    else if (earlier.symbols) earlier.symbols = [...new Set([...earlier.symbols, ...region.symbols])];
  }
  return [...byPattern.values()];
}

function checkLimits(patterns: string[], place: Place): void {
  if (patterns.length > MAX_PATTERNS) throw limit(`There are ${patterns.length} patterns`, MAX_PATTERNS);
  let total = 0;
  for (const typed of patterns) {
    const subject = `The pattern ${quote(typed)}`;
    if (typed.length > MAX_PATTERN_LENGTH) throw limit(`${subject} has ${typed.length} characters`, MAX_PATTERN_LENGTH);
    const count = Math.max(...readingsOf(withoutBang(typed), place).map(({ glob }) => countExpansions(glob) ?? 1));
    if (count > MAX_EXPANSIONS) throw limit(`${subject} has too many brace expansions`, MAX_EXPANSIONS);
    total += count;
    if (total > MAX_TOTAL_EXPANSIONS) {
      throw limit(`With ${quote(typed)}, the patterns have too many brace expansions in all`, MAX_TOTAL_EXPANSIONS);
    }
  }
}

function limit(fact: string, max: number): UserError {
  return new UserError("limit", `${fact}; the limit is ${max}.`, [
    "Name a directory, or use * and **, in place of listing files.",
  ]);
}

function noScope([first]: string[]): UserError {
  return first === undefined
    ? new UserError("no-scope", "No scope was given.", ["Say what the task will write, as in --write 'src/**'."])
    : new UserError("no-scope", `The scope has only exclusions, such as ${quote(first)}.`, [
        "Add the pattern that they apply to, as in 'src/**' with '!src/generated'.",
      ]);
}
