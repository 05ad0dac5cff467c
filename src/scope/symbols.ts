import type { Region } from "./region.js";

/** Stands where a symbol's name would, for all of a file that no name in question covers. */
export const REST = "";

/** A claim on `A` covers `A` and every `A.x`. */
export function coversName(claimed: string, name: string): boolean {
  return name === claimed || name.startsWith(`${claimed}.`);
}

export function namesOverlap(a: string, b: string): boolean {
  return coversName(a, b) || coversName(b, a);
}

/** The names that these regions and their exclusions mention. Any other fares like its nearest ancestor, or REST. */
export function namesIn(regions: Region[]): string[] {
  return regions.flatMap((region) => [...(region.symbols ?? []), ...namesIn(region.except ?? [])]);
}

/** The names that no other in the list covers. */
export function outermost(names: string[]): string[] {
  const unique = [...new Set(names)];
  return unique.filter((name) => !unique.some((other) => other !== name && coversName(other, name)));
}

/** A region without symbols that has only files that lie wholly in this one. */
export function wholeFiles(region: Region): Region[] {
  if (region.symbols) return [];
  return [region.except ? { ...region, except: region.except.map(touchedFiles) } : region];
}

/** A region without symbols that has every file of which any part lies in this one. */
function touchedFiles({ pattern, kind, except }: Region): Region {
  return { pattern, kind, ...(except && { except: except.flatMap(wholeFiles) }) };
}

/** The files that these regions or their exclusions divide into symbols. */
export function dividedFiles(regions: Region[]): string[] {
  return regions.flatMap((region) => [
    ...(region.symbols ? [region.pattern] : []),
    ...dividedFiles(region.except ?? []),
  ]);
}

/** What the lines of a file that lie in no symbol are called. */
export const topLevel = "(top level)";
