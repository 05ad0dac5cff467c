// Text measured in a terminal's columns. East Asian letters and emoji take two, and combining marks none.

const wide =
  /\p{Emoji_Presentation}|\uFE0F|[\u1100-\u115F\u2E80-\u303E\u3041-\uA4CF\uA960-\uA97F\uAC00-\uD7A3\uF900-\uFAFF\uFE10-\uFE19\uFE30-\uFE6F\uFF01-\uFF60\uFFE0-\uFFE6\u{1B000}-\u{1B2FF}\u{20000}-\u{3FFFD}]/u;
const narrowOnly = /^[ -~·…]*$/;

let segmenter: Intl.Segmenter | undefined;

function lettersOf(text: string): string[] {
  if (narrowOnly.test(text)) return [...text];
  segmenter ??= new Intl.Segmenter();
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

export function widthOf(text: string): number {
  if (narrowOnly.test(text)) return text.length;
  return lettersOf(text).reduce((width, letter) => width + (wide.test(letter) ? 2 : 1), 0);
}

/** One line of at most `width` columns. */
export function clip(text: string, width: number): string {
  // Control characters and marks that change the direction of writing would move the columns that follow.
  const line = text.replace(/[\s\p{Cc}\u202A-\u202E\u2066-\u2069]+/gu, " ").trim();
  if (widthOf(line) <= width) return line;
  let [kept, used] = ["", 1];
  for (const letter of lettersOf(line)) {
    used += widthOf(letter);
    if (used > width) break;
    kept += letter;
  }
  return width > 0 ? `${kept}…` : "";
}

/** One line of exactly `width` columns. */
export function cell(text: string, width: number): string {
  const clipped = clip(text, width);
  return clipped + " ".repeat(Math.max(0, width - widthOf(clipped)));
}
