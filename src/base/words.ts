export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

export function listSome(items: string[], most = 5): string {
  const rest = items.length - most;
  return items.slice(0, most).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** One line of at most `width` characters, cut at a word where there is one. */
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

/** A text with a paragraph for each list of lines that is not empty. */
export function paragraphs(sections: string[][]): string {
  return `${sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n")}\n`;
}
