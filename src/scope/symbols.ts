import type { Region } from "./region.js";

/** Used in place of a symbol's name, for the rest of a file: all lines outside the symbols being compared. */
export const REST = "";

/** A claim on `A` covers `A` and every `A.x`. */
export function coversName(claimed: string, name: string): boolean {
  return name === claimed || name.startsWith(`${claimed}.`);
}

export function namesOverlap(a: string, b: string): boolean {
  return coversName(a, b) || coversName(b, a);
}

/**
 * The symbols that these regions and their exclusions mention. Any other is treated like its nearest parent, or REST.
 */
export function namesIn(regions: Region[]): string[] {
  return regions.flatMap((region) => [...(region.symbols ?? []), ...namesIn(region.except ?? [])]);
}

/** The names that no other in the list covers. */
export function outermost(names: string[]): string[] {
  const unique = [...new Set(names)];
  return unique.filter((name) => !unique.some((other) => other !== name && coversName(other, name)));
}

/** The files that are entirely in this region, as a region without symbols. */
export function wholeFiles(region: Region): Region[] {
  if (region.symbols) return [];
  return [region.except ? { ...region, except: region.except.map(touchedFiles) } : region];
}

/** The files that are at least partly in this region, as a region without symbols. */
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

/** The display name for the lines of a file that are outside every symbol. */
export const topLevel = "(top level)";
