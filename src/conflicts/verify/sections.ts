export interface Section {
  title: string;
  /** The lines up to the next heading of any level. */
  body: string[];
}

const markdown = /\.(md|markdown|mdx)$/i;
const underlined = /\.(rst|txt)$|(^|\/)[A-Z]+$/;

/** The sections of a Markdown or reStructuredText file. Other files have none. */
export function sectionsOf(path: string, lines: string[]): Section[] {
  const isMarkdown = markdown.test(path);
  if (!isMarkdown && !underlined.test(path)) return [];
  const underline = isMarkdown ? /^(={2,}|-{2,})\s*$/ : /^([=\-~^"'`#*+])\1{2,}\s*$/;
  const sections: Section[] = [];
  let fence: string | undefined;
  // Front matter ends in what looks like an underline.
  const start = isMarkdown && lines[0] === "---" ? lines.indexOf("---", 1) + 1 : 0;
  for (let at = start; at < lines.length; at++) {
    const line = lines[at] as string;
    const mark = isMarkdown ? /^\s*(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1] : undefined;
    const isCode = fence !== undefined || mark !== undefined;
    if (mark) fence = fence === undefined ? mark : mark.startsWith(fence) ? undefined : fence;
    const hashed = isMarkdown ? /^ {0,3}#{1,6}\s(.*)/.exec(line)?.[1]?.replace(/ #+$/, "") : undefined;
    const isUnderlined = /^(?![-*+] )\S/.test(line) && !underline.test(line) && underline.test(lines[at + 1] ?? "");
    const title = isCode ? undefined : (hashed ?? (isUnderlined ? line : undefined));
    if (title) sections.push({ title: title.trim(), body: [] });
    else sections.at(-1)?.body.push(line);
  }
  return sections;
}
