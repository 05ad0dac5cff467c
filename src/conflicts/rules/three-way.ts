import { diff, type Hunk, type Range, within } from "../../symbols/diff.js";
import type { Merged, Sides } from "./sides.js";

/** The range, in each version, of lines that both sides changed or that are next to each other's changes. */
export type Conflict = Sides<Range>;

/**
 * Merges line by line, comparing by `keys`. Undefined unless there are conflicts and `mergeConflict` merges them all.
 */
export function mergeLines(
  lines: Sides<string[]>,
  keys: Sides<string[]>,
  mergeConflict: (conflict: Conflict) => Merged | undefined,
): Merged | undefined {
  const pieces: string[][] = [];
  const rules = new Set<string>();
  let next = 0;
  for (const region of changedRegions(keys)) {
    pieces.push(lines.base.slice(next, region.base.from));
    next = region.base.to;
    const text = (side: keyof Conflict) => within(keys[side], region[side]).join("");
    if (text("current") === text("base")) pieces.push(within(lines.incoming, region.incoming));
    else if ([text("base"), text("current")].includes(text("incoming"))) {
      pieces.push(within(lines.current, region.current));
    } else {
      const merged = mergeConflict(region);
      if (!merged) return undefined;
      pieces.push(merged.lines);
      for (const rule of merged.rules) rules.add(rule);
    }
  }
  pieces.push(lines.base.slice(next));
  // Git found a conflict. If this diff finds none, the two diffs disagree, and no rule has confirmed this result.
  return rules.size > 0 ? { lines: pieces.flat(), rules: [...rules] } : undefined;
}

function* changedRegions(keys: Sides<string[]>): Generator<Conflict> {
  const hunksOf = (side: "current" | "incoming") => diff(keys.base, keys[side]).map((hunk) => ({ side, ...hunk }));
  const hunks = [...hunksOf("current"), ...hunksOf("incoming")].sort((a, b) => a.before.from - b.before.from);
  const shift = { current: 0, incoming: 0 };
  for (let index = 0, first = hunks[0]; first; first = hunks[index]) {
    const base = { ...first.before };
    const start = { ...shift };
    for (let hunk = hunks[index]; hunk && touches(hunk, base); hunk = hunks[++index]) {
      base.to = Math.max(base.to, hunk.before.to);
      shift[hunk.side] = hunk.after.to - hunk.before.to;
    }
    yield {
      base,
      current: { from: base.from + start.current, to: base.to + shift.current },
      incoming: { from: base.from + start.incoming, to: base.to + shift.incoming },
    };
  }
}

function touches(hunk: Hunk, base: Range): boolean {
  return hunk.before.from <= base.to;
}
