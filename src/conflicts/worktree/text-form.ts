import { diffArrays } from "diff";

// The editor gets text with LF and no BOM, so that no edit can change a file's line endings or BOM.

const bom = "\uFEFF";

export interface TextForm {
  bom: boolean;
  /** Set if the file ends in a conflict block, whose marker hides whether the sides end with a newline. */
  lastNewline?: boolean;
  /** The lines that the editor was given, each with its own line break. */
  lines: string[];
}

export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export function withoutBom(text: string): string {
  return text.startsWith(bom) ? text.slice(1) : text;
}

export function withLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

type Sides = Record<"base" | "current" | "incoming", string | undefined>;

function mergeTrait({ base, current = "", incoming = "" }: Sides, has: (text: string) => boolean): boolean {
  return base !== undefined && has(current) === has(base) ? has(incoming) : has(current);
}

export function textFormOf(sides: Sides, lines: string[], endsInBlock: boolean): TextForm {
  return {
    bom: mergeTrait(sides, (text) => text.startsWith(bom)),
    lastNewline: endsInBlock ? mergeTrait(sides, (text) => text === "" || text.endsWith("\n")) : undefined,
    lines,
  };
}

/** An unchanged line keeps its line break, and a new line gets the file's most common one. */
function withLineBreaks(text: string, original: string[]): string {
  const crlf = original.filter((line) => line.endsWith("\r\n")).length;
  const lf = original.filter((line) => line.endsWith("\n")).length - crlf;
  const usual = (line: string) => line.replace(/\r?\n/g, crlf > lf ? "\r\n" : "\n");
  if (crlf === 0 || (lf === 0 && !text.includes("\r"))) return usual(text);
  let at = 0;
  const parts = diffArrays(original.map(withLf), splitLines(text)).flatMap(({ added, removed, value }) => {
    if (added) return value.map(usual);
    at += value.length;
    return removed ? [] : original.slice(at - value.length, at);
  });
  return parts.join("");
}

export function applyTextForm(edited: string, form: TextForm): string {
  const text = withLineBreaks(withoutBom(edited), form.lines);
  return (form.bom ? bom : "") + (form.lastNewline === false ? text.replace(/\r?\n$/, "") : text);
}
