import { diff, type Hunk, within } from "./diff.js";
import { lineKey } from "./parts.js";
import type { RatedLine } from "./rights.js";
import { offences, type Stretch } from "./stretches.js";
import { isBlank } from "./text.js";

/** The new file's lines, with the undeclared changes put back. */
export function trim(stretches: Stretch[]): string[] {
  const kept: RatedLine[] = [];
  const keep = (lines: RatedLine[]) => {
    for (const line of lines) kept.push(line);
  };
  for (const stretch of stretches) {
    const { before, after, anchor } = stretch;
    let next = 0;
    for (const hunk of offences(stretch).length > 0 ? hunksOf(stretch) : []) {
      keep(after.slice(next, hunk.after.from));
      keep(trimHunk(within(before, hunk.before), within(after, hunk.after), kept.at(-1)));
      next = hunk.after.to;
    }
    keep(after.slice(next));
    if (anchor) kept.push(anchor);
  }
  return kept.map((line) => line.text);
}

/** Blank lines match by chance, and hunks parted by them would deal one declaration's lines in among another's. */
function hunksOf({ before, after }: Stretch): Hunk[] {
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

function trimHunk(removed: RatedLine[], added: RatedLine[], previous: RatedLine | undefined): RatedLine[] {
  const changed = [...removed, ...added];
  // A declared edit on a line that must go back cannot be kept, nor can the rest of that edit.
  const tainted = new Set(changed.filter((line) => line.state === "fixed").flatMap(owners));
  const goesBack = (line: RatedLine) => owners(line).some((owner) => tainted.has(owner));
  if (changed.every((line) => line.state === "gap" || goesBack(line))) return removed;
  if (tainted.size === 0) return added;

  const restored = withGaps(removed, goesBack, true);
  const accepted = new Set(withGaps(added, (line) => !goesBack(line), false));
  const result: RatedLine[] = [];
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
    const sameOwner = (old: RatedLine) => old.state !== "gap" && owners(old)[0] === owners(line)[0];
    if (line.state !== "gap") restoreThrough(endOfRun(removed, next, sameOwner));
    if (accepted.has(line)) result.push(line);
  }
  restoreThrough(removed.length - 1);
  return result;
}

/** The end of the first run of matching lines from `from` on, with the gaps inside it. */
function endOfRun(lines: RatedLine[], from: number, matches: (line: RatedLine) => boolean): number {
  let end = -1;
  for (const [offset, line] of lines.slice(from).entries()) {
    if (matches(line)) end = from + offset;
    else if (end >= 0 && line.state !== "gap") break;
  }
  return end;
}

/** The chosen lines with their blank lines: those below each if the hunk ends in one, else those above. */
function withGaps(lines: RatedLine[], chosen: (line: RatedLine) => boolean, onlyGaps: boolean): RatedLine[] {
  const solid = (line: RatedLine) => line.state !== "gap";
  return lines.filter((line, index) => {
    if (solid(line)) return chosen(line);
    const [above, below] = [lines.slice(0, index).findLast(solid), lines.slice(index).find(solid)];
    const neighbour = lines.at(-1)?.state === "gap" ? (above ?? below) : below;
    return neighbour ? chosen(neighbour) : onlyGaps;
  });
}

function owners(line: RatedLine): string[] {
  return line.parts.map((part) => (part.role === "import" ? `<${part.binds[0]}` : part.name));
}
