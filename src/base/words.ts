export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

export function listSome(items: string[], limit = 5): string {
  const rest = items.length - limit;
  return items.slice(0, limit).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** One line of at most `width` characters, cut between words if possible. */
export function shorten(text: string, width: number): string {
  const letters = [...text.trim().replace(/\s+/g, " ")];
  if (letters.length <= width) return letters.join("");
  const cut = letters.slice(0, width - 1).join("");
  const space = cut.lastIndexOf(" ");
  return `${space > width / 2 ? cut.slice(0, space) : cut}…`;
}

export function shortId(commit: string): string {
  return commit.slice(0, 8);
}

/** Joins lists of lines into paragraphs, and skips the empty lists. */
export function paragraphs(sections: string[][]): string {
  return `${sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n")}\n`;
}
