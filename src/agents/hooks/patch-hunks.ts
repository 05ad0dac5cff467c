interface Hunk {
  /** A line that comes before the change. */
  anchor?: string;
  from: string[];
  to: string[];
  atEnd?: boolean;
}

function hunksOf(body: string[]): Hunk[] | undefined {
  const hunks: Hunk[] = [];
  for (const line of body) {
    const starts = line.startsWith("@@");
    if (line === "" && (hunks.length === 0 || hunks.at(-1)?.atEnd)) continue;
    if (starts || hunks.length === 0) hunks.push({ anchor: (starts && line.slice(3)) || undefined, from: [], to: [] });
    if (starts) continue;
    const hunk = hunks.at(-1) as Hunk;
    const [sign = " ", text] = [line[0], line.slice(1)];
    if (line.trimEnd() === "*** End of File") hunk.atEnd = true;
    else if (!" +-".includes(sign)) return undefined;
    if (sign === " " || sign === "-") hunk.from.push(text);
    if (sign === " " || sign === "+") hunk.to.push(text);
  }
  return hunks;
}

const normalizers = [(line: string) => line, (line: string) => line.trimEnd(), (line: string) => line.trim()];

/** Finds lines as Codex does: an exact match anywhere wins over an earlier match that differs in white space. */
function findLines(lines: string[], wanted: string[], start: number, atEnd = false): number | undefined {
  const last = lines.length - wanted.length;
  for (const normalize of normalizers) {
    for (let at = atEnd ? Math.max(last, start) : start; at <= last; at++) {
      if (wanted.every((line, offset) => normalize(line) === normalize(lines[at + offset] as string))) return at;
    }
  }
  return undefined;
}

/** Applies the body of an "Update File" section to a text. Returns undefined if it does not apply. */
export function applyHunks(before: string, body: string[]): string | undefined {
  const hunks = hunksOf(body);
  if (!hunks) return undefined;
  const lines = before.split("\n");
  if (lines.at(-1) === "") lines.pop();
  let [result, appended]: [string[], string[]] = [[], []];
  let [copied, cursor] = [0, 0];
  for (let { anchor, from, to, atEnd } of hunks) {
    const above = anchor === undefined ? cursor - 1 : findLines(lines, [anchor], cursor);
    if (above === undefined) return undefined;
    cursor = above + 1;
    // A hunk without old lines goes to the end of the file, whatever its anchor.
    if (from.length === 0) {
      appended = appended.concat(to);
      continue;
    }
    let at = findLines(lines, from, cursor, atEnd);
    // A last empty line may stand for the file's final newline.
    if (at === undefined && from.length > 1 && from.at(-1) === "") {
      [from, to] = [from.slice(0, -1), to.at(-1) === "" ? to.slice(0, -1) : to];
      at = findLines(lines, from, cursor, atEnd);
    }
    if (at === undefined) return undefined;
    result = result.concat(lines.slice(copied, at), to);
    cursor = at + from.length;
    copied = cursor;
  }
  return [...result, ...lines.slice(copied), ...appended].map((line) => `${line}\n`).join("");
}
