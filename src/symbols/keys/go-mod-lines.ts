// Reads the directives of a go.mod file, and writes them back.

/** One module, version or setting. A block has one on each line. */
export interface Directive {
  verb: string;
  /** What it is about, such as a module's path. "" where the verb can be used only once. */
  subject: string;
  /** The lines of the comment above it, and its own line, without indent, verb and line break. */
  comments: string[];
  text: string;
  line: number;
  /** Its lines as they were, with the blank ones above it in a block. Unset if it must be written anew. */
  source?: string;
}

/** A directive on a line of its own, or a block of them. */
export interface Statement {
  verb: string;
  /** The blank lines above it, and the comments that a blank line sets apart from it. */
  gap: string;
  /** A block's lines before its first directive and after its last. */
  block?: { open: string; close: string };
  directives: Directive[];
}

export interface GoMod {
  statements: Statement[];
  end: string;
  lineBreak: string;
}

export const SINGLE_VERB = /^(module|go|toolchain)$/;

export function isIndirect({ verb, text }: Directive): boolean {
  return verb === "require" && /\/\/\s*indirect(;|$)/.test(text);
}

function subjectOf(verb: string, text: string): string {
  if (SINGLE_VERB.test(verb)) return "";
  const words = (text.split(/\/\/|=/)[0] ?? "").match(/[^\s"`[\],]+/g) ?? [];
  return verb === "require" ? (words[0] ?? "") : words.join(".");
}

export function directiveOf(verb: string, lines: string[], line = 0): Directive {
  const text = lines.at(-1) ?? "";
  return { verb, subject: subjectOf(verb, text), comments: lines.slice(0, -1), text, line };
}

/** Undefined for a syntax error. */
export function parseGoMod(source: string): GoMod | undefined {
  const statements: Statement[] = [];
  let above: string[] = [];
  let open: (Statement & Required<Pick<Statement, "block">>) | undefined;
  for (const [index, line] of (source.match(/[^\n]*\n/g) ?? []).entries()) {
    const code = (line.split("//")[0] ?? "").trim();
    if (code === "") {
      above.push(line);
      continue;
    }
    const apart = open ? 0 : above.findLastIndex((it) => it.trim() === "") + 1;
    const [gap, own] = [above.slice(0, apart).join(""), above.slice(apart)];
    const comments = own.map((it) => it.trim()).filter(Boolean);
    const lines = own.join("") + line;
    const directive = (verb: string, text: string) => ({
      ...directiveOf(verb, [...comments, text.trim()], index + 1),
      source: lines,
    });
    const [, verb = "", rest = ""] = /^([a-z]+)\b\s*(.+)$/.exec(code) ?? [];
    above = [];
    if (open && code === ")") [open.block.close, open] = [lines, undefined];
    else if (!open && verb && /^\(\s*\)?$/.test(rest)) {
      const block = { verb, gap, block: { open: lines, close: "" }, directives: [] };
      statements.push(block);
      if (rest === "(") open = block;
    } else if (/[()]/.test(code) || (!open && !verb)) return undefined;
    else if (open) open.directives.push(directive(open.verb, line));
    else statements.push({ verb, gap, directives: [directive(verb, line.trim().slice(verb.length))] });
  }
  return open ? undefined : { statements, end: above.join(""), lineBreak: source.includes("\r\n") ? "\r\n" : "\n" };
}

export function printGoMod({ statements, end, lineBreak }: GoMod): string {
  const print = ({ gap, block, directives }: Statement) => {
    const indent = block ? (/^[ \t]+(?=\S)/m.exec(directives.map((it) => it.source).join(""))?.[0] ?? "\t") : "";
    const lines = directives.map(
      ({ verb, comments, text, source }) =>
        source ?? [...comments, block ? text : `${verb} ${text}`].map((line) => indent + line + lineBreak).join(""),
    );
    return gap + (block?.open ?? "") + lines.join("") + (block?.close ?? "");
  };
  return statements.map(print).join("") + end;
}
