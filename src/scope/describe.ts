import { overlap, subtract } from "./overlap.js";
import type { PathRules, Region } from "./region.js";
import { escapeGlob, hasExtension, lastName } from "./syntax.js";

const PLAIN: PathRules = { ignoreCase: false, open: [], protected: [] };

/** Describes a region for people: `src/** except src/a.ts`, `src/cart.ts#addItem`. */
export function describeRegion(region: Region): string {
  const text = withSymbols(pathOf(region), region);
  if (!region.except?.length) return text;
  const parts = region.except.map((out) => (out.except?.length ? `(${describeRegion(out)})` : describeRegion(out)));
  return `${text} except ${parts.join(", ")}`;
}

/**
 * The patterns that a user would type at the repository root to get this region. Nested exclusions cannot be typed, so
 * for those the patterns cover only a part of the region. The list is empty if no part can be typed.
 */
export function patternsOf(region: Region): string[] {
  const excluded = region.except ?? [];
  const reincluded = excluded.flatMap((out) => out.except ?? []);
  const flat = { ...region, except: excluded.map(({ pattern, kind }) => ({ pattern, kind })) };
  if (reincluded.length === 0 || overlap(flat, flat, PLAIN) !== undefined) {
    return [toPattern(region), ...excluded.map((out) => `!${toPattern(out)}`)];
  }
  return reincluded.filter((inner) => !inner.except?.length && !subtract(inner, [region], PLAIN)).map(toPattern);
}

function toPattern(region: Region): string {
  const glob = region.kind === "literal" ? escapeGlob(region.pattern) : pathOf(region);
  const escaped = glob.replace(/\\.|#|^[!~]/gs, (text) => (text.length === 1 ? `\\${text}` : text));
  return withSymbols(escaped, region);
}

/** Appends `/**` to a directory whose name has an extension, so that it is not read as a file. */
function pathOf({ pattern, kind }: Region): string {
  return kind === "tree" && hasExtension(lastName(pattern)) ? `${pattern}/**` : pattern;
}

function withSymbols(path: string, { symbols }: Region): string {
  if (!symbols?.length) return path;
  return symbols.length === 1 ? `${path}#${symbols[0]}` : `${path}#{${symbols.join(",")}}`;
}
