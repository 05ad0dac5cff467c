import { isBlank } from "../../symbols/text.js";

export interface ChangelogLine {
  text: string;
  /** `entry` starts a list item. `more` is indented or fenced text that continues one. */
  role: "heading" | "underline" | "entry" | "more" | "blank" | "prose";
  /** True for the heading of a released version. */
  release: boolean;
  /** True for the heading of unreleased changes, and for the lines under it. */
  unreleased: boolean;
  /** The level of a heading. 1 is the highest. */
  level?: number;
  /** The entry or heading that the line stands under. */
  parent?: ChangelogLine;
}

const ENTRY = /^\s*([-*+]|\d+[.)])\s+\S/;
const UNDERLINE = /^(={3,}|-{3,}|~{3,}|\^{3,})\s*$/;
const VERSION = /^\W*([\w@/-]+[ @]\W*)?v?\d+\.(\d|x)|\d{4}-\d\d-\d\d/i;
const PENDING =
  /\b(unreleased|not (yet )?released|upcoming|in development|to be (decided|announced|released)|TB[AD])\b/i;
const PENDING_TITLE = /^\W*(v?next( (release|version))?|main|master|head|dev|pending)\W*$/i;

/** Reads a changelog in Markdown or reStructuredText. */
export function readChangelog(texts: string[]): ChangelogLine[] {
  let fenced = false;
  let pendingLevel: number | undefined;
  const lines: ChangelogLine[] = [];
  const open: ChangelogLine[] = [];
  for (const [index, text] of texts.entries()) {
    const isFence = /^\s*```/.test(text);
    if (isFence) fenced = !fenced;
    const level = fenced || isFence ? undefined : headingLevel(text, texts[index + 1] ?? "");
    let release = false;
    if (level !== undefined) {
      const isVersion = VERSION.test(text);
      const isPending = PENDING.test(text) || PENDING_TITLE.test(text) || (isVersion && saysPending(texts, index));
      release = !isPending && isVersion;
      if (isPending) pendingLevel = level;
      else if (release || level <= (pendingLevel ?? 0)) pendingLevel = undefined;
    }
    const role = level !== undefined ? "heading" : fenced || isFence ? "more" : bodyRole(text, lines.at(-1));
    const line: ChangelogLine = { text, role, release, unreleased: pendingLevel !== undefined, level };
    while (role !== "blank" && open.length > 0 && !contains(open.at(-1) as ChangelogLine, line, lines.at(-1)))
      open.pop();
    line.parent = open.at(-1);
    if (role === "heading" || role === "entry") open.push(line);
    lines.push(line);
  }
  return lines;
}

function contains(outer: ChangelogLine, line: ChangelogLine, previous: ChangelogLine | undefined): boolean {
  if (outer.level !== undefined) return (line.level ?? Infinity) > outer.level;
  // Text directly under an entry continues it, even without indentation.
  if (line.role === "more" && previous?.role !== "blank") return true;
  return line.role !== "heading" && line.text.search(/\S/) > outer.text.search(/\S/);
}

/** Lines that are nested more deeply are told apart by this many ancestors. */
const MAX_ANCESTORS = 16;

/** A line's text, followed by the text of the entries and headings that it stands under. */
export function placeOf(line: ChangelogLine): string {
  const texts: string[] = [];
  for (let at: ChangelogLine | undefined = line; at && texts.length <= MAX_ANCESTORS; at = at.parent)
    texts.push(at.text.trim());
  return texts.join("\0");
}

function headingLevel(text: string, next: string): number | undefined {
  const hashes = /^(#{1,6})\s/.exec(text)?.[1];
  if (hashes) return hashes.length;
  const isTitle = /^\S/.test(text) && !ENTRY.test(text) && !UNDERLINE.test(text) && UNDERLINE.test(next);
  return isTitle ? "=-~^".indexOf(next.charAt(0)) + 1 : undefined;
}

/** Whether the text under a heading says "unreleased". Some projects put the next version's number in the heading. */
function saysPending(texts: string[], heading: number): boolean {
  const first = texts.slice(heading + 1, heading + 5).find((text) => !isBlank(text) && !UNDERLINE.test(text)) ?? "";
  return !ENTRY.test(first) && !first.startsWith("#") && PENDING.test(first);
}

function bodyRole(text: string, previous: ChangelogLine | undefined): ChangelogLine["role"] {
  if (isBlank(text)) return "blank";
  if (UNDERLINE.test(text)) return previous?.role === "heading" ? "underline" : "prose";
  if (ENTRY.test(text)) return "entry";
  return /^\s/.test(text) || previous?.role === "entry" || previous?.role === "more" ? "more" : "prose";
}
