import { diff, type Hunk, type Range, within } from "../../symbols/diff.js";
import type { Merged, Sides } from "./sides.js";

/** Where each version has lines that both sides changed, or changed side by side. */
export type Conflict = Sides<Range>;

/** Merges line by line, comparing by `keys`. Undefined unless there are conflicts and `settle` settles them all. */
export function mergeLines(
  lines: Sides<string[]>,
  keys: Sides<string[]>,
  settle: (conflict: Conflict) => Merged | undefined,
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
      const settled = settle(region);
      if (!settled) return undefined;
      pieces.push(settled.lines);
      for (const rule of settled.rules) rules.add(rule);
    }
  }
  pieces.push(lines.base.slice(next));
  // Git saw a conflict. If none shows here, the two read the change differently, and no rule vouches for this reading.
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
