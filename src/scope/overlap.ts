import { spend } from "./effort.js";
import { canonical, type Glob, globsOf, plainHead } from "./glob.js";
import { plainlyCovers, sharedPath } from "./intersect.js";
import { isOpen, matches, matchesSymbol } from "./match.js";
import type { PathRules, Region } from "./region.js";
import { type Budget, searchPath } from "./search.js";
import { dividedFiles, namesIn, REST, wholeFiles } from "./symbols.js";

/** This limit keeps one pair of regions to a fraction of a second. */
const SEARCH_STEPS = 250_000;

/**
 * An example of a path that is in both regions and is not open, whether or not it exists yet. If the regions share only
 * symbols of a file, the result is `file#name`. If the patterns are too complex to decide, the result matches both but
 * may be excluded: an unnecessary wait is safer than a missed overlap.
 */
export function overlap(a: Region, b: Region, rules: PathRules): string | undefined {
  spend(1 + (a.except?.length ?? 0) + (b.except?.length ?? 0));
  const example =
    (a.kind === "literal" && overlapWithFile(a, b, rules)) || (b.kind === "literal" && overlapWithFile(b, a, rules));
  if (example) return example;
  if (a.kind === "literal" || b.kind === "literal") return undefined;

  const budget = { steps: SEARCH_STEPS };
  for (const globA of globsOf(a)) {
    for (const globB of globsOf(b)) {
      const guess = sharedPath(globA, globB, rules.ignoreCase);
      if (guess === undefined) continue;
      if (excludes(a, b) || excludes(b, a)) return undefined;
      const path = refine(guess, globA, globB, excludedFiles(a, b, rules), rules, budget);
      if (path !== undefined) return sharedPart(a, b, path, rules) ?? path;
    }
  }
  return undefined;
}

/** The first of `files` that is in both regions and is not open, as `file#name` if only a symbol does. */
export function trackedOverlap(a: Region, b: Region, rules: PathRules, files: Iterable<string>): string | undefined {
  for (const file of files) {
    if (!matches(a, file, rules) || !matches(b, file, rules) || isOpen(file, rules)) continue;
    const example = sharedPart(a, b, file, rules);
    if (example !== undefined) return example;
  }
  return undefined;
}

/**
 * Removes the regions in `taken` from `from`. Returns `from` itself if nothing overlaps, and undefined if no file is
 * left. Open paths are treated like any other. A list of symbols loses each name that overlaps.
 */
export function subtract<R extends Region>(from: R, taken: Region[], rules: PathRules): R | undefined {
  const withoutOpenPaths = { ...rules, open: [] };
  const overlapping = taken.filter((region) => overlap(from, region, withoutOpenPaths) !== undefined);
  if (overlapping.length === 0) return from;
  if (from.symbols) {
    const isFree = (name: string) =>
      overlapping.every((it) => !overlap({ ...from, symbols: [name] }, it, withoutOpenPaths));
    const symbols = from.symbols.filter(isFree);
    return symbols.length > 0 ? { ...from, symbols } : undefined;
  }
  const distinct = new Map(overlapping.map(withoutMode).map((region) => [JSON.stringify(region), region]));
  const rest = { ...from, except: [...(from.except ?? []), ...distinct.values()] };
  // An exclusion cannot help if one region needs a path as a file and the other needs it as a directory.
  if (from.kind === "literal" && overlapping.some((region) => overlapWithFile(rest, region, withoutOpenPaths)))
    return undefined;
  return overlap(rest, from, withoutOpenPaths) === undefined ? undefined : rest;
}

/** Simplifies a region without changing its files: `src/** except (src/** except src/a.ts)` becomes `src/a.ts`. */
export function simplify<R extends Region>(region: R, rules: PathRules): R[] {
  const reincluded = (region.except ?? [])
    .flatMap((out) => out.except ?? [])
    .filter((it) => !subtract(it, [region], rules));
  if (reincluded.length === 0 || region.symbols || subtract(region, reincluded, rules)) return [region];
  return reincluded.map((inner) => ({ ...region, except: undefined, ...inner }));
}

function withoutMode({ pattern, kind, symbols, except }: Region): Region {
  return { pattern, kind, ...(symbols && { symbols }), ...(except && { except }) };
}

function overlapWithFile(file: Region, other: Region, rules: PathRules): string | undefined {
  const path = file.pattern;
  const needsDirectory = needsAsDirectory(other, path, rules);
  if (!needsDirectory && !matches(other, path, rules)) return undefined;
  if (!matches(file, path, rules) || isOpen(path, rules)) return undefined;
  return needsDirectory ? path : sharedPart(file, other, path, rules);
}

