import { type MarkedFile, splitAtMarkers } from "../worktree/hunks.js";
import { linesOf, otherSide, type Side, type Versions } from "../worktree/versions.js";
import { areSimilar, countIn, fractionIn, hasWords, type Tally, tally, withoutSpaces, wordsOf } from "./similarity.js";

type Version = Exclude<keyof Versions, "path">;

/** A file that conflicted or was edited. */
export interface Examined extends Versions, MarkedFile {
  counts: Record<Version, Tally>;
  /** The lines that the resolver wrote in this file or moved into it. */
  gained: string[];
  /** The other paths of its conflict, where git may have put the same content. */
  related: string[];
}

export function examine(file: Versions, related: string[]): Examined {
  const count = (version: Version) => tally(linesOf(file[version]));
  const counts = {
    base: count("base"),
    current: count("current"),
    incoming: count("incoming"),
    provisional: count("provisional"),
    result: count("result"),
  };
  const gained = linesOf(file.result).filter((line) => {
    const key = withoutSpaces(line);
    return (counts.result.get(key) ?? 0) > (counts.provisional.get(key) ?? 0) && hasWords(line);
  });
  return { ...file, ...splitAtMarkers(file), counts, gained, related };
}

/** The `lines` that only this side added: it did not just move them, and the other side did not add them too. */
export function ownLines({ counts }: Examined, side: Side, lines: string[]): string[] {
  return lines.filter((line) => {
    const before = countIn(counts.base, line);
    const [here, there] = [countIn(counts[side], line), countIn(counts[otherSide(side)], line)];
    return hasWords(line) && here > before && there <= before;
  });
}

/** A reworded sentence usually keeps at least a third of its distinctive words. */
const rewordedShare = 1 / 3;

/** Finds what is left of a side's lines in a result. */
export class Traces {
  readonly files: Examined[];
  readonly #gained: Tally;
  readonly #written: Set<string>[];
  readonly #writtenWords: Set<string>;

  constructor(files: Examined[]) {
    this.files = files;
    const gained = files.flatMap((file) => file.gained);
    this.#gained = tally(gained);
    this.#written = gained.map((line) => wordsOf([line]));
    this.#writtenWords = wordsOf(gained);
  }

  /** Whether a line of this side is still in its file, or has moved to another. */
  keeps(file: Examined, side: Side, line: string): boolean {
    const relatedFiles = file.related.length > 0 ? this.files.filter(({ path }) => file.related.includes(path)) : [];
    const without = countIn(file.counts[otherSide(side)], line);
    return (
      [file, ...relatedFiles].some(({ counts }) => countIn(counts.result, line) > without) || this.#hasGained(line)
    );
  }

  /** Whether any of `added` remains, unchanged or reworded. `competing` has the lines it conflicted with. */
  remain(file: Examined, side: Side, added: string[], competing: string[]): boolean {
    // A remaining common line such as `return null;` proves nothing, if the addition also has unique lines.
    const own = tally(added);
    const distinctive = added.filter((line) => countIn(file.counts[side], line) === countIn(own, line));
    const evidence = distinctive.length > 0 ? distinctive : added;
    return evidence.some((line) => this.keeps(file, side, line)) || this.#areReworded(evidence, competing);
  }

  #hasGained(line: string): boolean {
    return this.#gained.has(withoutSpaces(line));
  }

  /** Only lines that the resolver wrote count. The other side's version of a line is similar, but not a rewording. */
  #areReworded(added: string[], competing: string[]): boolean {
    if (this.#written.length === 0) return false;
    const taken = wordsOf(competing);
    const distinctive = new Set([...wordsOf(added)].filter((word) => !taken.has(word)));
    if (fractionIn(distinctive, this.#writtenWords) >= rewordedShare) return true;
    // After a rename, a line has none of its distinctive words left, but has a new word in their place.
    const candidates = this.#written.filter((words) => distinctive.size === 0 || fractionIn(words, taken) < 1);
    return added.some((line) => {
      const words = wordsOf([line]);
      return candidates.some((candidate) => areSimilar(words, candidate));
    });
  }
}
