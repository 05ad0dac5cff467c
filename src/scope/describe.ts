import { overlap, subtract } from "./overlap.js";
import type { PathRules, Region } from "./region.js";
import { escapeGlob, hasExtension, lastName } from "./syntax.js";

const PLAIN: PathRules = { ignoreCase: false, open: [], protected: [] };

/** For people: `src/** except src/a.ts`, `src/cart.ts#addItem`. */
export function describeRegion(region: Region): string {
  const text = withSymbols(pathOf(region), region);
  if (!region.except?.length) return text;
  const parts = region.except.map((out) => (out.except?.length ? `(${describeRegion(out)})` : describeRegion(out)));
  return `${text} except ${parts.join(", ")}`;
}

/**
 * Patterns to type at the repository root for this region. An exclusion cannot be typed with exclusions of its
 * own, so for those the patterns cover only a part of the region, and there are none if no part can be typed.
 */
export function patternsOf(region: Region): string[] {
  const excluded = region.except ?? [];
  const islands = excluded.flatMap((out) => out.except ?? []);
  const flat = { ...region, except: excluded.map(({ pattern, kind }) => ({ pattern, kind })) };
  if (islands.length === 0 || overlap(flat, flat, PLAIN) !== undefined) {
    return [typed(region), ...excluded.map((out) => `!${typed(out)}`)];
  }
  return islands.filter((island) => !island.except?.length && !subtract(island, [region], PLAIN)).map(typed);
}

function typed(region: Region): string {
  const glob = region.kind === "literal" ? escapeGlob(region.pattern) : pathOf(region);
  const escaped = glob.replace(/\\.|#|^[!~]/gs, (text) => (text.length === 1 ? `\\${text}` : text));
  return withSymbols(escaped, region);
}

/** A name with an extension would be taken for a file, unless it is marked as a directory. */
function pathOf({ pattern, kind }: Region): string {
  return kind === "tree" && hasExtension(lastName(pattern)) ? `${pattern}/**` : pattern;
}

function withSymbols(path: string, { symbols }: Region): string {
  if (!symbols?.length) return path;
  return symbols.length === 1 ? `${path}#${symbols[0]}` : `${path}#{${symbols.join(",")}}`;
}
