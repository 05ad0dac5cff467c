import { canonical, type Glob, globsOf, plainHead } from "./glob.js";
import { plainlyCovers, sharedPath } from "./intersect.js";
import { isOpen, matches, matchesSymbol } from "./match.js";
import type { PathRules, Region } from "./region.js";
import { type Budget, searchPath } from "./search.js";
import { dividedFiles, namesIn, REST, wholeFiles } from "./symbols.js";

/** Overlap is decided inside a write lock. This holds one pair to a fraction of a second. */
const SEARCH_STEPS = 250_000;

/**
 * A path that lies in both regions and is not open, whether or not it exists yet. If the patterns are too
 * intricate to decide, the answer is a path that fits both but may be excluded: a needless wait is the safe mistake.
 * Where they share only symbols of a file, the answer is `file#name`.
 */
export function overlap(a: Region, b: Region, rules: PathRules): string | undefined {
  const witness = (a.kind === "literal" && meetsFile(a, b, rules)) || (b.kind === "literal" && meetsFile(b, a, rules));
  if (witness) return witness;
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

/** The first of `files` that lies in both regions and is not open, as `file#name` if only a symbol does. */
export function trackedWitness(a: Region, b: Region, rules: PathRules, files: Iterable<string>): string | undefined {
  for (const file of files) {
    if (!matches(a, file, rules) || !matches(b, file, rules) || isOpen(file, rules)) continue;
    const witness = sharedPart(a, b, file, rules);
    if (witness !== undefined) return witness;
  }
  return undefined;
}

/**
 * What is left of `from` once it overlaps none of `taken`: the same object if it already does not, and undefined
 * if no file is left. Open paths count like any other. A list of symbols loses each name that overlaps.
 */
export function subtract<R extends Region>(from: R, taken: Region[], rules: PathRules): R | undefined {
  const closed = { ...rules, open: [] };
  const overlapping = taken.filter((region) => overlap(from, region, closed) !== undefined);
  if (overlapping.length === 0) return from;
  if (from.symbols) {
    const isFree = (name: string) => overlapping.every((it) => !overlap({ ...from, symbols: [name] }, it, closed));
    const symbols = from.symbols.filter(isFree);
    return symbols.length > 0 ? { ...from, symbols } : undefined;
  }
  const rest = { ...from, except: [...(from.except ?? []), ...overlapping.map(withoutMode)] };
  // No exclusion can make room for a file where another region needs a directory.
  if (from.kind === "literal" && overlapping.some((region) => meetsFile(rest, region, closed))) return undefined;
  return overlap(rest, from, closed) === undefined ? undefined : rest;
}

/** The same files in plainer terms: `src/** except (src/** except src/a.ts)` is just `src/a.ts`. */
export function simplify<R extends Region>(region: R, rules: PathRules): R[] {
  const islands = (region.except ?? [])
    .flatMap((out) => out.except ?? [])
    .filter((it) => !subtract(it, [region], rules));
  if (islands.length === 0 || region.symbols || subtract(region, islands, rules)) return [region];
  return islands.map((island) => ({ ...region, except: undefined, ...island }));
}

function withoutMode({ pattern, kind, symbols, except }: Region): Region {
  return { pattern, kind, ...(symbols && { symbols }), ...(except && { except }) };
}

function meetsFile(file: Region, other: Region, rules: PathRules): string | undefined {
  const path = file.pattern;
  const needsDirectory = passesThrough(other, path, rules);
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

/** The search knows only whole files, so those divided into symbols are decided beforehand. */
function excludedFiles(a: Region, b: Region, rules: PathRules): Region[] {
  const excluded = [...(a.except ?? []), ...(b.except ?? [])];
  const divided = [...new Set(dividedFiles(excluded))];
  if (divided.length === 0) return excluded;
  const apart = divided.filter((path) => sharedPart(a, b, path, rules) === undefined);
  return [...excluded.flatMap(wholeFiles), ...apart.map((pattern): Region => ({ pattern, kind: "literal" }))];
}

/** Whether the region needs `path` to be a directory. Git cannot hold it as a file too. */
function passesThrough(region: Region, path: string, rules: PathRules): boolean {
  const directory = `${canonical(path, rules.ignoreCase)}/`;
  const through = (glob: Glob) => `${plainHead(glob).join("/")}/`.startsWith(directory);
  if (!globsOf(region, rules.ignoreCase).some(through)) return false;
  if (matches({ pattern: region.pattern, kind: region.kind }, path, rules)) return false;
  return !region.except?.some((out) => matchesSymbol(out, path, REST, rules));
}

/** Spotting this outright keeps the promise of `subtract` even where a search would give up. */
function excludes(region: Region, other: Region): boolean {
  return region.except?.some((taken) => sameRegion(taken, other)) ?? false;
}

function sameRegion(a: Region, b: Region): boolean {
  if (a.pattern !== b.pattern || a.kind !== b.kind || a.symbols?.join() !== b.symbols?.join()) return false;
  const [exceptA, exceptB] = [a.except ?? [], b.except ?? []];
  return exceptA.length === exceptB.length && exceptA.every((out, index) => sameRegion(out, exceptB[index] as Region));
}

/**
 * Turns a path that fits both globs into one that is also neither excluded nor open. A region joins the search only
 * once it has ruled a candidate out, so thousands of exclusions that are beside the point cost one match each.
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
    if (swallows(region, a) || swallows(region, b)) return undefined;
    latest = path;
    avoid.push(region);
    path = searchPath(a, b, avoid, rules.ignoreCase, budget);
  }
  return budget.steps < 0 ? latest : undefined;
}

/** Spares the search in its commonest case, such as `!docs` against `docs/api/**`. */
function swallows(region: Region, glob: Glob): boolean {
  return !region.except?.length && globsOf(region).some((outer) => plainlyCovers(outer, glob));
}

function openRegionAt(path: string, rules: PathRules): Region | undefined {
  if (!isOpen(path, rules)) return undefined;
  const region = rules.open.find((open) => matches(open, path, rules));
  return region && { ...region, except: [...(region.except ?? []), ...rules.protected] };
}

/** The shortest path for `*.ts` is `.ts`, which reads like a mistake. */
function withStem(path: string): string[] {
  const start = path.lastIndexOf("/") + 1;
  return path[start] === "." ? [..."xyz"].map((stem) => path.slice(0, start) + stem + path.slice(start)) : [];
}

function fitsGlob(path: string, glob: Glob, rules: PathRules): boolean {
  return sharedPath(path.split("/"), glob, rules.ignoreCase) !== undefined;
}
