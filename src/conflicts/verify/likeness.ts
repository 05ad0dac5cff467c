/** How often each line occurs, white space aside. */
export type Tally = Map<string, number>;

export function squeeze(line: string): string {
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

export function timesIn(counts: Tally, line: string): number {
  return counts.get(squeeze(line)) ?? 0;
}

/** A brace or an underline is nobody's work. */
export function saysSomething(line: string): boolean {
  return /[\p{L}\p{N}]/u.test(line);
}

/** Names are taken apart, so that `readFile` still matches `read_file`. */
export function wordsOf(lines: string[]): Set<string> {
  const spaced = lines.join(" ").replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  return new Set(spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu));
}

/** The share of `words` that is among `others`, from 0 to 1. */
export function shareIn(words: Set<string>, others: Set<string>): number {
  return words.size === 0 ? 0 : [...words].filter((word) => others.has(word)).length / words.size;
}

export function areAlike(a: Set<string>, b: Set<string>): boolean {
  return Math.min(shareIn(a, b), shareIn(b, a)) >= 0.5;
}
