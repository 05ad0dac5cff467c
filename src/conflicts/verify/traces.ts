import { type MarkedFile, splitAtMarkers } from "../worktree/hunks.js";
import { linesOf, otherSide, type Side, type Versions } from "../worktree/versions.js";
import { areAlike, saysSomething, shareIn, squeeze, type Tally, tally, timesIn, wordsOf } from "./likeness.js";

type Version = Exclude<keyof Versions, "path">;

/** A file that conflicted or was edited. */
export interface Examined extends Versions, MarkedFile {
  counts: Record<Version, Tally>;
  /** The lines that the resolver put there, by writing or by moving them. */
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
    const key = squeeze(line);
    return (counts.result.get(key) ?? 0) > (counts.provisional.get(key) ?? 0) && saysSomething(line);
  });
  return { ...file, ...splitAtMarkers(file), counts, gained, related };
}

/** Those of `lines` that only this side brought: it did not just move them, and the other side did not add them too. */
export function ownLines({ counts }: Examined, side: Side, lines: string[]): string[] {
  return lines.filter((line) => {
    const before = timesIn(counts.base, line);
    const [here, there] = [timesIn(counts[side], line), timesIn(counts[otherSide(side)], line)];
    return saysSomething(line) && here > before && there <= before;
  });
}

/** A third of its telling words is what a sentence keeps when it is put otherwise. */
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
    const homes = file.related.length > 0 ? this.files.filter(({ path }) => file.related.includes(path)) : [];
    const without = timesIn(file.counts[otherSide(side)], line);
    return [file, ...homes].some(({ counts }) => timesIn(counts.result, line) > without) || this.#hasGained(line);
  }

  /** Whether anything of `added` is left, as it was or in other words. `rivals` are the lines that it competed with. */
  remain(file: Examined, side: Side, added: string[], rivals: string[]): boolean {
    // A `return null;` that is still there proves nothing, if the addition has lines that occur nowhere else.
    const own = tally(added);
    const telling = added.filter((line) => timesIn(file.counts[side], line) === timesIn(own, line));
    const evidence = telling.length > 0 ? telling : added;
    return evidence.some((line) => this.keeps(file, side, line)) || this.#areReworded(evidence, rivals);
  }

  #hasGained(line: string): boolean {
    return this.#gained.has(squeeze(line));
  }

  /** Only what the resolver wrote counts: the other side's version of a line is much like it, but no rewording. */
  #areReworded(added: string[], rivals: string[]): boolean {
    if (this.#written.length === 0) return false;
    const taken = wordsOf(rivals);
    const telling = new Set([...wordsOf(added)].filter((word) => !taken.has(word)));
    if (shareIn(telling, this.#writtenWords) >= rewordedShare) return true;
    // A renamed line has none of its telling words left, but has a new one in their place.
    const candidates = this.#written.filter((words) => telling.size === 0 || shareIn(words, taken) < 1);
    return added.some((line) => {
      const words = wordsOf([line]);
      return candidates.some((candidate) => areAlike(words, candidate));
    });
  }
}
