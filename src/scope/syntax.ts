/** The syntax of patterns: escapes, braces and file extensions. */

export function escapeGlob(text: string): string {
  return text.replace(/[\\*?{}]/g, "\\$&");
}

export function unescapeGlob(text: string): string {
  return text.includes("\\") ? text.replace(/\\(.)/gs, "$1") : text;
}

/** Replaces each escape with filler of the same length, so that a search finds only unescaped special characters. */
export function maskEscapes(text: string): string {
  return text.includes("\\") ? text.replace(/\\./gs, "__") : text;
}

export function hasWildcard(text: string): boolean {
  return /[*?]/.test(maskEscapes(text));
}

/** A leading dot does not start an extension: `.github` has none, `.env.local` has one. */
export function hasExtension(name: string): boolean {
  const dot = name.lastIndexOf(".");
  return dot > 0 && dot < name.length - 1;
}

export function lastName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Counts the patterns that the braces expand to, without building them. Undefined if the braces are unbalanced. */
export function countExpansions(pattern: string): number | undefined {
  return foldBraces(pattern, {
    text: () => 1,
    either: (a, b) => a + b,
    join: (a, b) => a * b,
  });
}

/** Expands braces, and keeps escapes. A pattern with unbalanced braces is returned unchanged. */
export function expandBraces(pattern: string): string[] {
  if (!pattern.includes("{")) return [pattern];
  const expanded = foldBraces<string[]>(pattern, {
    text: (text) => [text],
    either: (a, b) => [...a, ...b],
    join: (a, b) => a.flatMap((head) => b.map((tail) => head + tail)),
  });
  return expanded ?? [pattern];
}

interface BraceFold<T> {
  text(text: string): T;
  either(a: T, b: T): T;
  join(a: T, b: T): T;
}

function foldBraces<T>(pattern: string, { text, either, join }: BraceFold<T>): T | undefined {
  const open: { before: T; options: T[] }[] = [];
  let current = text("");
  let start = 0;
  for (const { 0: mark, index } of maskEscapes(pattern).matchAll(/[{},]/g)) {
    const group = open.at(-1);
    if (mark === "," && !group) continue;
    const piece = join(current, text(pattern.slice(start, index)));
    start = index + 1;
    current = text("");
    if (mark === "{") {
      open.push({ before: piece, options: [] });
      continue;
    }
    if (!group) return undefined;
    group.options.push(piece);
    if (mark === "}") {
      open.pop();
      current = join(group.before, group.options.reduce(either));
    }
  }
  return open.length > 0 ? undefined : join(current, text(pattern.slice(start)));
}
