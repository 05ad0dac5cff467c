import type { ClassifiedLine } from "./classify.js";
import { diff, type Hunk, within } from "./diff.js";
import { lineKey } from "./parts.js";
import { type Segment, violations } from "./segments.js";
import { isBlank } from "./text.js";

/** The new file's lines, with the undeclared changes reverted. */
export function trim(segments: Segment[]): string[] {
  const kept: ClassifiedLine[] = [];
  const keep = (lines: ClassifiedLine[]) => {
    for (const line of lines) kept.push(line);
  };
  for (const segment of segments) {
    const { before, after, anchor } = segment;
    let next = 0;
    for (const hunk of violations(segment).length > 0 ? hunksOf(segment) : []) {
      keep(after.slice(next, hunk.after.from));
      keep(trimHunk(within(before, hunk.before), within(after, hunk.after), kept.at(-1)));
      next = hunk.after.to;
    }
    keep(after.slice(next));
    if (anchor) kept.push(anchor);
  }
  return kept.map((line) => line.text);
}

/**
 * Joins hunks that only blank lines separate. Blank lines match by chance, which would mix up two declarations' lines.
 */
function hunksOf({ before, after }: Segment): Hunk[] {
  const hunks: Hunk[] = [];
  for (const hunk of diff(before.map(lineKey), after.map(lineKey))) {
    const last = hunks.at(-1);
    if (last && before.slice(last.before.to, hunk.before.from).every((line) => isBlank(line.text))) {
      last.before.to = hunk.before.to;
      last.after.to = hunk.after.to;
    } else hunks.push(hunk);
  }
  return hunks;
}

function trimHunk(
  removed: ClassifiedLine[],
  added: ClassifiedLine[],
  previous: ClassifiedLine | undefined,
): ClassifiedLine[] {
  const changed = [...removed, ...added];
  // If a line must be reverted, so must the changes to every symbol on that line, even a claimed one.
  const revertedOwners = new Set(changed.filter((line) => line.state === "fixed").flatMap(owners));
  const isReverted = (line: ClassifiedLine) => owners(line).some((owner) => revertedOwners.has(owner));
  if (changed.every((line) => line.state === "gap" || isReverted(line))) return removed;
  if (revertedOwners.size === 0) return added;

  const restored = withGaps(removed, isReverted, true);
  const accepted = new Set(withGaps(added, (line) => !isReverted(line), false));
  const result: ClassifiedLine[] = [];
  let next = 0;
  const restoreThrough = (last: number) => {
    for (; next <= last; next++) {
      const line = removed[next];
      if (line && restored.includes(line)) result.push(line);
    }
  };
  // The rest of a declaration that began above must come before anything new.
  const unfinished = previous?.parts.filter((part) => part.role === "symbol" && part.members.length === 0) ?? [];
  restoreThrough(removed.findLastIndex((line) => unfinished.some((part) => owners(line).includes(part.name))));
  for (const line of added) {
    const sameOwner = (old: ClassifiedLine) => old.state !== "gap" && owners(old)[0] === owners(line)[0];
    if (line.state !== "gap") restoreThrough(endOfRun(removed, next, sameOwner));
    if (accepted.has(line)) result.push(line);
  }
  restoreThrough(removed.length - 1);
  return result;
}

/** The end of the first run of matching lines from `from` on, with the gaps inside it. */
function endOfRun(lines: ClassifiedLine[], from: number, matches: (line: ClassifiedLine) => boolean): number {
  let end = -1;
  for (const [offset, line] of lines.slice(from).entries()) {
    if (matches(line)) end = from + offset;
    else if (end >= 0 && line.state !== "gap") break;
  }
  return end;
}

/**
 * The chosen lines with their blank lines: those below them if the hunk ends in a blank line, otherwise those above.
 */
function withGaps(
  lines: ClassifiedLine[],
  chosen: (line: ClassifiedLine) => boolean,
  onlyGaps: boolean,
): ClassifiedLine[] {
  const isNotGap = (line: ClassifiedLine) => line.state !== "gap";
  return lines.filter((line, index) => {
    if (isNotGap(line)) return chosen(line);
    const [above, below] = [lines.slice(0, index).findLast(isNotGap), lines.slice(index).find(isNotGap)];
    const neighbour = lines.at(-1)?.state === "gap" ? (above ?? below) : below;
    return neighbour ? chosen(neighbour) : onlyGaps;
  });
}

function owners(line: ClassifiedLine): string[] {
  return line.parts.map((part) => (part.role === "import" ? `<${part.binds[0]}` : part.name));
}
