import { within } from "../../symbols/diff.js";
import { type ChangelogLine, readChangelog } from "./changelog-lines.js";
import { type Merged, mapSides, type Sides } from "./sides.js";
import { type Conflict, mergeLines } from "./three-way.js";

/** An entry with its own number. Some lists put `1.` before every entry. */
const NUMBERED = /^\s*(?!1[.)])\d+[.)]\s/;

/** The added lines from one heading to the next. The first section of an addition has no heading. */
interface Section {
  heading: ChangelogLine[];
  body: ChangelogLine[];
}

/** Merges a changelog if both sides only added list entries, perhaps under new headings, and neither made a release. */
export function mergeChangelog(texts: Sides<string[]>): Merged | undefined {
  const logs = mapSides(texts, readChangelog);
  if (makesRelease(logs.base, logs.current) || makesRelease(logs.base, logs.incoming)) return undefined;
  return mergeLines(texts, texts, (conflict) => {
    const lines = mergeAdditions(conflict, logs);
    return lines && { lines: lines.map((line) => line.text), rules: ["changelog"] };
  });
}

function makesRelease(base: ChangelogLine[], side: ChangelogLine[]): boolean {
  const releases = new Set(base.filter((line) => line.release).map(title));
  const pending = (log: ChangelogLine[]) => log.some((line) => line.unreleased);
  return side.some((line) => line.release && !releases.has(title(line))) || (pending(base) && !pending(side));
}

function mergeAdditions(conflict: Conflict, logs: Sides<ChangelogLine[]>): ChangelogLine[] | undefined {
  if (conflict.base.from !== conflict.base.to) return undefined;
  const [first, second] = [within(logs.incoming, conflict.incoming), within(logs.current, conflict.current)];
  const above = logs.base.slice(0, conflict.base.from).findLast(isNotBlank);
  const below = logs.base.slice(conflict.base.from).find(isNotBlank);
  if (below?.role === "underline") return undefined;
  const [merged, others] = [sections(first), sections(second)];
  const last = merged.at(-1);
  // The entries that follow must stay under the heading that each side gave them.
  const changesHeadingOfNext = below?.role === "entry" && (merged.length > 1 || others.length > 1);
  if (changesHeadingOfNext && key(last) !== key(others.at(-1))) return undefined;

  const loose = (above?.role === "entry" || above?.role === "more" ? first[0] : undefined)?.role === "blank";
  const spaced = loose || (below?.role === "entry" && first.at(-1)?.role === "blank");
  if (!headingsAgree(merged, others)) return undefined;
  for (const section of others) {
    const match = merged.find((other) => key(other) === key(section));
    const body = match ? joinBodies(match.body, section.body, spaced) : section.body;
    if (!body) return undefined;
    if (match) match.body = body;
    else merged.push(section);
  }
  return merged.flatMap(({ heading, body }) => [...heading, ...body]);
}

/** Whether the sections can be merged without moving any of them under a different version's heading. */
function headingsAgree(first: Section[], second: Section[]): boolean {
  if (first.length === 1 || second.length === 1) return true;
  const opensVersion = ({ heading, body }: Section) =>
    heading.length > 0 && readChangelog([...heading, ...body].map((line) => line.text))[0]?.unreleased;
  const [a = [], b = []] = [first, second].map((side) => side.filter(opensVersion).map(key));
  return a.length <= 1 && b.length <= 1 && a[0] === b[0];
}

function joinBodies(first: ChangelogLine[], second: ChangelogLine[], spaced: boolean): ChangelogLine[] | undefined {
  const [a, b] = [split(first), split(second)];
  if (textOf(a.intro) !== textOf(b.intro) || !a.isList || !b.isList) return undefined;
  const known = new Set(a.entries.map((entry) => textOf(entry).trim()));
  const newEntries = b.entries.filter((entry) => !known.has(textOf(entry).trim()));
  if (newEntries.length === 0) return first.length > 0 ? first : second;
  if (a.entries.length === 0) return second;

  // Both sides would have used the same number.
  if ([a.entries, newEntries].every((entries) => entries.some(([line]) => NUMBERED.test(line?.text ?? ""))))
    return undefined;

  // Sub-entries belong to the entry above the addition, so they stay next to it.
  const groups = b.indent > a.indent ? [newEntries, a.entries] : [a.entries, newEntries];
  const blank = [...first, ...second].find((line) => line.role === "blank");
  const isLoose = spaced || [...a.entries, ...b.entries].some((entry) => entry.at(-1)?.role === "blank");
  const [upper = [], lower = []] = groups.map((group) => withoutTrailingBlanks(group.flat()));
  const trailing = a.trailing.length > b.trailing.length ? a.trailing : b.trailing;
  return [...a.lead, ...upper, ...(isLoose && blank ? [blank] : []), ...lower, ...trailing];
}

function split(body: ChangelogLine[]) {
  const content = withoutTrailingBlanks(body);
  const found = content.findIndex((line) => line.role === "entry");
  const start = found < 0 ? content.length : found;
  const lead = content.slice(0, start);
  const depth = content[start] ? indent(content[start]) : 0;
  const entries: ChangelogLine[][] = [];
  for (const line of content.slice(start)) {
    if (line.role === "entry" && indent(line) <= depth) entries.push([line]);
    else entries.at(-1)?.push(line);
  }
  const isList = !lead.some((line) => line.role === "more") && !entries.flat().some((line) => line.role === "prose");
  return { lead, intro: lead.filter(isNotBlank), entries, trailing: body.slice(content.length), indent: depth, isList };
}

function sections(lines: ChangelogLine[]): Section[] {
  const found: Section[] = [{ heading: [], body: [] }];
  for (const line of lines) {
    if (line.role === "heading") found.push({ heading: [line], body: [] });
    else found.at(-1)?.[line.role === "underline" ? "heading" : "body"].push(line);
  }
  return found;
}

function withoutTrailingBlanks(lines: ChangelogLine[]): ChangelogLine[] {
  return lines.slice(0, lines.findLastIndex(isNotBlank) + 1);
}

const key = (section: Section | undefined) => textOf(section?.heading ?? []);
const textOf = (lines: ChangelogLine[]) => lines.map((line) => line.text).join("");
const title = (line: ChangelogLine) => line.text.trim();
const indent = (line: ChangelogLine) => line.text.search(/\S/);
const isNotBlank = (line: ChangelogLine) => line.role !== "blank";
