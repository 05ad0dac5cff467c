import type { Region } from "./region.js";

/** Used in place of a symbol's name, for the rest of a file: all lines outside the symbols being compared. */
export const REST = "";

/** A claim on `A` covers `A` and every `A.x`. */
export function coversName(claimed: string, name: string): boolean {
  return name === claimed || name.startsWith(`${claimed}.`);
}

/** Rewrites names as their languages spell them: `Cart<T>::at(int)`, `Cart::~Cart`, `Cart#empty?` or `Cart#==`. */
export function dottedNames(list: string): string[] {
  return list
    .replace(/(?<!operator)(?<=\w)<[\w\s,:]+>/g, "")
    .replace(/(?<!\boperator)(?<=\w)\([^()]*\)( const)?/g, "")
    .split(",")
    .map((name) =>
      name
        .replace(/::~?|(?<=\w)#|->(?=\w)/g, ".")
        .replace(/(?:\boperator ?|(?<=\.))(?:\(\)|[-+/%^&|~!=<>[\]@]+)$|\boperator ?\*=?$/, "operator")
        .replace(/(?<=\w)[?!=]$/, ""),
    );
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

/** The name by which the lines of a file that are outside every symbol are claimed and reported. */
export const topLevel = "(top level)";

/** The name of a symbol's own lines, without its members, such as a class's head and comment. For REST, the file's. */
export function topLevelOf(name: string): string {
  return name === REST ? topLevel : `${name}.${topLevel}`;
}

/** The reverse of `topLevelOf`. Undefined for any other name. */
export function ownerOfTopLevel(name: string): string | undefined {
  if (name === topLevel) return REST;
  return name.endsWith(`.${topLevel}`) ? name.slice(0, -topLevel.length - 1) : undefined;
}
