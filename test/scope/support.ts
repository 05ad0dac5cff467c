import { parseRegions, parseScope, pathsToLookUp, type ScopeInput, type Tracked } from "../../src/scope/parse.js";
import type { PathRules, Region, Scope } from "../../src/scope/region.js";

export const exact: PathRules = { ignoreCase: false, open: [], protected: [] };
export const folded: PathRules = { ...exact, ignoreCase: true };

export interface Setting {
  root?: string;
  cwd?: string;
  files?: string[];
}

/** Answers only what `pathsToLookUp` asks, as the real caller does. */
function ask(patterns: string[], { root = "/repo", cwd = "", files = [] }: Setting) {
  const place = { root, cwd };
  const tracked = new Map<string, "file" | "directory">();
  for (const path of pathsToLookUp(patterns, place)) {
    if (files.includes(path)) tracked.set(path, "file");
    else if (files.some((file) => file.startsWith(`${path}/`))) tracked.set(path, "directory");
  }
  return [place, tracked as Tracked] as const;
}

export function scopeOf(input: ScopeInput, setting: Setting = {}): Scope {
  return parseScope(input, ...ask(Object.values(input).flat(), setting));
}

export function regionsOf(patterns: string[], setting: Setting = {}): Region[] {
  return parseRegions(patterns, ...ask(patterns, setting));
}

/** The one region of a pattern and its exclusions. */
export function region(...patterns: string[]): Region {
  const [only, ...others] = regionsOf(patterns);
  if (!only || others.length > 0) throw new Error(`Not one region: ${patterns.join(" ")}`);
  return only;
}