/** `path` if both regions have the file's lines outside any symbol, else `path#name` for a symbol that both have. */
function sharedPart(a: Region, b: Region, path: string, rules: PathRules): string | undefined {
  const inBoth = (symbol: string) => matchesSymbol(a, path, symbol, rules) && matchesSymbol(b, path, symbol, rules);
  if (inBoth(REST)) return path;
  const symbol = namesIn([a, b]).find(inBoth);
  return symbol === undefined ? undefined : `${path}#${symbol}`;
}

/** The exclusions of both regions, as whole files. The search does not know symbols, so those are decided here. */
function excludedFiles(a: Region, b: Region, rules: PathRules): Region[] {
  const excluded = [...(a.except ?? []), ...(b.except ?? [])];
  const divided = [...new Set(dividedFiles(excluded))];
  if (divided.length === 0) return excluded;
  const disjoint = divided.filter((path) => sharedPart(a, b, path, rules) === undefined);
  return [...excluded.flatMap(wholeFiles), ...disjoint.map((pattern): Region => ({ pattern, kind: "literal" }))];
}

/** Whether the region needs `path` to be a directory. Git cannot hold it as a file too. */
function needsAsDirectory(region: Region, path: string, rules: PathRules): boolean {
  const directory = `${canonical(path, rules.ignoreCase)}/`;
  const through = (glob: Glob) => `${plainHead(glob).join("/")}/`.startsWith(directory);
  if (!globsOf(region, rules.ignoreCase).some(through)) return false;
  if (matches({ pattern: region.pattern, kind: region.kind }, path, rules)) return false;
  return !region.except?.some((out) => matchesSymbol(out, path, REST, rules));
}

/**
 * Whether `region` excludes exactly `other`. This keeps the result of `subtract` disjoint even if the search would give
 * up.
 */
function excludes(region: Region, other: Region): boolean {
  return region.except?.some((taken) => sameRegion(taken, other)) ?? false;
}

function sameRegion(a: Region, b: Region): boolean {
  if (a.pattern !== b.pattern || a.kind !== b.kind || a.symbols?.join() !== b.symbols?.join()) return false;
  const [exceptA, exceptB] = [a.except ?? [], b.except ?? []];
  return exceptA.length === exceptB.length && exceptA.every((out, index) => sameRegion(out, exceptB[index] as Region));
}

/**
 * Starts from a path that matches both globs, and finds one that is also not excluded and not open. A region is added
 * to the search only after it has rejected a candidate, so thousands of irrelevant exclusions cost one match each.
 */
function refine(
  guess: string,
  a: Glob,
  b: Glob,
  excluded: Region[],
  rules: PathRules,
  budget: Budget,
): string | undefined {
  const obstacle = (path: string) => excluded.find((out) => matches(out, path, rules)) ?? openRegionAt(path, rules);
  const avoid: Region[] = [];
  let path: string | undefined = guess;
  let latest = guess;
  if (/(^|\/)\.\.?(\/|$)/.test(guess)) path = searchPath(a, b, avoid, rules.ignoreCase, budget);
  while (path !== undefined) {
    const region = obstacle(path);
    if (!region) {
      if (path === guess) return path;
      const fits = (better: string) => !obstacle(better) && [a, b].every((glob) => fitsGlob(better, glob, rules));
      return withStem(path).find(fits) ?? path;
    }
    if (coversGlob(region, a) || coversGlob(region, b)) return undefined;
    latest = path;
    avoid.push(region);
    path = searchPath(a, b, avoid, rules.ignoreCase, budget);
  }
  return budget.steps < 0 ? latest : undefined;
}

/** Avoids the search in the most common case, such as `!docs` against `docs/api/**`. */
function coversGlob(region: Region, glob: Glob): boolean {
  return !region.except?.length && globsOf(region).some((outer) => plainlyCovers(outer, glob));
}

function openRegionAt(path: string, rules: PathRules): Region | undefined {
  if (!isOpen(path, rules)) return undefined;
  const region = rules.open.find((open) => matches(open, path, rules));
  return region && { ...region, except: [...(region.except ?? []), ...rules.protected] };
}

/**
 * Better examples for a name that starts with a dot. The shortest match of `*.ts` is `.ts`, which looks like a mistake.
 */
function withStem(path: string): string[] {
  const start = path.lastIndexOf("/") + 1;
  return path[start] === "." ? [..."xyz"].map((stem) => path.slice(0, start) + stem + path.slice(start)) : [];
}

function fitsGlob(path: string, glob: Glob, rules: PathRules): boolean {
  return sharedPath(path.split("/"), glob, rules.ignoreCase) !== undefined;
}
