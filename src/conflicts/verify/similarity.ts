/** How often each line occurs, ignoring white space. */
export type Tally = Map<string, number>;

export function withoutSpaces(line: string): string {
  return line.replace(/\s+/g, "");
}

export function tally(lines: string[]): Tally {
  const counts: Tally = new Map();
  // One pass over the whole text is several times faster than one for each line.
  const keys =
    lines.length > 0
      ? lines
          .join("\n")
          .replace(/[^\S\n]+/g, "")
          .split("\n")
      : [];
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

export function countIn(counts: Tally, line: string): number {
  return counts.get(withoutSpaces(line)) ?? 0;
}

/** A line with only punctuation, such as a brace or an underline, does not count as work. */
export function hasWords(line: string): boolean {
  return /[\p{L}\p{N}]/u.test(line);
}

/** Splits names into words, so that `readFile` matches `read_file`. */
export function wordsOf(lines: string[]): Set<string> {
  const spaced = lines.join(" ").replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  return new Set(spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu));
}

/** The fraction of `words` that are also in `others`, from 0 to 1. */
export function fractionIn(words: Set<string>, others: Set<string>): number {
  return words.size === 0 ? 0 : [...words].filter((word) => others.has(word)).length / words.size;
}

export function areSimilar(a: Set<string>, b: Set<string>): boolean {
  return Math.min(fractionIn(a, b), fractionIn(b, a)) >= 0.5;
}
